/* Words for the user, from inside a process that must not die of them. */
#pragma once
#include "rules/submission.h"

/* What cannot be written is dropped. Allocates nothing. */
void print_to_stderr(const char *text);
/* For sbatch. */
enum audience reader_of_stderr(void);
/* To the terminal; with none, to a file in the working folder or else the home folder. */
void print_aside(struct arena *arena, const char *text);

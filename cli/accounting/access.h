/* Whose jobs accounting shows to the caller. It hides the others without a word. */
#pragma once
#include "base/text.h"

/* The caller's login name, or else their number. */
const char *own_name(struct arena *arena);
/* Whether PrivateData keeps the jobs of `user`, or for NULL of other users, from the caller. */
bool jobs_are_hidden(struct arena *arena, const char *user);

#define HIDDEN_JOBS "Slurm shows other users' jobs only to operators and coordinators (PrivateData=jobs)"

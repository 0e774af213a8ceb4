#pragma once
#include "rules/judge.h"

/* Each target defines this. `text` is the input with a terminator after it. */
void fuzz(struct arena *arena, const char *text, size_t length);

/* Judges a script, with any file that it runs holding `source`, and renders the findings. */
void judge_script(struct arena *arena, const struct site *site, const char *script, const char *source);
const struct site *usual_site(void);
/* Aborts if the text could steer a terminal. */
void expect_plain(const struct text *text);
/* The path of a file that holds these bytes, until the next call. */
const char *as_file(struct arena *arena, const char *bytes, size_t length);

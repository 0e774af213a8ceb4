/* Jobs and sites for tests that judge. */
#pragma once
#include "rules/judge.h"
#include "support.h"

/* Partitions: "shared" (the default), "whole" and "threaded" (whole, with hardware threads), and "gpu". */
struct site *test_site(const char *extra);
/* A batch job with these options. a.py, a.R and a.jl hold `source`. */
struct job test_job(const char *options, const char *script, const char *source);
/* "warning[rule]: message | help: ..." for each finding, on lines of their own. */
const char *judge_to_text(const struct site *site, const struct job *job);

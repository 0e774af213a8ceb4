/* What earlier runs of a job used. docs/usage.md describes the files. */
#pragma once
#include "base/text.h"

enum { NOT_MEASURED = -1, RUNS_KEPT = 5, JOBS_KEPT = 200 };

enum history_format { NO_FORMAT, FORMAT_1, FORMAT_2 };

struct history_key {
    enum history_format format;
    uint64_t name;
    int64_t variant;
};

/* One job; for an array, the largest figures among its tasks. */
struct past_run {
    int64_t job, ended; /* ended: seconds since 1970 */
    int64_t failed;     /* 1 if it, or any of its tasks, did not complete */
    int64_t seconds;
    int64_t cores;
    int64_t busy_millicores; /* on average; NOT_MEASURED unless it covers the whole job */
    int64_t megabytes;       /* the peak; likewise */
};

/* Newest first. */
struct history {
    struct past_run runs[RUNS_KEPT];
    size_t count;
};

/* Adds the runs of a record. A torn or foreign one adds nothing and gives false. */
bool history_parse(struct history *history, const char *text);
const char *history_format(struct arena *arena, const struct history *history);
/* Returns whether the run told anything new. */
bool history_add(struct history *history, const struct past_run *run);

/* The largest figures, and the fewest cores, among the runs that completed since the last failure. */
struct past_summary {
    int64_t runs;
    struct past_run largest;
    const char *jobs; /* "jobs 12 and 15" */
};

/* `history` may be NULL. */
struct past_summary history_summary(struct arena *arena, const struct history *history);

/* What a finished job used against what it asked for, and the request that would have fitted. */
#pragma once
#include "request/request.h"
#include "usage/history.h"

enum outcome { COMPLETED, FAILED, CANCELLED, OUT_OF_MEMORY, OUT_OF_TIME };

enum coverage {
    WHOLE_JOB,
    FIRST_NODE,
    SCRIPT_ONLY, /* memory only: the largest of the script's own processes */
};

struct measured {
    const char *job;
    enum outcome outcome;
    int64_t array_tasks; /* 0: not a summary of an array */
    int64_t nodes, tasks;
    int64_t cores, cpus;       /* where CPU time was measured */
    int64_t seconds;           /* for an array, of the longest task */
    int64_t limit_seconds;     /* 0: not known */
    int64_t core_milliseconds; /* cores times elapsed time, over all tasks of an array */
    int64_t cpu_milliseconds;  /* or NOT_MEASURED */
    int64_t busy_millicores;   /* of the busiest task of an array */
    int64_t peak_megabytes;    /* on a node, or NOT_MEASURED */
    int64_t node_megabytes;    /* granted on a node; 0: not known */
    enum coverage cpu_coverage, memory_coverage;
    bool may_be_cut_short; /* it traps signals, so an exit status of 0 does not show that it finished */
    bool tasks_unknown;
    bool peak_may_be_low; /* it was sampled too few times */
    bool includes_cache, whole_node, has_gpus;
    enum option_id memory_option; /* how the job asked; OPTION_COUNT: not known */
    int64_t min_minutes;          /* the site's floor for a time limit */
};

/* In hundredths of a percent, or NOT_MEASURED. Busy cores count as 100% whatever their hardware threads. */
int64_t cpu_efficiency(const struct measured *use);
int64_t memory_efficiency(const struct measured *use);

int64_t memory_with_headroom(int64_t megabytes);
int64_t minutes_with_headroom(int64_t seconds, int64_t min_minutes);
int64_t cores_with_headroom(int64_t busy_millicores);

/* Options such as "--mem=12G"; none if the request fitted or the figures cannot tell. */
struct words better_request(struct arena *arena, const struct measured *use);

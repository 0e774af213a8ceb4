/* Jobs of one name, or the tasks of an array, taken together. */
#pragma once
#include "run.h"

/* From `low` to `high`, over `count` jobs. */
struct spread {
    int64_t low, high, count;
};

/* A zeroed group is empty. */
struct job_group {
    int64_t finished, unfinished, outcomes[OUT_OF_TIME + 1];
    struct spread cpu_use; /* as cpu_efficiency gives it */
    struct spread megabytes, seconds;
    int64_t latest_start;
    struct measured use; /* the request of the latest job, and the most that any used */
    int64_t megabytes_outgrown, seconds_outgrown; /* the largest grants that proved too small */
};

/* Text that the group keeps is copied to the arena, but only when it changes. */
void group_add(struct arena *arena, struct job_group *group, const struct job_run *run);
/* As one job, with the worst outcome. At least one must have finished. */
struct measured group_at_worst(const struct job_group *group);
/* The same for advice on the latest request: failures that say nothing about it are passed over. */
struct measured group_for_advice(const struct job_group *group);

/* All that a workload may depend on of the request and its fit, so that it can be reused where these agree.
 */
#pragma once
#include "workload/workload.h"

enum { NOT_SET = 0, ANY_VALUE = -1 };

enum fact {
    /* Variables: a value, NOT_SET or ANY_VALUE. */
    CPUS_PER_TASK_VALUE,
    TASKS_VALUE,
    TASKS_PER_NODE_VALUE,
    CPUS_ON_NODE_VALUE,
    NODE_MEMORY_VALUE,
    CPU_MEMORY_VALUE,
    ARRAY_INDEX_VALUE,

    TASKS,
    STATES_TASKS,
    TASKS_ARE_UNSURE,
    TASK_CPUS, /* 0: the request does not say */
    FEWEST_NODES,
    MOST_NODES,
    FEWEST_CPUS, /* this and the next five are for one node */
    MOST_CPUS,
    FEWEST_MACHINE_CPUS,
    MOST_MACHINE_CPUS,
    FEWEST_NODE_GPUS,
    MOST_NODE_GPUS,
    HOLDS_GPUS,
    STEPS_TAKE_MEMORY,
    STEPS_TAKE_GPUS,
    FACT_COUNT
};

struct facts {
    uint32_t asked; /* one bit each */
    int64_t values[FACT_COUNT];
};

int64_t ask_fact(struct facts *facts, const struct surroundings *job, enum fact fact);
/* Whether the job gives the same answers. */
bool facts_hold(const struct facts *facts, const struct surroundings *job);

#define FACT(follower, fact) ask_fact(&(follower)->facts, (follower)->job, fact)

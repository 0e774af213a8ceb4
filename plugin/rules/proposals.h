/* Fixes that several rules propose. */
#pragma once
#include "rules/rule.h"

enum count_kind {
    COUNT_OF_RANKS, /* always written as a number */
    COUNT_OF_CPUS   /* written so that it follows the job, where it equals the job's CPUs */
};

void fix_count_of(const struct subject *subject, struct fix *fix, const struct count *count, int64_t value,
                  enum count_kind kind);
/* A choice; and the same in words if the count has no place. */
struct fix *propose_count(const struct subject *subject, struct finding *finding, const struct count *count,
                          int64_t value, enum count_kind kind);
/* What the run's own count must be for it to keep this many cores busy. */
int64_t width_for(const struct run *run, int64_t cores);
/* Widens the commands at the script's peak, so that they keep this many cores busy. */
struct fix *propose_more_threads(const struct subject *subject, struct finding *finding, int64_t cores);
/* Puts srun before the commands that need it. False if there are none. */
bool propose_launcher(const struct subject *subject, struct finding *finding);
/* A sure fix that adds a command before all others. */
void propose_line_on_top(const struct subject *subject, struct finding *finding, const char *line);
/* Lets SLURM_CPUS_PER_TASK into a container's clean environment, if the script starts a container. */
void propose_passing_cpus(const struct subject *subject, struct finding *finding);
/* Gives up a whole node: drops --exclusive or, if it `may_move`, leaves a partition of whole nodes. */
void propose_sharing(const struct subject *subject, struct finding *finding, bool may_move);

/* Advice about the counts that commands are given. */
#pragma once
#include "rules/rule.h"

/* Writes the number where the count stands, or where it would go. */
void fix_count(struct fix *fix, struct count count, int64_t number);
/* Gives the job one task with this many CPUs on each of this many nodes, and has the launcher agree. */
void fix_one_task_a_node(const struct subject *subject, struct fix *fix, const struct launch *launch,
                         int64_t nodes, int64_t cpus);

/* The count's own place, or else the command's. */
struct place place_of_count(struct count count, const struct run *run);

/* Every rule, in the order in which findings are shown. */
#include "rules/rule.h"

#include <strings.h>

/* clang-format off */
#define EACH_RULE(X) \
    X(directive_ignored) \
    X(gpu_unavailable) \
    X(cpus_exceed_node) \
    X(memory_exceeds_node) \
    X(memory_over_limit) \
    X(time_too_long) \
    X(step_exceeds_job) \
    X(output_path) \
    X(stale_variable) \
    X(cpus_per_task_unset) \
    X(cpus_per_task_mismatch) \
    X(nodes_unused) \
    X(tasks_not_launched) \
    X(threads_exceed_cpus) \
    X(node_underuse) \
    X(cpus_unused) \
    X(gpu_missing) \
    X(cores_per_gpu) \
    X(memory_narrows_nodes) \
    X(memory_strands_cores) \
    X(memory_on_whole_node) \
    X(time_missing) \
    X(time_too_short) \
    X(array_too_large) \
    X(cpus_narrow_nodes) \
    X(memory_without_unit) \
    X(time_looks_like_hours) \
    X(memory_over_history) \
    X(cpus_over_history) \
    X(time_over_history)
/* clang-format on */

#define DECLARE(name) extern const struct rule rule_##name;
#define ADDRESS(name) &rule_##name,

EACH_RULE(DECLARE)
const struct rule *const rule_table[] = {EACH_RULE(ADDRESS)};
const size_t rule_count = COUNT_OF(rule_table);
_Static_assert(COUNT_OF(rule_table) <= MOST_RULES, "a rule_set has one bit for each rule");

size_t rule_index(const char *id)
{
    for (size_t i = 0; i < rule_count; i++)
        if (strcasecmp(rule_table[i]->id, id) == 0)
            return i;
    return NO_RULE;
}

struct words rule_ids(struct arena *arena, rule_set rules)
{
    struct words ids = {0};
    for (size_t i = 0; i < rule_count; i++)
        if ((rules & rule_bit(i)) != 0)
            words_add(arena, &ids, rule_table[i]->id);
    return ids;
}

rule_set parse_rule_list(struct arena *arena, const char *list, const char **unknown)
{
    const struct words ids = words_split(arena, list, ", \t\r");
    rule_set rules = 0;
    for (size_t i = 0; i < ids.count; i++) {
        const size_t index = rule_index(ids.items[i]);
        rules |= rule_bit(index);
        if (index == NO_RULE && unknown != NULL && *unknown == NULL)
            *unknown = ids.items[i];
    }
    return rules;
}

void default_levels(uint8_t levels[MOST_RULES])
{
    for (size_t i = 0; i < rule_count; i++)
        levels[i] = (uint8_t)rule_table[i]->level;
}

const char *level_name(enum level level)
{
    static const char names[][8] = {"off", "note", "warning", "error"};
    return names[level];
}

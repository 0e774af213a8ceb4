/* Rules by id and by index, for code that names rules without running them. */
#pragma once
#include "base/text.h"

enum level { LEVEL_OFF, LEVEL_NOTE, LEVEL_WARNING, LEVEL_ERROR };

typedef uint64_t rule_set; /* one bit for each index in the rule table */

enum { MOST_RULES = 64, NO_RULE = MOST_RULES };
#define ALL_RULES UINT64_MAX

static inline rule_set rule_bit(size_t index)
{
    return index < MOST_RULES ? (rule_set)1 << index : 0;
}

/* Letter case does not matter. NO_RULE if there is none. */
size_t rule_index(const char *id);
struct words rule_ids(struct arena *arena, rule_set rules);
/* Reads ids separated by commas or blanks. The first unknown one goes to *unknown, if that is given. */
rule_set parse_rule_list(struct arena *arena, const char *list, const char **unknown);
void default_levels(uint8_t levels[MOST_RULES]);
const char *level_name(enum level level);

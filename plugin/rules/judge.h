/* The one decision function: a job and a site in, a verdict out. */
#pragma once
#include "rules/rule.h"

enum strictness { CHECK_AS_SITE, CHECK_WARN, CHECK_STRICT, CHECK_OFF };

struct findings {
    struct finding *items;
    size_t count;
};

/* Start zeroed; each component of a job adds to it. */
struct verdict {
    struct findings shown;
    struct findings waived; /* or silenced by --hygiene=off */
    bool rejects;
    bool user_is_strict;
    struct words notices; /* about the check itself, such as a limit that was reached */
};

void judge(struct arena *arena, const struct site *site, const struct catalog *catalog, const struct job *job,
           struct verdict *verdict);

/* False if the user has waived the rule or switched the checks off. */
bool wants_to_hear(struct arena *arena, const struct job *job, size_t rule);

void findings_add(struct arena *arena, struct findings *findings, struct finding finding);
static inline struct finding as_warning(struct finding finding)
{
    finding.level = LEVEL_WARNING;
    finding.promoted = false;
    return finding;
}

rule_set rules_in(struct findings findings);

/* CHECK_AS_SITE for NULL or an unknown value. */
enum strictness parse_strictness(const char *value);
/* NULL if the job's own options are valid, or else a message with the valid values. */
const char *check_own_options(struct arena *arena, const struct request *request);

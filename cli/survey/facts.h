/* The live cluster as a facts file. */
#pragma once
#include "site/facts.h"
#include "survey.h"

struct live_facts {
    struct cluster_terms cluster;
    struct words index; /* the lines for accounts, QOS and users */
    struct words users; /* one for each association */
    bool is_private;    /* there are users, but PrivateData hides them */
};

/* Asks sacctmgr, if there is accounting. Returns NULL, or why that failed. */
const char *survey_facts(struct arena *arena, const struct survey *survey, struct live_facts *facts);

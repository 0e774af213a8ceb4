/* The live cluster as a site, from the output of scontrol, which changes little between releases. */
#pragma once
#include "site/site.h"

struct survey {
    struct site *site;
    bool counts_memory; /* as a consumable resource */
};

/* Returns NULL, or why there is no survey. */
const char *survey_cluster(struct arena *arena, struct survey *survey);
/* Whether two memory sizes belong to one kind of node. */
bool nearly_equal_memory(int64_t one, int64_t other);

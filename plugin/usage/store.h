/* History on disk. Call these only with the user's own ids; they can block on a sick file system. */
#pragma once
#include "site/person.h"
#include "usage/history.h"

/* The site's pattern with %u and %h filled in; NULL if the site keeps no history or there is no home. */
const char *history_folder(struct arena *arena, const struct site *site, struct person *person);

/* Empty if there is none, or if the folder is not the user's own. */
struct history history_load(struct arena *arena, const char *folder, uint64_t identity);
/* Returns NULL, or why the run could not be kept. */
const char *history_save(struct arena *arena, const char *folder, uint64_t identity,
                         const struct past_run *run);

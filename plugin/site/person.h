/* The user that a job belongs to. Names are looked up only on demand: directory services can be slow. */
#pragma once
#include "request/request.h"
#include "site/site.h"

#include <sys/types.h>

/* Start with the id, or with the name. */
struct person {
    struct arena *arena;
    uid_t id;
    const char *name, *home;
    gid_t group;
    struct words groups;
    bool has_account, has_groups;
};

const char *person_name(struct person *person);
/* NULL if the user has no account entry. */
const char *person_home(struct person *person);
/* The rules that the site does not apply to this person's job. */
struct words exempt_rules(const struct site *site, struct person *person, const struct request *request);

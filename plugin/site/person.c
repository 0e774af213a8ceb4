#include "site/person.h"

#include <grp.h>
#include <pwd.h>

enum { USUAL_GROUPS = 256 };

static void look_up_account(struct person *person)
{
    if (person->has_account)
        return;
    person->has_account = true;
    const struct passwd *const entry = person->name != NULL ? getpwnam(person->name) : getpwuid(person->id);
    if (entry != NULL) {
        person->group = entry->pw_gid;
        person->name = arena_string(person->arena, entry->pw_name);
        person->home = arena_string(person->arena, entry->pw_dir);
    } else if (person->name == NULL) {
        person->name = format(person->arena, "%u", (unsigned)person->id);
    }
}

const char *person_name(struct person *person)
{
    if (person->name == NULL)
        look_up_account(person);
    return person->name;
}

const char *person_home(struct person *person)
{
    look_up_account(person);
    return person->home;
}

size_t count_groups_of(struct person *person)
{
    if (person->has_groups || person_home(person) == NULL)
        return person->group_count;
    int count = USUAL_GROUPS;
    person->has_groups = true;
    person->groups = arena_alloc(person->arena, USUAL_GROUPS * sizeof *person->groups);
    if (getgrouplist(person->name, person->group, person->groups, &count) < 0) {
        person->groups = arena_alloc(person->arena, (size_t)count * sizeof *person->groups);
        if (getgrouplist(person->name, person->group, person->groups, &count) < 0)
            count = 0;
    }
    return person->group_count = (size_t)count;
}

enum membership person_in_group(struct person *person, const char *group)
{
    const struct group *const entry = count_groups_of(person) > 0 ? getgrnam(group) : NULL;
    for (size_t i = 0; entry != NULL && i < person->group_count; i++)
        if (person->groups[i] == entry->gr_gid)
            return MEMBER;
    return entry != NULL ? NO_MEMBER : MEMBERSHIP_UNKNOWN;
}

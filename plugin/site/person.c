#include "site/person.h"

#include <grp.h>
#include <pwd.h>

enum { MOST_GROUPS = 1024 };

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

/* Asks only about the groups that the site names, not about each of the user's. */
static void look_up_groups(const struct site *site, struct person *person)
{
    gid_t ids[MOST_GROUPS];
    int count = MOST_GROUPS;
    person->has_groups = true;
    if (person_home(person) == NULL)
        return;
    (void)getgrouplist(person->name, person->group, ids, &count);
    for (size_t e = 0; e < site->exemption_count; e++) {
        const struct words names = site->exemptions[e].groups;
        for (size_t n = 0; n < names.count; n++) {
            const struct group *const group = getgrnam(names.items[n]);
            for (int i = 0; group != NULL && i < count && i < MOST_GROUPS; i++)
                if (ids[i] == group->gr_gid)
                    words_add(person->arena, &person->groups, names.items[n]);
        }
    }
}

static bool in_any_group(const struct site *site, struct person *person, struct words groups)
{
    if (groups.count > 0 && !person->has_groups)
        look_up_groups(site, person);
    for (size_t i = 0; i < groups.count; i++)
        if (words_have(person->groups, groups.items[i]))
            return true;
    return false;
}

/* Slurm folds the case of account and QOS names. */
struct words exempt_rules(const struct site *site, struct person *person, const struct request *request)
{
    struct words rules = {0};
    for (size_t i = 0; i < site->exemption_count; i++) {
        const struct exemption *const entry = &site->exemptions[i];
        if (words_have_in_any_case(entry->accounts, value_of(request, OPT_ACCOUNT)) ||
            words_have_in_any_case(entry->qos, value_of(request, OPT_QOS)) ||
            words_have(entry->reservations, value_of(request, OPT_RESERVATION)) ||
            (entry->users.count > 0 && words_have(entry->users, person_name(person))) ||
            in_any_group(site, person, entry->groups))
            for (size_t k = 0; k < entry->rules.count; k++)
                words_include(person->arena, &rules, entry->rules.items[k]);
    }
    return rules;
}

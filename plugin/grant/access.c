#include "grant/access.h"

#include "grant/limits.h"
#include "request/units.h"

static enum membership in_some_group(struct arena *arena, struct person *person, const char *list)
{
    const struct words groups = words_split(arena, list, ",");
    enum membership found = NO_MEMBER;
    for (size_t i = 0; i < groups.count && found != MEMBER; i++) {
        const enum membership own = person_in_group(person, groups.items[i]);
        found = own != NO_MEMBER ? own : found;
    }
    return found;
}

/* From 23.02 an account on a list stands for those below it too. */
static enum membership account_on(struct arena *arena, struct facts *facts, const char *name,
                                  const char *list)
{
    const struct words names = words_split(arena, list, ",");
    for (int depth = 0; name != NULL && depth < DEEPEST_ACCOUNT; depth++) {
        if (words_have_in_any_case(names, name))
            return MEMBER;
        if (facts->cluster.release < RELEASE(23, 2, 0))
            return NO_MEMBER;
        const struct bank_account *const account = find_account(facts, name);
        if (account != NULL && account->parent == NULL)
            return NO_MEMBER;
        name = account != NULL ? account->parent : NULL;
    }
    return MEMBERSHIP_UNKNOWN;
}

static enum membership qos_on(struct arena *arena, const struct qos *qos, const char *list)
{
    return qos == NULL                                                        ? MEMBERSHIP_UNKNOWN
           : words_have_in_any_case(words_split(arena, list, ","), qos->name) ? MEMBER
                                                                              : NO_MEMBER;
}

static void weigh(struct admission *admission, enum barrier barrier, enum membership found,
                  bool must_be_member)
{
    if (found == MEMBERSHIP_UNKNOWN)
        admission->is_sure = false;
    else if ((found == MEMBER) != must_be_member && admission->barrier == NO_BARRIER)
        admission->barrier = barrier;
}

static bool is_privileged(const struct facts *facts, struct person *person)
{
    return same(person_name(person), "root") || same(person_name(person), facts->cluster.slurm_user);
}

/* Slurm reads a list of whom to deny only where there is none of whom to allow. */
struct admission admission_to(struct arena *arena, const struct site *site, struct person *person,
                              const struct partition *partition, const struct request *request,
                              const struct standing *standing)
{
    const struct partition_terms *const terms = &partition->slurm;
    struct facts *const facts = site->facts;
    struct admission admission = {NO_BARRIER, terms->submit_hosts == NULL};
    if (facts == NULL)
        return admission;
    if (terms->state != NULL)
        admission.barrier = NOT_UP;
    else if (terms->root_only && !is_privileged(facts, person))
        admission.barrier = ROOT_ONLY;
    else if (terms->needs_reservation && !states(request, OPT_RESERVATION))
        admission.barrier = NEEDS_RESERVATION;
    if (terms->allow_groups != NULL && !is_privileged(facts, person))
        weigh(&admission, NOT_THIS_GROUP, in_some_group(arena, person, terms->allow_groups), true);
    const char *const accounts = or_else(terms->allow_accounts, terms->deny_accounts);
    if (accounts != NULL)
        weigh(&admission, NOT_THIS_ACCOUNT,
              facts->cluster.needs_association || facts->cluster.release < RELEASE(23, 2, 0)
                  ? account_on(arena, facts, standing->account, accounts)
                  : MEMBERSHIP_UNKNOWN,
              terms->allow_accounts != NULL);
    const char *const qos = or_else(terms->allow_qos, terms->deny_qos);
    if (qos != NULL)
        weigh(&admission, NOT_THIS_QOS, qos_on(arena, standing->qos, qos), terms->allow_qos != NULL);
    return admission;
}

const struct partition *after_alternates(const struct site *site, const struct partition *partition)
{
    const struct partition *at = partition;
    for (size_t steps = 0; at != NULL && steps <= site->partition_count; steps++) {
        if (!listed("INACTIVE DRAIN", at->slurm.state))
            return at;
        at = site_partition(site, at->slurm.alternate);
    }
    return partition;
}

/* A user whose associations are all tied to other partitions cannot submit here. */
static bool lacks_association(const struct site *site, struct person *person, const struct standing *standing)
{
    return site->facts != NULL && site->facts->cluster.needs_association && standing->association == NULL &&
           site->facts->cluster.has_users && associations_of(site->facts, person_name(person)) != NULL;
}

bool will_run(struct arena *arena, const struct site *site, struct person *person,
              const struct partition *partition, const struct request *request)
{
    struct request moved = *request;
    (void)request_set(arena, &moved, OPT_PARTITION, partition->name, 0);
    const struct standing standing = standing_of(arena, site, person, partition, &moved);
    const struct admission admission = admission_to(arena, site, person, partition, &moved, &standing);
    const int64_t longest = policy_for(arena, &partition->policy, &standing, &moved)->max_time;
    if (admission.barrier != NO_BARRIER || !admission.is_sure || lacks_association(site, person, &standing) ||
        (longest > 0 && number_of(request, OPT_TIME) > longest))
        return false;
    if (site->facts == NULL)
        return true;
    const struct fit fit = fit_request(arena, site, partition, &moved);
    const bool qos_is_unread =
        partition->slurm.qos != NULL && standing.qos == NULL && standing.may_lift.partition_qos;
    return !qos_is_unread && find_breach(arena, site, partition, &moved, &fit, &standing).setting == NULL;
}

bool may_be_advised(struct arena *arena, const struct site *site, struct person *person,
                    const struct partition *partition, const struct request *request)
{
    return partition->advise && !partition->slurm.hidden && will_run(arena, site, person, partition, request);
}

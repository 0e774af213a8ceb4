#include "grant/standing.h"

static bool overrides(const struct binding *earlier, const struct limit *limit, enum holder holder)
{
    const enum limit_kind kind = earlier->limit.kind;
    if (earlier->holder >= OF_ASSOCIATION) /* an account's limit holds beside those of the accounts above */
        return false;
    /* An association has one limit on jobs where a QOS has two. */
    return (kind == limit->kind && same(earlier->limit.resource, limit->resource)) ||
           (holder == OF_ASSOCIATION &&
            ((kind == LIMIT_JOBS_PER_ACCOUNT && limit->kind == LIMIT_JOBS_PER_USER) ||
             (kind == LIMIT_QUEUED_PER_ACCOUNT && limit->kind == LIMIT_QUEUED_PER_USER)));
}

/* The first level that sets a limit decides it, even if a later one is stricter. */
static void bind(struct arena *arena, struct standing *standing, const struct limits *limits,
                 enum holder holder, const char *name)
{
    const size_t earlier = standing->limit_count;
    for (size_t i = 0; i < limits->count; i++) {
        size_t k = 0;
        while (k < earlier && !overrides(&standing->limits[k], &limits->items[i], holder))
            k++;
        if (k < earlier)
            continue;
        standing->limits =
            arena_extend(arena, standing->limits, standing->limit_count, sizeof *standing->limits);
        standing->limits[standing->limit_count++] = (struct binding){limits->items[i], holder, name};
    }
}

static void bind_accounts(struct arena *arena, struct facts *facts, struct standing *standing)
{
    bind(arena, standing, &standing->association->limits, OF_ASSOCIATION, standing->account);
    const struct bank_account *account = find_account(facts, standing->account);
    for (int depth = 0; account != NULL && depth < DEEPEST_ACCOUNT; depth++) {
        bind(arena, standing, &account->group_limits, OF_ACCOUNT, account->name);
        account = find_account(facts, account->parent);
    }
}

/* Stops at the first level that is not known, as that may override all that follow. */
static void bind_limits(struct arena *arena, struct facts *facts, const struct partition *partition,
                        struct standing *standing)
{
    const struct qos *const own = standing->qos;
    const struct qos *const partitions = find_qos(facts, partition->slurm.qos);
    if (own != NULL && own->lifts.partition_qos)
        bind(arena, standing, &own->limits, OF_QOS, own->name);
    if ((partitions == NULL && partition->slurm.qos != NULL) ||
        (own == NULL && standing->may_lift.partition_qos))
        return;
    if (partitions != NULL) {
        bind(arena, standing, &partitions->limits, OF_PARTITION_QOS, partitions->name);
        standing->denies = partitions->denies;
    }
    if (own == NULL)
        return;
    bind(arena, standing, &own->limits, OF_QOS, own->name);
    standing->denies |= own->denies;
    if (standing->association != NULL && !own->scales_accounts &&
        (partitions == NULL || !partitions->scales_accounts))
        bind_accounts(arena, facts, standing);
}

/* A job that names several partitions has one association for all, and releases differ on which. */
static bool is_ambiguous(const struct association *first, const struct partition *partition,
                         const struct request *request)
{
    if (partition != NULL && strchr(or_else(value_of(request, OPT_PARTITION), ""), ',') == NULL)
        return false;
    while (first != NULL && first->partition == NULL)
        first = first->next;
    return first != NULL;
}

struct standing standing_of(struct arena *arena, const struct site *site, struct person *person,
                            const struct partition *partition, const struct request *request)
{
    struct facts *const facts = site->facts;
    struct standing standing = {.account = value_of(request, OPT_ACCOUNT),
                                .qos_name = value_of(request, OPT_QOS)};
    if (facts == NULL)
        return standing;
    const struct association *const all =
        facts->cluster.has_users ? associations_of(facts, person_name(person)) : NULL;
    const struct association *const own =
        pick_association(all, standing.account, partition != NULL ? partition->name : NULL);
    if (own != NULL)
        standing.account = own->account;
    if (own != NULL && !is_ambiguous(all, partition, request)) {
        standing.association = own;
        standing.qos_name = or_else(standing.qos_name, own->default_qos);
    }
    standing.qos = find_qos(facts, standing.qos_name);
    standing.may_lift = standing.qos != NULL ? standing.qos->lifts : facts->cluster.some_qos_lifts;
    standing.is_unreliable =
        facts->is_old ||
        (facts->cluster.needs_association &&
         ((facts->cluster.has_users && (all == NULL || (own == NULL && partition != NULL))) ||
          (standing.qos == NULL && standing.qos_name != NULL)));
    if (partition != NULL && facts->cluster.enforces_limits)
        bind_limits(arena, facts, partition, &standing);
    return standing;
}

int64_t lowest_limit(const struct standing *standing, enum limit_kind kind)
{
    int64_t lowest = UNBOUNDED;
    for (size_t i = 0; i < standing->limit_count; i++)
        if (standing->limits[i].limit.kind == kind)
            lowest = least(lowest, standing->limits[i].limit.value);
    return lowest;
}

const struct policy *policy_for(struct arena *arena, const struct policy *policy,
                                const struct standing *standing, const struct request *request)
{
    if (standing->qos == NULL && standing->limit_count == 0)
        return policy;
    struct policy *const own = arena_clone(arena, policy, sizeof *own);
    if (standing->qos != NULL && standing->qos->lifts.time)
        own->max_time = 0;
    /* A job over both limits on time hears once, of the lower. */
    if (own->max_time > 0 && number_of(request, OPT_TIME) > own->max_time)
        own->max_time = least(own->max_time, most(lowest_limit(standing, LIMIT_WALL), 1));
    int64_t queued = UNBOUNDED;
    for (enum limit_kind kind = LIMIT_QUEUED_PER_USER; kind <= LIMIT_GROUP_QUEUED; kind++)
        queued = least(queued, lowest_limit(standing, kind));
    if (own->max_array_tasks == 0 && queued < INT32_MAX)
        own->max_array_tasks = queued;
    return own;
}

bool may_lift_ceilings(const struct site *site, const struct partition *partition,
                       const struct standing *standing, const struct request *request)
{
    if (states(request, OPT_RESERVATION))
        return true;
    if (site->facts == NULL)
        return states(request, OPT_QOS) &&
               !words_have_in_any_case(site->plain_qos, value_of(request, OPT_QOS));
    const bool swaps = standing->may_lift.partition_qos && partition != NULL && partition->slurm.qos != NULL;
    return standing->qos != NULL ? swaps && !words_have_in_any_case(site->plain_qos, standing->qos->name)
                                 : swaps || standing->may_lift.time;
}

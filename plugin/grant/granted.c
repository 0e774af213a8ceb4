#include "grant/granted.h"

#include "request/lists.h"
#include "request/units.h"

#include <inttypes.h>
#include <stdlib.h>

enum { UNLIMITED_SECONDS = 365 * 86400 };

struct update {
    struct arena *arena;
    const struct grant *grant;
    const struct policy *policy;
    bool from_client;
    struct request *request;
    struct inherited *inherited;
    struct cpu_list cpus;
};

static const char *variable(const struct update *update, const char *name)
{
    return update->grant->variable(format(update->arena, "%s%s", name, update->grant->suffix));
}

static int64_t number(const struct update *update, const char *name)
{
    return most(whole_number(variable(update, name)), 0);
}

int64_t cpus_in_tres(const char *tres)
{
    const char *at = tres != NULL ? strstr(tres, "cpu") : NULL;
    int64_t cpus = 0;
    if (at != NULL && (at == tres || at[-1] == ',') && is_one_of(at[3], "=:") &&
        (at += 4, read_digits(&at, &cpus)))
        return cpus;
    return 0;
}

static void update_tasks(const struct update *update)
{
    struct request *const request = update->request;
    const struct demand asked = demand_of(request);
    const int64_t tasks = number(update, "SLURM_NTASKS");
    const int64_t per_node = number(update, "SLURM_NTASKS_PER_NODE");
    const bool confirmed = tasks == update->grant->tasks || (update->grant->tasks == 0 && asked.states_tasks);
    if (tasks > 0 && !confirmed)
        update->inherited->tasks = tasks;
    else if (tasks > 0 && (tasks != asked.tasks || (!update->from_client && !asked.states_tasks)) &&
             !(asked.tasks_vary && asked.states_tasks))
        request_set_number(update->arena, request, OPT_NTASKS, tasks);
    const int64_t total = confirmed && tasks > 0 ? tasks : update->grant->tasks;
    if (!update->from_client && per_node > 0 && (total == 0 || per_node * update->cpus.nodes == total))
        request_set_number(update->arena, request, OPT_NTASKS_PER_NODE, per_node);
    else if (times(number_of(request, OPT_NTASKS_PER_NODE), update->cpus.nodes) <
             number_of(request, OPT_NTASKS))
        request_clear(request, OPT_NTASKS_PER_NODE);
}

static void update_cpus_per_task(const struct update *update)
{
    struct request *const request = update->request;
    const int64_t cpus = number(update, "SLURM_CPUS_PER_TASK");
    const bool raised_for_memory = update->policy->max_memory_per_cpu > 0 &&
                                   memory_option(request) != OPTION_COUNT &&
                                   cpus > demand_of(request).cpus_per_task && update->from_client;
    if (cpus == 1 && update->from_client && !states(request, OPT_CPUS_PER_TASK))
        update->inherited->cpus_per_task = 1;
    else if (cpus > 0 && !raised_for_memory && !states(request, OPT_CPUS_PER_GPU))
        request_set_number(update->arena, request, OPT_CPUS_PER_TASK, cpus);
    else if (cpus == 0 && !update->from_client)
        request_clear(request, OPT_CPUS_PER_TASK);
    if (update->inherited->cpus_per_task > 0)
        update->inherited->tres_cpus = cpus_in_tres(variable(update, "SLURM_TRES_PER_TASK"));
}

static void update_memory(const struct update *update)
{
    struct request *const request = update->request;
    const struct policy *const policy = update->policy;
    const enum option_id asked = memory_option(request);
    const int64_t granted = update->grant->node_megabytes;
    const int64_t per_node = number(update, "SLURM_MEM_PER_NODE");
    const int64_t per_cpu = number(update, "SLURM_MEM_PER_CPU");
    const bool by_cpu = per_cpu > 0 && granted % per_cpu == 0;
    const bool by_node =
        per_node > 0 && (granted == per_node || granted == 0) && !(by_cpu && asked == OPT_MEM_PER_CPU);
    if (asked == OPT_MEM_PER_GPU || (!by_node && !by_cpu))
        return;
    const enum option_id own = by_node ? OPT_MEM : OPT_MEM_PER_CPU;
    if ((by_node ? per_cpu : per_node) > 0)
        update->inherited->memory = by_node ? OPT_MEM_PER_CPU : OPT_MEM;
    /* Slurm reports its defaults in the same variables, and lowers --mem-per-cpu when it adds CPUs. */
    const bool is_default =
        by_node ? per_node == policy->default_memory_per_node
                : policy->default_memory_per_cpu == 0 || per_cpu == policy->default_memory_per_cpu;
    const bool lowered = !by_node && update->from_client && policy->max_memory_per_cpu > 0 &&
                         number_of(request, OPT_MEM_PER_CPU) > policy->max_memory_per_cpu;
    if ((asked != OPTION_COUNT || !is_default) && !lowered &&
        !(asked == OPT_MEM && number_of(request, asked) == 0))
        request_set_number(update->arena, request, own, by_node ? per_node : per_cpu);
}

static void update_time(const struct update *update, enum grant_view view)
{
    const int64_t start = number(update, "SLURM_JOB_START_TIME");
    const int64_t seconds = number(update, "SLURM_JOB_END_TIME") - start;
    if (view == AS_ASKED && (states(update->request, OPT_TIME_MIN) ||
                             (update->from_client && !states(update->request, OPT_TIME))))
        return;
    if (start > 0 && seconds > 0 && seconds < UNLIMITED_SECONDS)
        request_set_number(update->arena, update->request, OPT_TIME, (seconds + 30) / 60);
    else if (!update->from_client || start > 0)
        request_clear(update->request, OPT_TIME); /* the command line may have overridden the directive */
}

void apply_job_names(struct arena *arena, const char *(*lookup)(const char *name), struct request *request)
{
    static const struct {
        char name[24];
        enum option_id id;
    } names[] = {{"SLURM_JOB_ACCOUNT", OPT_ACCOUNT},
                 {"SLURM_JOB_QOS", OPT_QOS},
                 {"SLURM_JOB_RESERVATION", OPT_RESERVATION}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (lookup(names[i].name) != NULL)
            (void)request_set(arena, request, names[i].id, lookup(names[i].name), 0);
}

/* Without a note these are the only sign of the options; with one, they may be an enclosing job's. */
static void update_if_unnoted(const struct update *update, const char *name, enum option_id id)
{
    if (!update->from_client && variable(update, name) != NULL)
        (void)request_set(update->arena, update->request, id, variable(update, name), 0);
}

static void update_others(const struct update *update)
{
    apply_job_names(update->arena, update->grant->variable, update->request);
    update_if_unnoted(update, "SLURM_THREADS_PER_CORE", OPT_THREADS_PER_CORE);
    update_if_unnoted(update, "SLURM_OVERCOMMIT", OPT_OVERCOMMIT);
    update_if_unnoted(update, "SLURM_CPUS_PER_GPU", OPT_CPUS_PER_GPU);
    const int64_t gpus =
        most(number(update, "SLURM_GPUS_ON_NODE"),
             (int64_t)words_split(update->arena, variable(update, "SLURM_JOB_GPUS"), ",").count);
    if (!uses_gpus(update->request) && (gpus > 0 || number(update, "SLURM_SHARDS_ON_NODE") > 0))
        (void)request_set(update->arena, update->request, OPT_GRES,
                          gpus > 0 ? format(update->arena, "gpu:%" PRId64, gpus) : "shard", 0);
}

static void update_nodes(const struct update *update, enum grant_view view)
{
    const struct range asked = demand_of(update->request).nodes;
    const int64_t nodes = update->cpus.nodes;
    if (nodes < asked.low || nodes > asked.high || (view == AS_GRANTED && asked.low < asked.high))
        request_set_number(update->arena, update->request, OPT_NODES, nodes);
    request_clear(update->request, OPT_NODELIST);
    request_clear(update->request, OPT_CLUSTERS);
}

/* The kind of which the job holds every CPU, or NULL. */
static const struct node_kind *whole_kind(const struct update *update, const struct partition *partition)
{
    const struct node_kind *found = NULL;
    const bool cores_only = demand_of(update->request).threads_per_core == 1;
    for (size_t i = 0; i < partition->kind_count; i++) {
        const struct node_kind *const kind = partition->kinds[i];
        const bool matches =
            update->cpus.fewest == node_cpus(kind) || (cores_only && update->cpus.fewest == kind->cores);
        if (matches && kind->largest_memory >= update->grant->node_megabytes &&
            (found == NULL || kind->memory < found->memory))
            found = kind;
    }
    return found;
}

/* CPUs that the request does not explain were added for a whole node, or for memory. */
static void explain_extra_cpus(const struct update *update, const struct site *site,
                               const struct partition *partition, enum grant_view view,
                               struct granted *result)
{
    const struct fit fit = fit_request(update->arena, site, partition, update->request);
    const struct node_kind *const kind = whole_kind(update, partition);
    const bool unexplained = !fit.whole_node && fit.smallest != NULL && update->cpus.total > fit.most_cpus;
    if (unexplained && kind != NULL && (view == AS_GRANTED || !update->from_client)) {
        (void)request_set(update->arena, update->request, OPT_EXCLUSIVE, "", 0);
        update->request->option[OPT_EXCLUSIVE].typed = NULL;
    }
    if (view == AS_GRANTED && (fit.whole_node || unexplained))
        result->kind = kind;
    if (view == AS_GRANTED && unexplained && kind == NULL &&
        number_of(update->request, OPT_MEM) > GIGABYTE * fit.most_node_cpus)
        result->raised_node_cpus = update->cpus.first;
}

struct granted apply_grant(struct arena *arena, const struct site *site, const struct grant *grant,
                           enum request_source source, enum grant_view view, struct request *request)
{
    struct update update = {arena,
                            grant,
                            &site->policy,
                            source == FROM_CLIENT,
                            request,
                            arena_alloc(arena, sizeof(struct inherited)),
                            {0}};
    const char *const granted = variable(&update, "SLURM_JOB_PARTITION");
    const struct partition *const partition = site_partition(site, granted);
    const bool was_a_choice =
        states(request, OPT_PARTITION)
            ? words_have(words_split(arena, value_of(request, OPT_PARTITION), ","), granted)
            : partition != NULL && partition->is_default;
    update.policy = partition != NULL ? &partition->policy : update.policy;
    update.cpus = parse_cpu_list(variable(&update, "SLURM_JOB_CPUS_PER_NODE"));
    update.inherited->memory = OPTION_COUNT;
    struct granted result = {.inherited = grant->only_nodes ? NULL : update.inherited};
    if (granted != NULL && (view == AS_GRANTED || !was_a_choice) &&
        !same(granted, value_of(request, OPT_PARTITION)))
        (void)request_set(arena, request, OPT_PARTITION, granted, 0);
    if (update.cpus.nodes == 0)
        return result;
    if (!grant->only_nodes) {
        update_others(&update);
        update_tasks(&update);
        update_memory(&update);
        update_cpus_per_task(&update);
        update_time(&update, view);
    }
    update_nodes(&update, view);
    if (partition != NULL)
        explain_extra_cpus(&update, site, partition, view, &result);
    return result;
}

const struct inherited *inherited_variables(struct arena *arena, const struct request *request)
{
    /* Slurm passes SLURM_* variables on whatever --export says; only --export-file stops them. */
    if (getenv("SLURM_JOB_ID") == NULL || states(request, OPT_EXPORT_FILE))
        return NULL;
    const bool exports_all =
        !states(request, OPT_EXPORT) || strcasestr(value_of(request, OPT_EXPORT), "ALL") != NULL;
    struct inherited *const inherited = arena_alloc(arena, sizeof *inherited);
    *inherited = (struct inherited){
        most(whole_number(getenv("SLURM_NTASKS")), 0), most(whole_number(getenv("SLURM_CPUS_PER_TASK")), 0),
        cpus_in_tres(getenv("SLURM_TRES_PER_TASK")),
        exports_all ? most(whole_number(getenv("SRUN_CPUS_PER_TASK")), 0) : 0, OPTION_COUNT};
    for (enum option_id id = OPT_MEM; id <= OPT_MEM_PER_GPU; id++)
        if (getenv(memory_variable(id)) != NULL &&
            (inherited->memory == OPTION_COUNT || id != memory_option(request)))
            inherited->memory = id;
    return inherited;
}

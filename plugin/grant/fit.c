#include "grant/fit.h"

#include "grant/constraint.h"

#include <strings.h>

/* Without a site file, counts are read as if cores had two hardware threads. */
enum { USUAL_THREADS_PER_CORE = 2 };

struct placing {
    const struct site *site;
    const struct policy *policy;
    const struct request *request;
    const struct fit *fit;
};

int64_t gpus_of_type(const struct node_kind *kind, const char *type)
{
    int64_t count = 0;
    for (size_t i = 0; i < kind->gpu_set_count; i++) {
        const struct gpu_set *const set = &kind->gpu_sets[i];
        if (type == NULL || set->type == NULL || strcasecmp(set->type, type) == 0)
            count += set->count;
    }
    return count;
}

static int64_t memory_for(const struct request *request, int64_t cpus, int64_t gpus)
{
    return number_of(request, OPT_MEM) + times(number_of(request, OPT_MEM_PER_CPU), cpus) +
           times(number_of(request, OPT_MEM_PER_GPU), gpus);
}

int64_t named_node_memory(const struct request *request, const struct demand *demand)
{
    const int64_t tasks = divide_up(demand->tasks, demand->nodes.low);
    return memory_for(request, cpus_for_tasks(request, demand, tasks),
                      gpus_for_tasks(request, demand, tasks));
}

static struct placement place_tasks(const struct placing *placing, const struct node_kind *kind,
                                    int64_t tasks)
{
    const struct request *const request = placing->request;
    const struct demand *const demand = &placing->fit->demand;
    const int64_t threads = demand->threads_per_core > 0
                                ? least(demand->threads_per_core, kind->threads_per_core)
                                : kind->threads_per_core;
    const int64_t wanted = cpus_for_tasks(request, demand, tasks);
    struct placement placement = {
        .kind = kind,
        .usable_cpus = kind->cores * threads,
        .asked_cpus = round_up(wanted, threads),
        .gpus = gpus_for_tasks(request, demand, tasks),
    };

    /* Slurm meets MaxMemPerCPU by handing out more CPUs. */
    const int64_t ceiling = placing->policy->max_memory_per_cpu;
    const int64_t factor = ceiling > 0 ? most(divide_up(number_of(request, OPT_MEM_PER_CPU), ceiling), 1) : 1;
    const int64_t for_memory = ceiling > 0 ? divide_up(number_of(request, OPT_MEM), ceiling) : 0;
    const int64_t raised = round_up(most(times(wanted, factor), for_memory), threads);
    placement.cpus = placing->fit->whole_node ? placement.usable_cpus : raised;
    placement.memory = states(request, OPT_MEM_PER_CPU)
                           ? times(divide_up(number_of(request, OPT_MEM_PER_CPU), factor), placement.cpus)
                           : memory_for(request, 0, placement.gpus);

    const enum option_id gpu = gpu_option(request);
    if (gpu != OPTION_COUNT && placing->site->describes_gpus &&
        placement.gpus > gpus_of_type(kind, request->option[gpu].gpu_type))
        placement.misfit = TOO_FEW_GPUS;
    else if (wanted > placement.usable_cpus)
        placement.misfit = TOO_FEW_CPUS;
    else if (placement.memory > kind->largest_memory || raised > node_cpus(kind))
        placement.misfit = TOO_LITTLE_MEMORY;
    return placement;
}

static struct placement place(const struct placing *placing, const struct node_kind *kind)
{
    const struct demand *const demand = &placing->fit->demand;
    struct placement placement = place_tasks(placing, kind, demand->node_tasks);
    struct range holds = {demand->node_tasks, divide_up(demand->tasks, demand->nodes.low)};
    while (placement.misfit == FITS && holds.low < holds.high) {
        const int64_t middle = holds.high - (holds.high - holds.low) / 2;
        if (place_tasks(placing, kind, middle).misfit == FITS)
            holds.low = middle;
        else
            holds.high = middle - 1;
    }
    placement.nodes = most(demand->nodes.low, divide_up(demand->tasks, holds.low));
    if (kind->gpus > 0)
        placement.nodes = most(placement.nodes, divide_up(number_of(placing->request, OPT_GPUS), kind->gpus));
    return placement;
}

bool is_candidate(const struct fit *fit, const struct request *request, const struct node_kind *kind)
{
    if (uses_gpus(request) || fit->narrowed_unseen)
        return true;
    for (size_t i = 0; kind->gpus > 0 && i < fit->placement_count; i++)
        if (fit->placements[i].kind->gpus == 0 && fit->placements[i].misfit == FITS)
            return false;
    return true;
}

static bool is_smaller(const struct placement *a, const struct placement *b)
{
    const int64_t a_cores = times(a->nodes, a->kind->cores);
    const int64_t b_cores = times(b->nodes, b->kind->cores);
    return a_cores < b_cores || (a_cores == b_cores && a->kind->memory < b->kind->memory);
}

static void choose_kinds(struct fit *fit, const struct request *request)
{
    for (size_t i = 0; i < fit->placement_count; i++) {
        const struct placement *const placement = &fit->placements[i];
        if (placement->misfit == TOO_FEW_GPUS || !is_candidate(fit, request, placement->kind))
            continue;
        fit->candidate_nodes += placement->kind->count;
        if (placement->misfit != FITS)
            continue;
        fit->fitting_nodes += placement->kind->count;
        if (fit->smallest == NULL || is_smaller(placement, fit->smallest))
            fit->smallest = placement;
        if (fit->commonest == NULL || placement->kind->count > fit->commonest->kind->count)
            fit->commonest = placement;
    }
}

static void bound_nodes(struct fit *fit, const struct request *request)
{
    const struct demand *const demand = &fit->demand;
    struct range needed = {UNBOUNDED, 0};
    for (size_t i = 0; i < fit->placement_count; i++) {
        const struct placement *const placement = &fit->placements[i];
        if (placement->misfit != FITS)
            continue;
        /* A site may count a CPU as a core, which takes more nodes than counting hardware threads. */
        const int64_t by_cores =
            divide_up(demand->tasks, most(placement->kind->cores / demand->cpus_per_task, 1));
        needed = (struct range){least(needed.low, placement->nodes),
                                most(needed.high, most(placement->nodes, by_cores))};
        fit->most_threads_per_core = most(fit->most_threads_per_core, placement->kind->threads_per_core);
    }
    fit->nodes = demand->nodes;
    if (fit->smallest == NULL) {
        fit->most_threads_per_core = USUAL_THREADS_PER_CORE;
        return;
    }
    fit->nodes.low = least(needed.low, demand->nodes.high);
    if (fit->whole_node && !states(request, OPT_NODES))
        fit->nodes.high = least(needed.high, demand->nodes.high);
}

/* Upper bounds, so that no rule claims that the job has less than it may get. */
static void bound_cpus(struct fit *fit, const struct placing *placing)
{
    const struct request *const request = placing->request;
    const struct demand *const demand = &fit->demand;
    const int64_t per_node = number_of(request, OPT_NTASKS_PER_NODE);
    const int64_t unplaced = demand->tasks - demand->nodes.low + 1;
    const int64_t packed = per_node > 0 ? most(least(per_node, unplaced), demand->node_tasks) : unplaced;
    const int64_t asked =
        most(cpus_for_tasks(request, demand, packed), states(request, OPT_CPUS_PER_GPU) ? demand->cpus : 0);
    int64_t granted = asked;
    int64_t largest_node = fit->smallest != NULL ? 0 : UNBOUNDED;
    for (size_t i = 0; i < fit->placement_count; i++) {
        const struct placement *const placement = &fit->placements[i];
        if (placement->misfit != FITS)
            continue;
        const int64_t idle_siblings = node_cpus(placement->kind) / placement->usable_cpus;
        granted = most(granted, times(place_tasks(placing, placement->kind, packed).cpus, idle_siblings));
        largest_node = most(largest_node, node_cpus(placement->kind));
    }
    /* Sites hand out CPUs with each GPU unless the job names its own count. */
    const bool by_gpus =
        uses_gpus(request) && !demand->states_cpus && !states(request, OPT_CPUS_PER_GPU) &&
        (!demand->states_tasks || placing->policy->cpus_come_with_gpus || placing->policy->cores_per_gpu > 0);
    const bool open_ended = fit->whole_node || demand->vague || by_gpus;
    fit->most_node_cpus = open_ended ? largest_node : least(granted, largest_node);
    fit->most_cpus = times(fit->most_node_cpus, fit->nodes.high);
    const int64_t threads = fit->smallest != NULL ? fit->most_threads_per_core : 1;
    if (!open_ended && !demand->tasks_vary && granted <= round_up(asked, threads)) {
        const int64_t rounding =
            demand->cpus_per_task % threads != 0 ? times(fit->nodes.low, threads - 1) : 0;
        fit->most_cpus = least(fit->most_cpus, plus(demand->cpus, rounding));
    }
}

struct fit fit_request(struct arena *arena, const struct site *site, const struct partition *partition,
                       const struct request *request)
{
    struct fit fit = {
        .demand = demand_of(request),
        .whole_node = number_of(request, OPT_EXCLUSIVE) > 0 || (partition != NULL && partition->whole_node),
    };
    const struct placing placing = {site, partition != NULL ? &partition->policy : &site->policy, request,
                                    &fit};
    const char *constraint = value_of(request, OPT_CONSTRAINT);
    if (constraint != NULL && !constraint_is_known(site, constraint))
        constraint = NULL;
    fit.narrowed_unseen =
        states(request, OPT_NODELIST) || (states(request, OPT_CONSTRAINT) && constraint == NULL);
    const size_t kind_count = partition != NULL ? partition->kind_count : 0;
    fit.placements = arena_alloc(arena, kind_count * sizeof *fit.placements);
    for (size_t i = 0; i < kind_count; i++)
        if (constraint == NULL || constraint_allows(constraint, partition->kinds[i]))
            fit.placements[fit.placement_count++] = place(&placing, partition->kinds[i]);
    choose_kinds(&fit, request);
    bound_nodes(&fit, request);
    bound_cpus(&fit, &placing);
    return fit;
}

enum misfit why_nothing_fits(const struct fit *fit)
{
    enum misfit closest = FITS;
    for (size_t i = 0; i < fit->placement_count; i++) {
        if (fit->placements[i].misfit == FITS)
            return FITS;
        if (fit->placements[i].misfit > closest)
            closest = fit->placements[i].misfit;
    }
    return closest;
}

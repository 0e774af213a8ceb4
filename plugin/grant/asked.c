#include "grant/asked.h"

#include "request/directives.h"
#include "request/lists.h"

const struct request *recorded_request(struct arena *arena, const char *record, size_t component)
{
    const struct words lines = words_split(arena, record, "\n");
    if (component >= lines.count)
        return NULL;
    struct request *const request = arena_alloc(arena, sizeof *request);
    struct refusal refusal = {0};
    apply_arguments(arena, words_split(arena, lines.items[component], " "), NULL, request, &refusal);
    return refusal.cause == NULL ? request : NULL;
}

/* Any directive may have been overridden, so only the user's word on the checks is left of them. */
static struct request without_directives(const struct evidence *evidence)
{
    static const enum option_id kept[] = {OPT_HYGIENE, OPT_HYGIENE_ALLOW, OPT_WRAP, OPT_EXCLUSIVE};
    struct request request = {0};
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        request.option[kept[i]] = evidence->granted->option[kept[i]];
    return request;
}

static void take_record(const struct evidence *evidence, struct request *request)
{
    static const enum option_id recorded[] = {
        OPT_NTASKS,
        OPT_NTASKS_PER_NODE,
        OPT_NTASKS_PER_CORE,
        OPT_NTASKS_PER_SOCKET,
        OPT_NTASKS_PER_GPU,
        OPT_CPUS_PER_TASK,
        OPT_CPUS_PER_GPU,
        OPT_MINCPUS,
        OPT_THREADS_PER_CORE,
        OPT_MEM,
        OPT_MEM_PER_CPU,
        OPT_MEM_PER_GPU,
        OPT_GRES,
        OPT_GPUS,
        OPT_GPUS_PER_NODE,
        OPT_GPUS_PER_SOCKET,
        OPT_GPUS_PER_TASK,
        OPT_TRES_PER_TASK,
        OPT_TIME,
        OPT_TIME_MIN,
    };
    for (size_t i = 0; i < COUNT_OF(recorded); i++) {
        request->option[recorded[i]] = evidence->recorded->option[recorded[i]];
        if (evidence->source == FROM_CLIENT)
            request_adopt_spelling(request, evidence->claimed, recorded[i]);
    }
    const bool is_default = evidence->source == FROM_CLIENT && !states(evidence->claimed, OPT_TIME);
    if (is_default || states(request, OPT_TIME_MIN))
        request_clear(request, OPT_TIME);
}

static void open_node_count(struct arena *arena, const struct evidence *evidence, int64_t granted,
                            struct request *request)
{
    const struct range claimed = demand_of(evidence->claimed).nodes;
    const bool from_client =
        evidence->source == FROM_CLIENT && granted >= claimed.low && granted <= claimed.high;
    const int64_t fewest = evidence->recorded != NULL ? most(number_of(evidence->recorded, OPT_NODES), 1)
                           : from_client              ? claimed.low
                                                      : 1;
    if (!from_client || fewest < number_of(evidence->claimed, OPT_NODES))
        set_node_range(arena, request, (struct range){least(fewest, granted), granted});
}

static const char *partitions_that_fit(struct arena *arena, const struct site *site, const char *granted,
                                       const struct request *request)
{
    struct text names = {.arena = arena};
    text_put(&names, granted);
    for (size_t i = 0; i < site->partition_count; i++)
        if (!same(site->partitions[i].name, granted) &&
            fit_request(arena, site, &site->partitions[i], request).smallest != NULL)
            text_item(&names, ",", site->partitions[i].name);
    return text_string(&names);
}

/* Slurm forgets a list of partitions as the job starts. So one that was named where no check saw it may have
 * stood beside any other, whatever the directives say. */
static const char *partitions_offered(struct arena *arena, const struct site *site,
                                      const struct evidence *evidence, const struct request *request)
{
    const char *const granted = value_of(evidence->granted, OPT_PARTITION);
    const char *const claimed = value_of(evidence->claimed, OPT_PARTITION);
    if (evidence->source == FROM_DIRECTIVES && evidence->recorded != NULL)
        return states(evidence->recorded, OPT_PARTITION) ? partitions_that_fit(arena, site, granted, request)
                                                         : granted;
    return words_have(words_split(arena, claimed, ","), granted) ? claimed : granted;
}

struct request request_as_asked(struct arena *arena, const struct site *site, const struct grant *grant,
                                const struct evidence *evidence)
{
    const int64_t nodes = parse_cpu_list(grant_variable(arena, grant, "SLURM_JOB_CPUS_PER_NODE")).nodes;
    struct request request = evidence->source == FROM_CLIENT ? *evidence->claimed
                             : evidence->recorded != NULL    ? without_directives(evidence)
                                                             : *evidence->granted;
    if (evidence->recorded != NULL)
        take_record(evidence, &request);
    if (!grant->only_nodes)
        apply_job_names(arena, grant->variable, &request);
    request_clear(&request, OPT_CLUSTERS);
    if (nodes > 0)
        open_node_count(arena, evidence, nodes, &request);
    if (states(evidence->granted, OPT_PARTITION))
        (void)request_set(arena, &request, OPT_PARTITION, partitions_offered(arena, site, evidence, &request),
                          0);
    return request;
}

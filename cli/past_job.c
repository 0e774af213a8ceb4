#include "past_job.h"

#include "rules/rule.h"

#include "request/arguments.h"
#include "request/directives.h"
#include "request/units.h"

/* Slurm stores the words without their quotes. After a name or a comment, more options mean that it had
 * blanks. */
static bool skip_rest_of_name(struct arguments *arguments)
{
    size_t next = arguments->next;
    while (next < arguments->words.count &&
           !(arguments->words.items[next][0] == '-' && arguments->words.items[next][1] != '\0') &&
           strchr(arguments->words.items[next], '.') == NULL)
        next++;
    if (!listed("job-name comment", arguments->name) || next == arguments->next ||
        next == arguments->words.count || arguments->words.items[next][0] != '-')
        return false;
    arguments->next = next;
    return true;
}

/* Returns false if options may be missing: --wrap's text cannot be told from what follows it. */
static bool apply_command(struct arena *arena, struct words words, struct job *job)
{
    struct arguments arguments = {
        .dialect = job->client == CLIENT_SRUN ? FOR_SRUN : FOR_SBATCH, .words = words, .next = 1};
    do {
        for (enum argument_kind kind; (kind = arguments_next(&arguments)) != ARGUMENT_END;) {
            const enum option_id id = kind == ARGUMENT_OPTION ? option_named(arguments.name) : OPTION_COUNT;
            if (id == OPT_WRAP)
                return false;
            if (id != OPTION_COUNT)
                (void)request_set(arena, &job->request, id, arguments.value, 0);
        }
    } while (skip_rest_of_name(&arguments));
    const struct words command = words_from(words, arguments.next);
    if (job->client == CLIENT_SBATCH) {
        job->arguments = words_from(command, 1);
    } else if (command.count > 0) {
        const char *const text =
            format(arena, "%s%s", job->client == CLIENT_SRUN ? "srun " : "", words_join(arena, command, " "));
        job->script = script_parse(arena, (struct source){"script", NULL, text, strlen(text)});
    }
    return words.count > 0;
}

/* Accounting keeps totals, with Slurm's defaults filled in. */
static void apply_totals(struct arena *arena, const struct policy *policy, const struct record *record,
                         bool whole_node, struct request *request)
{
    const char *const resources = record->asked;
    const int64_t cpus = whole_number(sacct_resource(arena, resources, "cpu"));
    const int64_t asked_nodes = whole_number(sacct_resource(arena, resources, "node"));
    const int64_t gpus = whole_number(sacct_resource(arena, resources, "gres/gpu"));
    const int64_t megabytes = sacct_kilobytes(sacct_resource(arena, resources, "mem")) / 1024;
    const int64_t nodes = most(record->nodes, 1);
    if (!states(request, OPT_NODES) && (asked_nodes > 1 || nodes == 1))
        request_set_number(arena, request, OPT_NODES, most(asked_nodes, 1));
    const struct demand demand = demand_of(request);
    if (cpus > demand.cpus && !demand.states_tasks)
        request_set_number(arena, request, OPT_NTASKS, cpus / demand.cpus_per_task);
    if (gpus > 0 && !uses_gpus(request))
        request_set_number(arena, request, OPT_GPUS, gpus);
    const bool by_default =
        policy->default_memory_per_cpu > 0    ? megabytes == times(cpus, policy->default_memory_per_cpu)
        : policy->default_memory_per_node > 0 ? megabytes == times(nodes, policy->default_memory_per_node)
                                              : whole_node;
    if (megabytes > 0 && !by_default && memory_option(request) == OPTION_COUNT && (nodes == 1 || !whole_node))
        request_set_number(arena, request, nodes == 1 ? OPT_MEM : OPT_MEM_PER_CPU,
                           nodes == 1 ? megabytes : megabytes / most(cpus, 1));
    if (record->limit_minutes > 0 && !states(request, OPT_TIME))
        request_set_number(arena, request, OPT_TIME, record->limit_minutes);
}

void rebuild_job(struct arena *arena, const struct site *site, const struct record *record,
                 const char *script, struct past_job *past)
{
    const struct {
        const char *value;
        enum option_id id;
    } copied[] = {{record->account, OPT_ACCOUNT},
                  {record->partition, OPT_PARTITION},
                  {record->qos, OPT_QOS},
                  {record->reservation, OPT_RESERVATION}};
    struct job *const job = &past->job;
    const struct words command = words_split(arena, record->command, " ");
    const char *const client = command.count > 0 ? base_name(command.items[0]) : "";
    job->client = same(client, "srun") ? CLIENT_SRUN : same(client, "salloc") ? CLIENT_SALLOC : CLIENT_SBATCH;
    job->skips_advice = true;
    job->script_name = "script";
    job->submit_folder = *record->folder == '/' ? record->folder : NULL;
    const char *const plus_sign = strchr(record->id, '+');
    if (script != NULL && plus_sign == NULL) {
        const char *const text = or_else(unwrap_script(script), script);
        job->script = script_parse(arena, (struct source){"script", NULL, text, strlen(text)});
        (void)read_directives(arena, script, 0, &job->request);
    }
    const bool has_command =
        plus_sign == NULL && listed("sbatch salloc srun", client) && apply_command(arena, command, job);
    past->lacks_script = job->client == CLIENT_SBATCH && job->script == NULL;
    request_clear(&job->request, OPT_CHDIR); /* the folder is already that one */
    request_clear(&job->request, OPT_CLUSTERS);
    for (size_t i = 0; i < COUNT_OF(copied); i++)
        if (*copied[i].value != '\0')
            (void)request_set(arena, &job->request, copied[i].id, copied[i].value, 0);
    if (has_command && !past->lacks_script)
        return;
    const struct partition *const partition = site_partition(site, record->partition);
    const bool whole_node =
        (partition != NULL && partition->whole_node) || number_of(&job->request, OPT_EXCLUSIVE) > 0;
    apply_totals(arena, partition != NULL ? &partition->policy : &site->policy, record, whole_node,
                 &job->request);
    if (!states(&job->request, OPT_OUTPUT))
        past->unjudged = ABOUT_LOG;
}

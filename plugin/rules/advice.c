/* Advice is tried on a copy of the job before it is given. */
#include "request/directives.h"
#include "rules/findings.h"
#include "rules/registry.h"

enum { LARGEST_SCRIPT_TRIED = 128 << 10, MOST_PARTITIONS_TRIED = 16 };

static struct findings findings_in(struct subject *subject)
{
    struct findings findings = {0};
    subject->is_trial = true;
    for (size_t i = 0; i < subject->book->count; i++) {
        struct finding finding = {.rule = subject->book->rules[i]};
        if (rule_applies(subject, finding.rule) && finding.rule->check(subject, &finding))
            findings_add(subject->arena, &findings, finding);
    }
    return findings;
}

static bool works_in(const struct subject *subject, const struct finding *finding,
                     const struct partition *partition, const char *options)
{
    struct job job = *subject->job;
    struct refusal refusal = {0};
    apply_arguments(subject->arena, words_split(subject->arena, options, " "), NULL, &job.request, &refusal);
    if (job.script != NULL && job.script->source.length > LARGEST_SCRIPT_TRIED)
        job.script = NULL;
    struct subject changed = subject_of(subject->arena, subject->book, partition, &job);
    const bool clashes = states(&job.request, OPT_CPUS_PER_GPU) && states(&job.request, OPT_CPUS_PER_TASK);
    if (refusal.cause != NULL || clashes || why_nothing_fits(&changed.fit) != FITS ||
        (partition != NULL && changed.fit.placement_count == 0))
        return false;
    /* srun_reminder covers what a new -c does to srun. */
    const uint32_t tolerated = *srun_reminder(subject) != '\0' ? ABOUT_STEPS : 0;
    const struct findings after = findings_in(&changed);
    struct subject unchanged = *subject;
    const struct findings before = after.count > 0 ? findings_in(&unchanged) : after;
    for (size_t i = 0; i < after.count; i++) {
        const struct rule *const rule = after.items[i].rule;
        /* What this finding hid would be news to the user. */
        if ((rule->traits & tolerated) == 0 && (rule == finding->rule || finding_of(before, rule) == NULL ||
                                                listed(rule->yields_to, finding->rule->id)))
            return false;
    }
    return true;
}

bool advice_works(const struct subject *subject, const struct finding *finding, const char *options)
{
    return options != NULL && !subject->is_trial && works_in(subject, finding, subject->partition, options);
}

const char *best_advice(const struct subject *subject, const struct finding *finding,
                        const char *const *choices, size_t count)
{
    const char *first = NULL;
    size_t offered = 0;
    for (size_t i = 0; i < count; i++) {
        first = or_else(first, choices[i]);
        offered += choices[i] != NULL;
    }
    for (size_t i = 0; i < count && offered > 1; i++)
        if (advice_works(subject, finding, choices[i]))
            return choices[i];
    return or_else(first, "");
}

const char *better_partition(const struct subject *subject, const struct finding *finding)
{
    size_t tried = 0;
    for (size_t i = 0;
         i < subject->site->partition_count && !subject->is_trial && tried < MOST_PARTITIONS_TRIED; i++) {
        const struct partition *const other = &subject->site->partitions[i];
        const int64_t limit = other->policy.max_time;
        /* A partition that is excused from the waste rules is for tests or data movement, not for this job.
         */
        const bool special = other->whole_node &&
                             rule_level(&other->policy, builtin_rule_with(ABOUT_WHOLE_NODES)) == LEVEL_OFF;
        if (other == subject->partition || special ||
            (limit > 0 && number_of(subject->request, OPT_TIME) > limit) ||
            fit_request(subject->arena, subject->site, other, subject->request).smallest == NULL)
            continue;
        tried++;
        if (works_in(subject, finding, other, ""))
            return other->name;
    }
    return NULL;
}

const char *scaled_memory(const struct subject *subject, int64_t now, int64_t wanted)
{
    const enum option_id id = memory_option(subject->request);
    const int64_t parts = most(now / most(number_of(subject->request, id), 1), 1);
    const int64_t each = most(wanted / parts, 1);
    const int64_t tidy = id != OPT_MEM && each > 1000 && each % GIGABYTE != 0 ? each - each % 100 : each;
    return format(subject->arena, "--%s=%s", option_name(id),
                  size_option(subject->arena, tidy_size_down(tidy)));
}

const char *task_options(const struct subject *subject, int64_t nodes, int64_t per_node)
{
    const struct request *const request = subject->request;
    struct text options = {.arena = subject->arena};
    if (nodes != subject->fit.demand.nodes.high &&
        (states(request, OPT_NODES) || nodes > 1 || per_node > 1) &&
        (states(request, OPT_NODES) || !subject->fit.whole_node || !states(request, OPT_NTASKS)))
        text_printf(&options, "--nodes=" I64, nodes);
    if (states(request, OPT_NTASKS) && number_of(request, OPT_NTASKS) != times(nodes, per_node))
        text_item(&options, " ", format(subject->arena, "--ntasks=" I64, times(nodes, per_node)));
    if (states(request, OPT_NTASKS_PER_NODE) ? number_of(request, OPT_NTASKS_PER_NODE) != per_node
                                             : !states(request, OPT_NTASKS) && per_node > 1)
        text_item(&options, " ", format(subject->arena, "--ntasks-per-node=" I64, per_node));
    if (states(request, OPT_NTASKS_PER_SOCKET) && per_node > subject->fit.demand.node_tasks)
        text_item(&options, " ", format(subject->arena, "--ntasks-per-socket=" I64, per_node));
    return text_string(&options);
}

const char *same_memory(const struct subject *subject, int64_t new_cpus)
{
    const int64_t total = times(number_of(subject->request, OPT_MEM_PER_CPU), subject->fit.demand.cpus);
    if (total == 0 || subject->fit.whole_node || new_cpus == subject->fit.demand.cpus)
        return "";
    return format(subject->arena, " --mem-per-cpu=%s",
                  size_option(subject->arena, divide_up(total, new_cpus)));
}

const char *srun_reminder(const struct subject *subject)
{
    if (!srun_forgets_cpus_per_task(subject->job->release) || subject->job->client == CLIENT_SRUN)
        return "";
    for (size_t i = 0; i < subject->work.launch_count; i++)
        if (subject->work.launches[i]->role == ROLE_SRUN && subject->work.launches[i]->cpus_per_task == 0)
            return " (and \"srun -c $SLURM_CPUS_PER_TASK\", as srun does not inherit it here)";
    return "";
}

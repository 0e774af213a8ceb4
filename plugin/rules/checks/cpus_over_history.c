#include "rules/rule.h"
#include "usage/efficiency.h"

static bool check(const struct subject *subject, struct finding *finding)
{
    const struct past_summary past = history_summary(subject->arena, subject->job->history);
    const struct fit *const fit = &subject->fit;
    const int64_t busy = past.largest.busy_millicores;
    if (past.runs < 1 || busy < 0 || uses_gpus(subject->request) || fit->smallest == NULL ||
        fit->nodes.low > 1)
        return false;
    const int64_t cores = fit->whole_node ? fit->smallest->kind->cores : asked_cores(subject);
    const int64_t needed = cores_with_headroom(busy);
    const int64_t for_memory = fit->whole_node && !states(subject->request, OPT_MEM_PER_CPU) &&
                                       number_of(subject->request, OPT_MEM) == 0
                                   ? 0
                                   : memory_in_cores(subject);
    /* A run that was short of cores says nothing about how many more it could use. */
    if (2 * needed > least(cores, past.largest.cores) || 2 * for_memory > cores + 1)
        return false;
    const int64_t cpus = most(needed, for_memory) * most(fit->demand.cpus / cores, 1);
    point_at(subject, finding, size_option_of(subject->request));
    finding->message = format(subject->arena, "this job kept " I64 "." I64 " of its " I64 " cores busy in %s",
                              (busy + 50) / 1000, (busy + 50) / 100 % 10, past.largest.cores, past.jobs);
    if (fit->whole_node)
        finding->help = format(subject->arena,
                               "run " I64 " such jobs in one, for example with \"parallel -j " I64
                               "\", or give the program more threads",
                               cores / needed, cores / needed);
    else if (fit->demand.tasks > 1)
        finding->help = format(
            subject->arena, "use \"%s --cpus-per-task=" I64 "%s\", or see why its tasks are not all at work",
            task_options(subject, 1, 1), cpus, same_memory(subject, cpus));
    else
        finding->help =
            format(subject->arena, "use \"--cpus-per-task=" I64 "%s\", or give the program more threads",
                   cpus, same_memory(subject, cpus));
    set_idle_cost(subject, finding, cores - needed);
    return true;
}

const struct rule rule_cpus_over_history = {
    .id = "cpus-over-history",
    .level = LEVEL_NOTE,
    .traits = AT_SUBMISSION,
    .yields_to = "node-underuse cpus-unused nodes-unused tasks-not-launched cpus-per-task-unset",
    .check = check,
    .summary = "Earlier runs of this job kept few of its cores busy.",
    .why = "No script says whether ./solver is parallel, but a finished run does. The rule fires when "
           "the busiest recent completed run of the same job kept under half of its cores busy. It is "
           "silent for GPU jobs.",
    .wrong = "#SBATCH --cpus-per-task=16\n"
             "./solver  # kept one core busy last time\n",
    .right = "#SBATCH --cpus-per-task=1\n"
             "./solver\n",
};

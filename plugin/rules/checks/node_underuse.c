#include "rules/rule.h"

struct usage {
    int64_t nodes, node_cores, busy;
};

static bool needs_the_memory(const struct subject *subject)
{
    const struct fit *const fit = &subject->fit;
    const int64_t named = named_node_memory(subject->request, &fit->demand);
    for (size_t i = 0; i < fit->placement_count; i++)
        if (fit->placements[i].misfit == TOO_LITTLE_MEMORY && named > fit->placements[i].kind->memory)
            return true;
    return 2 * named > fit->smallest->kind->memory;
}

static const char *more_cpus(const struct subject *subject, const struct usage *usage)
{
    const int64_t per_node = divide_up(subject->fit.demand.tasks, usage->nodes);
    const int64_t cpus = usage->node_cores / per_node;
    return fills_nodes(subject, cpus * subject->fit.demand.tasks, usage->nodes * usage->node_cores)
               ? format(subject->arena, "--cpus-per-task=" I64, cpus)
               : NULL;
}

static const char *more_tasks(const struct subject *subject, const struct usage *usage, int64_t threads)
{
    const int64_t cpus = most(subject->fit.demand.cpus_per_task, threads);
    if (fills_nodes(subject, usage->node_cores / cpus * cpus, usage->node_cores))
        return task_options(subject, usage->nodes, usage->node_cores / cpus);
    return format(subject->arena, "%s --cpus-per-task=1",
                  task_options(subject, usage->nodes, usage->node_cores));
}

static const char *help_for_request(const struct subject *subject, const struct usage *usage)
{
    const char *const threaded = more_cpus(subject, usage);
    /* With one task, nothing says that the program can use several. */
    const bool launches =
        (subject->work.launch_count > 0 || !subject->work.computes) && subject->fit.demand.tasks > 1;
    const char *const own_count = subject->work.launch_count > 0 && subject->work.launches[0]->names_tasks
                                      ? " and drop the launcher's own count"
                                      : "";
    const char *const bundle = "bundle more work into the job, for example with GNU parallel";
    if (!launches && subject->fit.demand.tasks > usage->nodes)
        return format(subject->arena,
                      "if the program is threaded, use \"%s --cpus-per-task=" I64 "\"; if not, %s",
                      task_options(subject, usage->nodes, 1), usage->node_cores, bundle);
    if (threaded == NULL)
        return format(subject->arena, "use \"%s\", or %s", more_tasks(subject, usage, 1), bundle);
    if (launches)
        return format(subject->arena, "use \"%s\"%s; or, if the program is threaded, \"%s\"%s; or %s",
                      more_tasks(subject, usage, 1), own_count, threaded, srun_reminder(subject), bundle);
    return format(subject->arena, "if the program is threaded, use \"%s\"; if not, %s", threaded, bundle);
}

static const char *help_for_launch(const struct subject *subject, const struct usage *usage,
                                   const struct run *run)
{
    const struct launch *const launch = run->launch;
    const int64_t threads = most(run->threads.high, 1);
    const int64_t per_node = usage->node_cores / threads;
    const bool divides = fills_nodes(subject, per_node * threads, usage->node_cores);
    const int64_t ranks = usage->nodes * (divides ? per_node : usage->node_cores);
    const char *const options = more_tasks(subject, usage, divides ? threads : 1);
    const char *const one_thread = !divides && run->does.width.spelling != NULL
                                       ? format(subject->arena, " and \"%s1\"", run->does.width.spelling)
                                       : "";
    if (launch->tasks.spelling == NULL && !launch->names_tasks && *options != '\0')
        return format(subject->arena, "use \"%s\"%s", options, one_thread);
    if (launch->tasks.spelling == NULL && run->does.width.spelling != NULL && launch->ranks.high > 0)
        return format(subject->arena, "use \"%s" I64 "\"", run->does.width.spelling,
                      divide_up(usage->nodes * usage->node_cores, launch->ranks.high));
    const char *const per_node_too =
        launch->per_node.spelling != NULL
            ? format(subject->arena, ", and " I64 " ranks a node", ranks / usage->nodes)
            : "";
    const bool needs_tasks =
        subject->fit.demand.states_tasks && subject->fit.demand.tasks < ranks && *options != '\0';
    return format(subject->arena, "%suse \"%s" I64 "\"%s%s%s",
                  launch->ranks.high == 1 ? "if the program uses MPI, " : "",
                  or_else(launch->tasks.spelling, format(subject->arena, "%s -n ", launch->name)), ranks,
                  needs_tasks ? format(subject->arena, " with \"%s\"", options) : "", one_thread,
                  per_node_too);
}

static const char *help_for_script(const struct subject *subject, struct finding *finding,
                                   const struct usage *usage)
{
    const struct load *const peak = &subject->work.peak;
    const struct run *const run = peak->run;
    const char *const by_cpus = more_cpus(subject, usage);
    const int64_t copies = usage->nodes * usage->node_cores /
                           most(peak->commands > 1 ? peak->amount / peak->commands : run->threads.high, 1);
    finding->place = run->place;
    if (run->fan.spelling != NULL)
        finding->place = run->fan.place;
    else if (run->source == THREADS_SET && run->launch == NULL && peak->commands <= 1)
        point_at_run(finding, run);
    if (run->source == THREADS_SET && advice_works(subject, finding, by_cpus))
        return format(subject->arena, "use \"%s\"%s", by_cpus, srun_reminder(subject));
    if (run->fan.spelling != NULL && number_in(run->fan) > 0)
        return format(
            subject->arena, "use \"%s" I64 "\"", run->fan.spelling,
            divide_up(usage->nodes * usage->node_cores, most(peak->amount / number_in(run->fan), 1)));
    if (run->fan.spelling != NULL)
        return format(subject->arena, "give it at least " I64 " inputs, and use \"%s" I64 "\"", copies,
                      run->fan.spelling, copies);
    if (peak->commands > 1 && run->launch != NULL && run->launch->ranks.high > 1)
        return format(subject->arena,
                      "give the steps more ranks, or run more of them, so that together they use " I64
                      " cores",
                      usage->nodes * usage->node_cores);
    const bool has_ranks =
        run->launch != NULL && (run->launch->ranks.high > 1 || run->source == THREADS_ASSUMED);
    if (peak->commands > 1 ||
        (!has_ranks && run->source == THREADS_SERIAL && run->does.width.spelling == NULL))
        return format(subject->arena,
                      "run " I64 " such commands at a time, for example with \"parallel -j " I64 "\"", copies,
                      copies / usage->nodes);
    if (has_ranks)
        return help_for_launch(subject, usage, run);
    if (run->does.width.spelling == NULL)
        return format(subject->arena, "give the pool " I64 " workers", usage->node_cores);
    return format(subject->arena, "use \"%s" I64 "\"%s, or run several such commands side by side",
                  run->does.width.spelling, usage->node_cores / most(run->does.factor, 1),
                  run->launch != NULL && run->launch->cpus_per_task > 0
                      ? format(subject->arena, " and give the step " I64 " CPUs", usage->node_cores)
                      : "");
}

/* A bare launcher only repeats what the request states. */
static bool script_is_conclusive(const struct workload *work)
{
    const struct run *const run = work->peak.run;
    return work->computes && !(work->names_hosts && work->launch_count == 0) &&
           work->peak.amount < UNBOUNDED && run != NULL &&
           (run->launch == NULL || run->launch->names_tasks || run->source != THREADS_ASSUMED ||
            run->launch->cpus_per_task != 0 || run->launch->side_by_side);
}

static bool check_placed(const struct subject *subject, struct finding *finding)
{
    const struct fit *const fit = &subject->fit;
    const struct workload *const work = &subject->work;
    if (!fit->whole_node || fit->smallest == NULL || subject->job->script_unseen ||
        uses_gpus(subject->request) || fit->smallest->kind->gpus > 0 || needs_the_memory(subject))
        return false;
    const bool conclusive = script_is_conclusive(work);
    const struct usage usage = {fit->smallest->nodes, fit->smallest->kind->cores,
                                conclusive ? work->peak.amount : fit->demand.cpus};
    const int64_t cores = usage.nodes * usage.node_cores;
    if (fills_nodes(subject, usage.busy, cores) || (conclusive && fit->demand.tasks_vary))
        return false;
    const char *const nodes =
        usage.nodes == 1 ? "the whole node" : format(subject->arena, I64 " whole nodes", usage.nodes);
    const bool asked_for_it =
        !subject->partition->whole_node && subject->request->option[OPT_EXCLUSIVE].typed != NULL;
    const char *const giver = subject->partition->whole_node ? cluster_name(subject)
                              : asked_for_it                 ? "--exclusive"
                                                             : "Slurm";
    if (conclusive) {
        finding->message =
            format(subject->arena, "this job keeps " I64 " of " I64 " cores busy, and %s gives it %s",
                   usage.busy, cores, giver, nodes);
        finding->help = help_for_script(subject, finding, &usage);
    } else {
        if ((!fit->demand.states_tasks && !fit->demand.states_cpus) || fit->demand.vague || work->may_fill ||
            fills_nodes(subject, work->most_counted, cores))
            return false;
        finding->message =
            format(subject->arena, "this job asks for " I64 " of " I64 " cores, and %s gives it %s",
                   usage.busy, cores, giver, nodes);
        finding->help = help_for_request(subject, &usage);
        point_at(subject, finding, size_option_of(subject->request));
    }
    finding->claim = conclusive ? AT_MOST : LIKELY_AT_MOST;
    if (asked_for_it)
        finding->help = format(subject->arena, "%s; or remove --exclusive to share the node", finding->help);
    set_idle_cost(subject, finding, cores - usage.busy);
    return true;
}

/* A --mem-per-cpu that a whole node multiplies beyond its size is another mistake, and must not hide this
 * one. */
static bool check(const struct subject *subject, struct finding *finding)
{
    if (!states(subject->request, OPT_MEM_PER_CPU) || why_nothing_fits(&subject->fit) != TOO_LITTLE_MEMORY)
        return check_placed(subject, finding);
    struct request request = *subject->request;
    struct subject mended = *subject;
    request_set_number(subject->arena, &request, OPT_MEM, named_node_memory(&request, &subject->fit.demand));
    mended.request = &request;
    mended.fit = fit_request(subject->arena, subject->site, subject->partition, &request);
    return check_placed(&mended, finding);
}

const struct rule rule_node_underuse = {
    .id = "node-underuse",
    .level = LEVEL_WARNING,
    .traits = ABOUT_WHOLE_NODES | RESTS_ON_SITE,
    .yields_to = "cpus-per-task-unset nodes-unused tasks-not-launched step-exceeds-job",
    .check = check,
    .summary = "The job gets whole nodes and leaves many of their cores idle.",
    .why = "Where a job gets whole nodes, in a whole-node partition or with --exclusive, nobody else can "
           "use the cores that it leaves idle, and you are charged for all of them. The rule fires when "
           "the script, or else the task and CPU counts that you asked for, can keep less than the "
           "site's share of the cores busy (90% unless the site says otherwise). It stays silent if the "
           "job holds GPUs or names most of the node's memory.",
    .wrong = "#SBATCH --nodes=1\n"
             "#SBATCH --ntasks-per-node=40\n"
             "parallel -j 4 ./simulate ::: input/*\n",
    .right = "#SBATCH --nodes=1\n"
             "#SBATCH --ntasks-per-node=40\n"
             "parallel -j 40 ./simulate ::: input/*\n",
};

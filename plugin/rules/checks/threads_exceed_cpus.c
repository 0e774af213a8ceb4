#include "rules/rule.h"

static const char *in_cpus(const struct subject *subject, int64_t cpus)
{
    return format(subject->arena, I64 " CPU%s", cpus, plural(cpus));
}

static const char *advise(const struct subject *subject, const struct finding *finding, const struct run *run,
                          int64_t threads, int64_t wanted)
{
    const char *const bigger = format(subject->arena, "--cpus-per-task=" I64, wanted);
    const char *const count = threads == subject->fit.demand.cpus_per_task && subject->fit.demand.states_cpus
                                  ? "$SLURM_CPUS_PER_TASK"
                                  : format(subject->arena, I64, threads);
    const char *const fewer =
        run->does.width.spelling != NULL
            ? format(subject->arena, "use \"%s%s\"", run->does.width.spelling, count)
            : format(subject->arena, "give the pool " I64 " worker%s", threads, plural(threads));
    return !subject->fit.whole_node && advice_works(subject, finding, bigger)
               ? format(subject->arena, "%s, or \"%s\"%s", fewer, bigger, srun_reminder(subject))
               : fewer;
}

static bool pool_takes_machine(const struct subject *subject, const struct run *run, struct finding *finding)
{
    const struct fit *const fit = &subject->fit;
    const int64_t machine = fit->smallest != NULL ? node_cpus(fit->smallest->kind) : UNBOUNDED;
    const int64_t sharing = run->launch != NULL ? divide_up(run->launch->ranks.low, fit->nodes.high) : 1;
    if (run->source != THREADS_WHOLE_MACHINE || times(machine, sharing) <= fit->most_node_cpus ||
        (fit->smallest == NULL && fit->most_node_cpus > 16))
        return false;
    finding->message = format(
        subject->arena, "this pool starts a worker for every CPU of the machine%s, and the job has %s there",
        machine < UNBOUNDED ? format(subject->arena, " (" I64 " or more)", machine) : "",
        in_cpus(subject, fit->most_node_cpus));
    finding->help =
        run->does.width.place.source != NULL && ends_with(run->does.width.place.source->name, ".py")
            ? "size it with \"len(os.sched_getaffinity(0))\""
            : format(subject->arena, "give it " I64 " workers", most(fit->most_node_cpus / sharing, 1));
    return true;
}

static bool run_exceeds(const struct subject *subject, const struct run *run, struct finding *finding)
{
    const struct fit *const fit = &subject->fit;
    /* Without a site file a CPU may be a core with two hardware threads. */
    const int64_t slack =
        (fit->smallest == NULL ? fit->most_threads_per_core : 1) * (run->does.waits_often ? 2 : 1);
    const int64_t threads = run->threads.low;
    const int64_t ranks =
        run->launch != NULL && !run->launch->uncertain ? most(run->launch->ranks.low, 1) : 1;
    const int64_t cpus = ranks > 1 ? fit->most_cpus : fit->most_node_cpus;
    const int64_t step_cpus = run->launch != NULL ? most(run->launch->cpus_per_task, 1) : 1;
    const bool step_is_too_big =
        run->launch != NULL && times(ranks, step_cpus) > cpus &&
        (run->launch->cpus_per_task <= 0 || threads <= 2 * step_cpus); /* another rule's matter */
    const bool has_own_counts = fit->demand.states_tasks || fit->demand.states_cpus;
    if (run->does.waits_often && !has_own_counts)
        return false;
    if (run->source != THREADS_SET || threads < 2 || step_is_too_big ||
        times(ranks, threads) <= times(cpus, slack))
        return false;
    finding->message =
        ranks > 1 ? format(subject->arena, I64 " tasks with " I64 " threads each make " I64 " threads, on %s",
                           ranks, threads, times(ranks, threads), in_cpus(subject, cpus))
                  : format(subject->arena, "%s runs " I64 " threads or workers on %s", run->program, threads,
                           in_cpus(subject, cpus));
    const int64_t held = fit->whole_node ? cpus / fit->most_threads_per_core : least(cpus, fit->demand.cpus);
    finding->help = advise(subject, finding, run, most(held / ranks / most(run->does.factor, 1), 1),
                           divide_up(times(ranks, threads), fit->demand.tasks));
    return true;
}

static bool copies_exceed(const struct subject *subject, struct finding *finding)
{
    const struct load *const floor = &subject->work.floor;
    const struct run *const run = floor->run;
    const int64_t cpus = subject->fit.most_node_cpus;
    const int64_t slack = subject->fit.smallest == NULL ? subject->fit.most_threads_per_core : 1;
    /* A helper or two beside the main program mostly sleep. */
    if (run == NULL || run->does.waits_often ||
        floor->amount <= times(cpus, slack) + (number_in(run->fan) > 0 ? 0 : 2))
        return false;
    const int64_t each =
        most(number_in(run->fan) > 0 ? floor->amount / number_in(run->fan) : run->threads.low, 1);
    const char *const bigger = format(subject->arena, "--cpus-per-task=" I64,
                                      divide_up(floor->amount, subject->fit.demand.node_tasks));
    finding->place = number_in(run->fan) > 0 ? run->fan.place : run->place;
    finding->message =
        format(subject->arena, "commands side by side keep " I64 " threads or processes running on %s",
               floor->amount, in_cpus(subject, cpus));
    const char *const fewer =
        number_in(run->fan) > 0
            ? format(subject->arena, "\"%s" I64 "\"", run->fan.spelling, most(cpus / each, 1))
            : format(subject->arena, "at most " I64 " of them at a time", most(cpus / each, 1));
    finding->help = !subject->fit.whole_node && advice_works(subject, finding, bigger)
                        ? format(subject->arena, "use \"%s\", or %s", bigger, fewer)
                        : format(subject->arena, "use %s", fewer);
    return true;
}

static bool check(const struct subject *subject, struct finding *finding)
{
    const struct fit *const fit = &subject->fit;
    /* On a cluster that is not described, a job without -c may well get whole nodes. */
    if (number_of(subject->request, OPT_OVERSUBSCRIBE) + number_of(subject->request, OPT_OVERCOMMIT) > 0 ||
        fit->most_node_cpus == UNBOUNDED ||
        (fit->smallest == NULL && (!fit->demand.states_cpus || fit->placement_count > 0)))
        return false;
    finding->cost = "threads that fight over CPUs run slower than fewer would";
    const struct run *widest = NULL;
    for (size_t i = 0; i < subject->work.run_count; i++) {
        const struct run *const run = subject->work.runs[i];
        if (run->conditional || (run->launch != NULL && run->launch->overcommits) ||
            (widest != NULL && run->threads.low <= widest->threads.low))
            continue;
        if (pool_takes_machine(subject, run, finding) || run_exceeds(subject, run, finding))
            widest = run;
    }
    if (widest != NULL)
        point_at_run(finding, widest);
    return widest != NULL || copies_exceed(subject, finding);
}

const struct rule rule_threads_exceed_cpus = {
    .id = "threads-exceed-cpus",
    .level = LEVEL_WARNING,
    .traits = ABOUT_SCRIPT | RESTS_ON_SITE,
    .yields_to =
        "cpus-per-task-mismatch step-exceeds-job tasks-not-launched cpus-per-task-unset nodes-unused",
    .check = check,
    .summary = "More threads or processes run at once than the job has CPUs.",
    .why = "Threads that share a CPU take turns, and threads that wait for each other can run many times "
           "slower than fewer would. A Python pool sized by cpu_count() sees the whole machine, not the "
           "job's part of it. Commands that run one after another do not add up.",
    .wrong = "#SBATCH --cpus-per-task=4\n"
             "export OMP_NUM_THREADS=16\n"
             "./raytrace\n",
    .right = "#SBATCH --cpus-per-task=4\n"
             "export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK\n"
             "./raytrace\n",
};

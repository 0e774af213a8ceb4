#include "rules/rule.h"

static void say(const struct subject *subject, struct finding *finding, const struct launch *launch,
                int64_t wanted, const char *what, int64_t held)
{
    finding->message = format(subject->arena, "%s asks for " I64 " %s, and the job has " I64, launch->name,
                              wanted, what, held);
}

/* The request that would hold the step, or else the step that the request holds. */
static const char *advise(const struct subject *subject, const struct finding *finding,
                          const struct launch *launch, int64_t fitting_ranks)
{
    const struct demand *const demand = &subject->fit.demand;
    const int64_t ranks = launch->ranks.low;
    const int64_t nodes = most(launch->nodes, demand->nodes.low);
    const char *const tasks = states(subject->request, OPT_NODES) ||
                                      states(subject->request, OPT_NTASKS_PER_NODE) || launch->nodes > 0
                                  ? task_options(subject, nodes, divide_up(ranks, nodes))
                                  : format(subject->arena, "--ntasks=" I64, ranks);
    const int64_t cpus = launch->cpus_per_task > 0 ? launch->cpus_per_task : most(demand->cpus / ranks, 1);
    const char *const choices[] = {
        launch->cpus_per_task > 0 || cpus < demand->cpus_per_task
            ? format(subject->arena, "%s%s--cpus-per-task=" I64, tasks, *tasks != '\0' ? " " : "", cpus)
            : NULL,
        tasks};
    const char *const bigger = best_advice(subject, finding, choices, COUNT_OF(choices));
    const char *const smaller =
        launch->nodes > subject->fit.nodes.high
            ? format(subject->arena, "%s -N " I64, launch->name, subject->fit.nodes.high)
        : launch->tasks.spelling != NULL && fitting_ranks > 0
            ? format(subject->arena, "%s" I64, launch->tasks.spelling, fitting_ranks)
        : launch->cpus_per_task > 0
            ? format(subject->arena, "%s -c " I64, launch->name, most(demand->cpus / ranks, 1))
            : format(subject->arena, "%s -n " I64, launch->name, most(fitting_ranks, 1));
    return advice_works(subject, finding, bigger)
               ? format(subject->arena, "use \"%s\" for the job, or \"%s\"", bigger, smaller)
               : format(subject->arena, "use \"%s\"", smaller);
}

static bool exceeds(const struct subject *subject, const struct launch *launch, struct finding *finding)
{
    const struct fit *const fit = &subject->fit;
    const struct demand *const demand = &fit->demand;
    const bool is_srun = launch->role == ROLE_SRUN;
    const bool inherits =
        is_srun && subject->job->release > 0 && !srun_forgets_cpus_per_task(subject->job->release);
    const int64_t each = launch->cpus_per_task > 0                ? launch->cpus_per_task
                         : inherits && launch->cpus_per_task == 0 ? demand->cpus_per_task
                                                                  : 1;
    const int64_t ranks = launch->names_tasks || launch->cpus_per_task > 0 ? launch->ranks.low : 0;
    /* A job that gives only -N is taken to mean whole nodes; and an undescribed cluster may give them anyway.
     */
    const bool counted = demand->states_tasks || demand->states_cpus || !states(subject->request, OPT_NODES);
    int64_t cpus =
        fit->smallest == NULL
            ? (demand->states_tasks ? times(fit->most_cpus, fit->most_threads_per_core) : UNBOUNDED)
            : fit->most_cpus;
    for (size_t i = 0; i < fit->placement_count && !counted; i++)
        cpus = most(cpus, times(node_cpus(fit->placements[i].kind), fit->nodes.high));
    int64_t fitting_ranks =
        least(cpus, fit->whole_node ? cpus / fit->most_threads_per_core : demand->cpus) / each;
    if (is_srun && launch->nodes > fit->nodes.high)
        say(subject, finding, launch, launch->nodes, "nodes", fit->nodes.high);
    else if (times(ranks, each) > cpus)
        say(subject, finding, launch, times(ranks, each),
            each > 1 ? format(subject->arena, "CPUs (" I64 " for each task)", each) : "CPUs",
            fit->smallest != NULL ? cpus : demand->cpus);
    else if (launch->counts_slots && demand->states_tasks && !demand->tasks_vary && ranks > demand->tasks)
        finding->message =
            format(subject->arena,
                   "%s asks for " I64 " ranks, and Open MPI starts no more than the job's " I64 " task%s",
                   launch->name, ranks, demand->tasks, plural(demand->tasks));
    else
        return false;
    if (launch->counts_slots && demand->states_tasks)
        fitting_ranks = least(fitting_ranks, demand->tasks);
    finding->place.line = launch->line;
    finding->cost = is_srun || launch->counts_slots ? "the step fails as soon as the job starts"
                                                    : "the ranks fail to start, or fight over the CPUs";
    finding->help = advise(subject, finding, launch, fitting_ranks);
    return true;
}

static bool check(const struct subject *subject, struct finding *finding)
{
    if (subject->fit.demand.vague || why_nothing_fits(&subject->fit) != FITS)
        return false;
    for (size_t i = 0; i < subject->work.launch_count; i++) {
        const struct launch *const launch = subject->work.launches[i];
        if (launch->role != ROLE_LAUNCHER && !launch->uncertain && !launch->overcommits &&
            exceeds(subject, launch, finding))
            return true;
    }
    return false;
}

const struct rule rule_step_exceeds_job = {
    .id = "step-exceeds-job",
    .level = LEVEL_WARNING,
    .traits = ABOUT_SCRIPT | RESTS_ON_SITE,
    .check = check,
    .summary = "An srun or mpirun line asks for more than the job has.",
    .why = "A step cannot be larger than its job. srun fails at once, after the job has waited its turn "
           "in the queue. Open MPI's mpirun refuses to start more ranks than the job has tasks, however "
           "many CPUs they have.",
    .wrong = "#SBATCH --ntasks=16\n"
             "srun -n 32 ./dynamo\n",
    .right = "#SBATCH --ntasks=32\n"
             "srun ./dynamo\n",
};

#include "rules/rule.h"

static bool check(const struct subject *subject, struct finding *finding)
{
    const struct workload *const work = &subject->work;
    const struct fit *const fit = &subject->fit;
    const int64_t nodes = fit->whole_node ? fit->nodes.low : fit->demand.nodes.low;
    if (nodes < 2 || !work->computes || work->may_spread ||
        (work->names_hosts && work->completeness != ALL_READ) || work->run_count == 0)
        return false;
    const int64_t node_cores = fit->whole_node && fit->smallest != NULL ? fit->smallest->kind->cores
                                                                        : most(fit->demand.cpus / nodes, 1);
    const int64_t per_node = divide_up(fit->demand.tasks, nodes);
    const char *const one_node = task_options(subject, 1, per_node);
    const char *const choices[] = {one_node, task_options(subject, 1, fit->demand.tasks),
                                   task_options(subject, 1, 1)};
    finding->place = (work->peak.run != NULL ? work->peak.run : work->runs[0])->place;
    finding->claim = AT_MOST;
    finding->message =
        format(subject->arena, "this job holds " I64 " nodes, but everything in it runs on the first", nodes);
    finding->help =
        format(subject->arena, "use \"%s\"; for several nodes, split the work into an array of jobs",
               best_advice(subject, finding, choices, COUNT_OF(choices)));
    set_idle_cost(subject, finding, (nodes - 1) * node_cores);
    return true;
}

const struct rule rule_nodes_unused = {
    .id = "nodes-unused",
    .level = LEVEL_WARNING,
    .traits = ABOUT_SCRIPT,
    .yields_to = "cpus-per-task-unset",
    .check = check,
    .summary = "The job holds several nodes and nothing in it can reach the others.",
    .why = "Slurm runs the script on the first node only. Threads, \"&\", GNU parallel and Python's "
           "multiprocessing all stay there; it takes a launcher such as srun or mpirun to start anything "
           "on the other nodes. The rule stays silent if there is a launcher, ssh, a node list, or a "
           "program that might start its own ranks.",
    .wrong = "#SBATCH --nodes=2\n"
             "#SBATCH --cpus-per-task=16\n"
             "bowtie2 --threads 16 -x index -U reads.fq\n",
    .right = "#SBATCH --nodes=1\n"
             "#SBATCH --cpus-per-task=16\n"
             "bowtie2 --threads 16 -x index -U reads.fq\n",
};

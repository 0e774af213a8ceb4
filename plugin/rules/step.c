#include "rules/step.h"

/* Without --exact a step gets all of the job's CPUs on its nodes, and task/affinity narrows a task to
 * its count only when it is told to bind to cores or threads, by --cpu-bind or by the site. */
bool judge_step(struct arena *arena, const struct step *step, const struct policy *policy,
                struct finding *finding)
{
    const int64_t promised = step->promised_cpus;
    const bool splits_job = times(step->tasks, promised) > step->job_cpus;
    if (!srun_forgets_cpus_per_task(step->release) || promised < 2 || splits_job)
        return false;
    const bool certain = step->exact || step->binds;
    if (!certain &&
        (step->tasks <= step->nodes || step->never_binds || (policy != NULL && !policy->binds_tasks)))
        return false;
    finding->message = format(
        arena,
        "srun on Slurm %d.%02d does not inherit --cpus-per-task: it counts 1 CPU for each task, while SLURM_CPUS_PER_TASK says " I64,
        step->release / 10000, step->release / 100 % 100, promised);
    finding->cost =
        format(arena, "%s, each task is confined to one core and the rest of its " I64 " CPUs sit idle",
               step->exact   ? "with --exact"
               : step->binds ? "with this --cpu-bind"
                             : "where Slurm binds tasks to cores",
               promised);
    finding->help =
        "use \"srun -c $SLURM_CPUS_PER_TASK\", or \"export SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK\" before it";
    return true;
}

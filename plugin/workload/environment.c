/* The variables that Slurm will give the script. Any other comes from the user's shell, and is unknown. */
#include "workload/shell.h"

#include <inttypes.h>

static const char *count_text(struct shell *shell, int64_t count)
{
    return count > 0 ? format(&shell->scratch, "%" PRId64, count) : UNKNOWN;
}

const char *cpus_on_node(struct shell *shell)
{
    const struct fit *const fit = shell->job->fit;
    const bool placed =
        fit->whole_node || fit->nodes.high == 1 || states(shell->job->request, OPT_NTASKS_PER_NODE);
    const bool known =
        placed && fit->smallest != NULL && !fit->demand.vague && fit->smallest->cpus == fit->most_node_cpus;
    return count_text(shell, known ? fit->most_node_cpus : 0);
}

static const char *cpus_per_task(struct shell *shell)
{
    const struct surroundings *const job = shell->job;
    const struct placement *const placement = job->fit->smallest;
    const bool raised_for_memory =
        placement != NULL && !job->fit->whole_node && placement->cpus > placement->asked_cpus;
    if (raised_for_memory || states(job->request, OPT_CPUS_PER_GPU))
        return UNKNOWN;
    if (job->fit->demand.states_cpus)
        return count_text(shell, job->fit->demand.cpus_per_task);
    /* Slurm resets a value that an enclosing job left behind. */
    return job->inherited != NULL && job->inherited->cpus_per_task > 0 ? FROM_FALLBACK "1" : FROM_UNSET;
}

static const char *slurm_variable(struct shell *shell, const char *name)
{
    const struct fit *const fit = shell->job->fit;
    const struct demand *const demand = &fit->demand;
    const int64_t tasks = demand->states_tasks && !demand->tasks_vary ? demand->tasks : 0;
    shell->work->reads_task_count |= strstr(name, "TASKS") != NULL || same(name, "NPROCS");
    if (same(name, "CPUS_PER_TASK"))
        return cpus_per_task(shell);
    if (listed("NTASKS NPROCS", name) || (same(name, "TASKS_PER_NODE") && fit->nodes.high == 1))
        return count_text(shell, tasks);
    if (listed("NNODES JOB_NUM_NODES", name))
        return count_text(shell, fit->nodes.low == fit->nodes.high ? fit->nodes.low : 0);
    if (same(name, "NTASKS_PER_NODE"))
        return count_text(shell, number_of(shell->job->request, OPT_NTASKS_PER_NODE));
    if (same(name, "CPUS_ON_NODE") || (same(name, "JOB_CPUS_PER_NODE") && fit->nodes.high == 1))
        return cpus_on_node(shell);
    return same(name, "SUBMIT_DIR") ? or_else(shell->job->submit_folder, UNKNOWN) : UNKNOWN;
}

struct value job_variable(struct shell *shell, const char *name)
{
    if (starts_with(name, "SLURM_"))
        return (struct value){slurm_variable(shell, name + strlen("SLURM_")), .exported = true};
    if (same(name, "PWD"))
        return (struct value){or_else(shell->job->folder, UNKNOWN), .exported = true};
    if (same(name, "HOME"))
        return (struct value){or_else(shell->job->home, UNKNOWN), .exported = true};
    return (struct value){.text = UNKNOWN};
}

/* Whether an srun that names no -c loses CPUs, on the releases where it does not inherit the job's. */
#pragma once
#include "rules/rule.h"

struct step {
    int32_t release;
    int64_t promised_cpus; /* SLURM_CPUS_PER_TASK */
    int64_t job_cpus;
    int64_t tasks, nodes;
    bool exact, binds, never_binds;
};

/* With a NULL policy, true means only that some site's policy could make it so. */
bool judge_step(struct arena *arena, const struct step *step, const struct policy *policy,
                struct finding *finding);

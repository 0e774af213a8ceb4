#include "rules/rule.h"

static bool check(const struct subject *subject, struct finding *finding)
{
    const int64_t tasks = number_of(subject->request, OPT_ARRAY);
    const int64_t limit = subject->policy->max_array_tasks;
    if (limit == 0 || tasks <= limit)
        return false;
    const char *at = value_of(subject->request, OPT_ARRAY);
    const char *const throttle = or_else(strchr(at, '%'), "");
    int64_t first = 1;
    (void)read_digits(&at, &first);
    point_at(subject, finding, OPT_ARRAY);
    finding->message = format(subject->arena, "this array has " I64 " tasks, and %s lets one user queue " I64,
                              tasks, cluster_name(subject), limit);
    finding->cost = "Slurm is likely to refuse the whole array";
    finding->help = format(subject->arena,
                           "use \"--array=" I64 "-" I64
                           "%s\" and submit the rest later, or let each task handle " I64 " inputs",
                           first, first + limit - 1, throttle, divide_up(tasks, limit));
    return true;
}

const struct rule rule_array_too_large = {
    .id = "array-too-large",
    .level = LEVEL_WARNING,
    .traits = RESTS_ON_SITE | LIFTABLE | AT_SUBMISSION,
    .check = check,
    .summary = "The array has more tasks than one user may queue.",
    .why = "Each array task counts as a job, and a throttle such as %50 does not change that. Let each "
           "task work through several inputs, or submit the array in parts.",
    .wrong = "#SBATCH --array=1-5000\n"
             "./dock $SLURM_ARRAY_TASK_ID\n",
    .right = "#SBATCH --array=1-1000\n"
             "./dock $SLURM_ARRAY_TASK_ID\n",
};

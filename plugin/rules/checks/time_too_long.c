#include "rules/rule.h"

static bool check(const struct subject *subject, struct finding *finding)
{
    const int64_t minutes = number_of(subject->request, OPT_TIME);
    const int64_t maximum = subject->policy->max_time;
    const int64_t shortest = number_of(subject->request, OPT_TIME_MIN);

    if (subject->partition == NULL || maximum == 0 || minutes <= maximum ||
        (shortest > 0 && shortest <= maximum))
        return false;
    const char *const other = better_partition(subject, finding);
    point_at(subject, finding, OPT_TIME);
    finding->message =
        format(subject->arena, "this job asks for %s, and %s allows %s",
               minutes == NO_TIME_LIMIT ? "unlimited time" : minutes_in_words(subject->arena, minutes),
               partition_name(subject), minutes_in_words(subject->arena, maximum));
    finding->cost = "the job will be refused, or will wait for ever";
    finding->help =
        format(subject->arena, "use \"--time=%s\"%s", clock_time(subject->arena, maximum * 60),
               other != NULL ? format(subject->arena, ", or \"--partition=%s\", which allows it", other)
                             : ", and continue from a checkpoint in a second job");
    return true;
}

const struct rule rule_time_too_long = {
    .id = "time-too-long",
    .level = LEVEL_WARNING,
    .traits = RESTS_ON_SITE | LIFTABLE | AT_SUBMISSION,
    .check = check,
    .summary = "The time limit is above the partition's maximum.",
    .why = "Unless the site has set EnforcePartLimits, Slurm accepts such a job and leaves it pending "
           "for ever. Longer work has to save its state and continue in a second job.",
    .wrong = "#SBATCH --ntasks-per-node=40\n"
             "#SBATCH --time=48:00:00\n"
             "mpirun ./dynamo\n",
    .right = "#SBATCH --ntasks-per-node=40\n"
             "#SBATCH --time=24:00:00\n"
             "mpirun ./dynamo\n",
};

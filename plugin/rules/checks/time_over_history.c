#include "rules/rule.h"
#include "usage/efficiency.h"

static bool check(const struct subject *subject, struct finding *finding)
{
    const struct past_summary past = history_summary(subject->arena, subject->job->history);
    const int64_t limit = number_of(subject->request, OPT_TIME);
    const int64_t enough = minutes_with_headroom(past.largest.seconds, subject->policy->min_time);
    /* With fewer cores than before, it may well take longer. */
    if (past.runs < 2 || limit == NO_TIME_LIMIT || 4 * past.largest.seconds >= 60 * limit ||
        limit - enough < 60 || (!subject->fit.whole_node && asked_cores(subject) < past.largest.cores))
        return false;
    point_at(subject, finding, OPT_TIME);
    finding->message = format(subject->arena, "this job took at most %s in %s, and asks for %s",
                              clock_time(subject->arena, past.largest.seconds), past.jobs,
                              minutes_in_words(subject->arena, limit));
    finding->cost = "a longer wait in the queue";
    finding->help = format(subject->arena, "use \"--time=%s\", unless its input has grown",
                           clock_time(subject->arena, enough * 60));
    return true;
}

const struct rule rule_time_over_history = {
    .id = "time-over-history",
    .level = LEVEL_NOTE,
    .traits = AT_SUBMISSION,
    .check = check,
    .summary = "Earlier runs of this job took a small part of its time limit.",
    .why = "The scheduler fits short jobs into gaps, so a limit near the real run time starts sooner. "
           "The rule fires when at least two completed runs of the same job took under a quarter of the "
           "limit, and at least an hour can be cut.",
    .wrong = "#SBATCH --time=24:00:00\n"
             "./solver  # took 40 minutes twice\n",
    .right = "#SBATCH --time=01:00:00\n"
             "./solver\n",
};

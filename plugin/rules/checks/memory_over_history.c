#include "rules/rule.h"
#include "usage/efficiency.h"

static bool check(const struct subject *subject, struct finding *finding)
{
    const struct past_summary past = history_summary(subject->arena, subject->job->history);
    const int64_t asked = named_node_memory(subject->request, &subject->fit.demand);
    const int64_t peak = past.largest.megabytes;
    if (past.runs < 2 || peak <= 0 || subject->fit.whole_node || subject->fit.demand.nodes.low > 1 ||
        asked_cores(subject) > past.largest.cores || 2 * peak >= asked || asked - peak < 4 * GIGABYTE)
        return false;
    point_at(subject, finding, memory_option(subject->request));
    finding->message =
        format(subject->arena, "this job peaked at %s in %s, and asks for %s",
               size_in_words(subject->arena, peak), past.jobs, size_in_words(subject->arena, asked));
    finding->cost =
        format(subject->arena, "%s reserved and not used", size_in_words(subject->arena, asked - peak));
    finding->help = format(subject->arena, "use \"%s\", unless its input has grown",
                           scaled_memory(subject, asked, memory_with_headroom(peak)));
    return true;
}

const struct rule rule_memory_over_history = {
    .id = "memory-over-history",
    .level = LEVEL_NOTE,
    .traits = AT_SUBMISSION,
    .check = check,
    .summary = "Earlier runs of this job needed far less memory.",
    .why = "Memory that is reserved and not used makes the job wait longer and keeps others waiting. The "
           "rule fires when at least two completed runs of the same script, with the same arguments and "
           "folder, peaked under half of the request with at least 4G to spare. It is only a note, as "
           "the input may have grown.",
    .wrong = "#SBATCH --mem=60G\n"
             "./assemble  # peaked at 9G twice\n",
    .right = "#SBATCH --mem=12G\n"
             "./assemble\n",
};

#include "rules/rule.h"

static bool check(const struct subject *subject, struct finding *finding)
{
    if (subject->is_trial && !subject->job->skips_advice)
        return false; /* no change of options can raise it */
    const struct ignored_directives ignored = find_ignored_directives(subject->arena, subject->job);
    if (ignored.count == 0)
        return false;
    const struct ignored_directive *const first = &ignored.items[0];
    const bool late = first->line > ignored.first_command;
    struct text others = {.arena = subject->arena};
    for (size_t i = 1; i < ignored.count; i++)
        text_item(&others, ", ", format(subject->arena, "%u", ignored.items[i].line));
    finding->place.line = first->line;
    finding->message = format(
        subject->arena, "sbatch will skip this line, as %s%s",
        first->spelling != NULL ? format(subject->arena, "it says #%s and not #SBATCH", first->spelling)
        : late ? format(subject->arena, "it comes after the first command (line %u)", ignored.first_command)
               : "it is indented",
        others.length > 0 ? format(subject->arena, "; it will also skip line%s %s",
                                   ignored.count > 2 ? "s" : "", others.bytes)
                          : "");
    const char *const culprit =
        late ? or_else(job_line(subject->arena, subject->job, ignored.first_command), "") : "";
    finding->cost = format(subject->arena, "the job runs without %.400s", first->options);
    finding->help = format(subject->arena, "write \"#SBATCH %.400s\" %s", first->options,
                           late ? format(subject->arena, "above line %u", ignored.first_command)
                                : "from the first column");
    if (strstr(culprit, "SBATCH") != NULL || strstr(culprit, "#!") != NULL || (unsigned char)*culprit >= 0x80)
        finding->help = format(
            subject->arena, "start line %u with #, or delete it: as it stands, sbatch takes it for a command",
            ignored.first_command);
    return true;
}

const struct rule rule_directive_ignored = {
    .id = "directive-ignored",
    .level = LEVEL_WARNING,
    .traits = CHANGES_REQUEST | ONCE_PER_SCRIPT,
    .check = check,
    .summary = "A line that was meant as a directive will be skipped.",
    .why = "sbatch reads only lines that start with exactly #SBATCH in the first column, and only up to "
           "the first command. It skips the others without a word, and the job gets the defaults. To "
           "switch a directive off on purpose, write ##SBATCH.",
    .wrong = "#SBATCH --time=03:00:00\n"
             "set -e\n"
             "#SBATCH --mem=12G\n"
             "./register\n",
    .right = "#SBATCH --time=03:00:00\n"
             "#SBATCH --mem=12G\n"
             "set -e\n"
             "./register\n",
};

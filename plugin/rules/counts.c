#include "rules/counts.h"

void fix_count(struct fix *fix, struct count count, int64_t number)
{
    const bool is_new = count.place.start == count.place.end;
    fix_replace(fix, count.place,
                format(fix->arena, "%s" I64 "%s", is_new ? or_else(count.spelling, "") : "", number,
                       or_else(count.suffix, "")));
}

/* A count that follows a variable of the job changes with the job. */
static void fix_own_count(struct fix *fix, struct count count, int64_t number)
{
    const bool is_literal = has_span(count.place) && count.place.source != NULL &&
                            is_digit(count.place.source->text[count.place.start]);
    if (is_literal && number_in(count) != number)
        fix_count(fix, count, number);
}

void fix_one_task_a_node(const struct subject *subject, struct fix *fix, const struct launch *launch,
                         int64_t nodes, int64_t cpus)
{
    fix_options(fix, "%s --cpus-per-task=" I64 "%s", task_options(subject, nodes, 1), cpus,
                same_memory(subject, nodes * cpus));
    fix_own_count(fix, launch->tasks, nodes);
    fix_own_count(fix, launch->per_node, 1);
    fix_own_count(fix, launch->cpus, cpus);
}

struct place place_of_count(struct count count, const struct run *run)
{
    return count.place.line > 0 && count.basis != BY_DEFAULT ? count.place : run->place;
}

/* Adds up what runs at the same time. */
#include "workload/shell.h"

static struct load load_beside(struct load one, struct load other)
{
    return (struct load){plus(one.cores, other.cores), plus(one.commands, other.commands),
                         other.cores > one.cores ? other.run : one.run};
}

/* A thread variable is meant for the main program, not for a monitor or a server beside it. */
static struct load certain_beside(struct load one, struct load other)
{
    const bool differ = one.run != NULL && other.run != NULL && !same(one.run->program, other.run->program);
    if (differ && (one.run->by_variable || other.run->by_variable))
        return other.cores > one.cores ? other : one;
    return load_beside(one, other);
}

struct activity activity_beside(struct activity one, struct activity other)
{
    return (struct activity){load_beside(one.high, other.high), certain_beside(one.low, other.low),
                             plus(one.guesses, other.guesses)};
}

struct activity activity_either(struct activity one, struct activity other)
{
    return (struct activity){other.high.cores > one.high.cores ? other.high : one.high,
                             other.low.cores < one.low.cores ? other.low : one.low,
                             most(one.guesses, other.guesses)};
}

struct activity activity_times(struct activity activity, struct range copies)
{
    activity.high.cores = times(activity.high.cores, copies.high);
    activity.low.cores = times(activity.low.cores, copies.low);
    activity.guesses = times(activity.guesses, copies.high);
    return activity;
}

void timeline_add(struct shell *shell, struct activity activity)
{
    struct activity *const peak = &shell->timeline.peak;
    const struct activity now = activity_beside(shell->timeline.background, activity);
    if (now.high.cores < UNBOUNDED)
        shell->work->most_counted = most(shell->work->most_counted, now.high.cores);
    /* On a tie, the job's work makes a better example than its build. */
    if (now.high.cores > peak->high.cores ||
        (now.high.cores == peak->high.cores && peak->high.run != NULL && peak->high.run->builds))
        peak->high = now.high;
    if (now.low.cores > peak->low.cores)
        peak->low = now.low;
    peak->guesses = most(peak->guesses, now.guesses);
}

void timeline_add_background(struct shell *shell, struct activity activity)
{
    activity.high.commands = activity.high.cores > 0 ? most(activity.high.commands, 1) : 0;
    activity.low.commands = activity.low.cores > 0 ? most(activity.low.commands, 1) : 0;
    timeline_add(shell, activity);
    shell->timeline.background = activity_beside(shell->timeline.background, activity);
}

void timeline_wait(struct shell *shell, bool for_all)
{
    struct activity *const background = &shell->timeline.background;
    shell->pauses++;
    background->low = (struct load){0};
    if (!for_all)
        return;
    /* One program sent to the background is no fan-out, and says nothing about its threads. */
    if (background->high.commands == 1 && background->guesses > 0 && !shell->context.side_by_side &&
        background->high.run != NULL && background->high.run->fan.spelling == NULL) {
        shell->timeline.peak.high.cores = UNBOUNDED;
        shell->work->may_spread = true;
    }
    *background = (struct activity){0};
}

struct timeline timeline_enter(struct shell *shell)
{
    const struct timeline outer = shell->timeline;
    shell->timeline = (struct timeline){0};
    return outer;
}

struct activity timeline_leave(struct shell *shell, struct timeline outer)
{
    const struct activity peak = shell->timeline.peak;
    shell->timeline = outer;
    return peak;
}

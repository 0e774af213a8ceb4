/* Loops. A short known list is followed turn by turn; any other body is followed once, with whatever it
 * changes made unknown, and what it leaves in the background is multiplied. */
#include "workload/shell.h"

enum {
    MOST_TURNS_FOLLOWED = 16,
    STEPS_FOR_FOLLOWING = 20000,
    MOST_REHEARSALS = 4,
    MOST_TURNS_COUNTED = 1024
};

/* Returns false if the loop ends here. */
static bool run_turn(struct shell *shell, const struct node *loop)
{
    if (loop->kind == NODE_WHILE)
        (void)evaluate_list(shell, loop->other);
    (void)evaluate_list(shell, loop->body);
    const bool goes_on = shell->flow <= FLOW_CONTINUE;
    if (shell->flow <= FLOW_BREAK)
        shell->flow = FLOW_ON;
    return goes_on;
}

static bool changes_name_in(struct changes changes, const char *header)
{
    for (size_t i = 0; header != NULL && i < changes.count; i++)
        if (strstr(header, variable_name(changes.items[i].variable)) != NULL)
            return true;
    return false;
}

/* Returns whether the body changes a variable that `header` names. */
static bool forget_what_changes(struct shell *shell, const struct node *loop, const char *header)
{
    const bool was_rehearsing = shell->rehearsing;
    bool changes_header = false;
    bool settled = false;
    for (int round = 0; round < (was_rehearsing ? 1 : MOST_REHEARSALS) && !settled; round++) {
        const struct timeline outer = timeline_enter(shell);
        const struct words arguments = shell->arguments;
        const size_t mark = branch_open(shell);
        shell->rehearsing = true;
        (void)run_turn(shell, loop);
        shell->flow = FLOW_ON;
        const struct changes changes = branch_close(shell, mark);
        (void)timeline_leave(shell, outer);
        changes_header |= changes_name_in(changes, header);
        settled = !branches_merge(shell, changes, (struct changes){0});
        if (shell->arguments.items != arguments.items) {
            shell->arguments = (struct words){0};
            settled = false;
        }
    }
    shell->rehearsing = was_rehearsing;
    return changes_header;
}

static struct load grown(struct load before, struct load after, int64_t more_turns)
{
    return (struct load){times(most(after.cores - before.cores, 0), more_turns),
                         times(most(after.commands - before.commands, 0), more_turns), after.run};
}

static void run_any_turns(struct shell *shell, const struct node *loop, struct range turns,
                          const char *header)
{
    if (forget_what_changes(shell, loop, header))
        turns = ANY_COUNT;
    if (shell->rehearsing)
        return;
    const struct activity before = shell->timeline.background;
    const uint64_t pauses = shell->pauses;
    const size_t mark = branch_open(shell);
    (void)run_turn(shell, loop);
    shell->flow = FLOW_ON; /* the body may not run at all */
    (void)branches_merge(shell, branch_close(shell, mark), (struct changes){0});

    const struct activity after = shell->timeline.background;
    const bool paused = shell->pauses != pauses;
    /* After a wait, what is running now may be all new. */
    const struct activity more = {
        grown(paused ? (struct load){0} : before.high, after.high, most(turns.high - 1, 0)),
        grown(before.low, after.low, paused ? 0 : most(turns.low - 1, 0)), after.guesses};
    if (more.high.cores == 0)
        return;
    shell->work->may_fill |= turns.high == UNBOUNDED || paused;
    timeline_add_background(shell, more);
}

static void run_for(struct shell *shell, const struct node *loop)
{
    const char *const name = expand_string(shell, loop->words[0].start, loop->words[0].length);
    const struct words items = expand_words(shell, loop->words + 1, loop->word_count - 1);
    bool countable = variable_get(shell, "IFS").line == 0;
    for (size_t i = 0; i < items.count; i++)
        countable &= !is_unknown(items.items[i]);
    if (countable && items.count <= MOST_TURNS_FOLLOWED &&
        (items.count <= 1 || shell->steps < STEPS_FOR_FOLLOWING)) {
        for (size_t i = 0; i < items.count; i++) {
            variable_assign(shell, name, items.items[i]);
            if (!run_turn(shell, loop))
                break;
        }
        return;
    }
    variable_assign(shell, name, UNKNOWN);
    run_any_turns(shell, loop, countable ? exactly((int64_t)items.count) : ANY_COUNT, NULL);
}

static void run_counting(struct shell *shell, const struct node *loop)
{
    const char *const header = expand_string(shell, loop->words[0].start, loop->words[0].length);
    const struct words parts = words_split(&shell->scratch, header, ";");
    struct range turns = ANY_COUNT;
    const size_t mark = branch_open(shell);
    if (parts.count == 3) {
        (void)evaluate_arithmetic(shell, parts.items[0]);
        const int64_t patience =
            shell->steps < STEPS_FOR_FOLLOWING && !shell->rehearsing ? MOST_TURNS_COUNTED : 1;
        enum truth goes_on = YES;
        for (int64_t turn = 0; turn < patience && goes_on == YES; turn++) {
            goes_on = truth_of_number(shell, evaluate_arithmetic(shell, parts.items[1]));
            turns = goes_on == NO ? exactly(turn) : turns;
            (void)evaluate_arithmetic(shell, parts.items[2]);
        }
    }
    const struct changes counters = branch_close(shell, mark);
    for (size_t i = 0; i < counters.count; i++)
        variable_assign(shell, variable_name(counters.items[i].variable), UNKNOWN);
    run_any_turns(shell, loop, turns, header);
}

void evaluate_loop(struct shell *shell, const struct node *loop)
{
    if (loop->kind == NODE_FOR)
        run_for(shell, loop);
    else if (loop->kind == NODE_COUNTING)
        run_counting(shell, loop);
    else
        run_any_turns(shell, loop, ANY_COUNT, NULL);
}

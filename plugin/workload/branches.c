/* if, case, && and ||. Where the choice cannot be decided, each way is followed and the results are merged.
 */
#include "workload/shell.h"

/* One way through a choice that cannot be decided. */
struct path {
    size_t mark;
    struct activity background_before, background;
    bool was_conditional;
    struct changes changes;
    enum flow flow;
};

static struct path path_begin(struct shell *shell, bool conditional)
{
    const struct path path = {.mark = branch_open(shell),
                              .background_before = shell->timeline.background,
                              .was_conditional = shell->context.conditional};
    shell->context.conditional |= conditional;
    return path;
}

static void path_end(struct shell *shell, struct path *path)
{
    path->changes = branch_close(shell, path->mark);
    path->background = shell->timeline.background;
    path->flow = shell->flow;
    shell->timeline.background = path->background_before;
    shell->context.conditional = path->was_conditional;
    shell->flow = FLOW_ON;
}

static void paths_join(struct shell *shell, const struct path *one, const struct path *other)
{
    if (one->flow == FLOW_EXIT || other->flow == FLOW_EXIT)
        one = other = one->flow == FLOW_EXIT ? other : one;
    (void)branches_merge(shell, one->changes, other->changes);
    shell->timeline.background = activity_either(one->background, other->background);
    shell->flow = one->flow == other->flow ? one->flow : FLOW_ON;
    if (one->flow != other->flow)
        timeline_wait(shell, false); /* what follows may be skipped */
}

void evaluate_if(struct shell *shell, const struct node *node)
{
    shell->compared_unknown = false;
    const enum truth truth = evaluate_list(shell, node->body);
    if (truth != MAYBE) {
        (void)evaluate_list(shell, truth == YES ? node->other->body : node->other->other);
        return;
    }
    /* "If the output is missing" nearly always holds; a choice between settings does not. */
    const bool conditional = shell->compared_unknown;
    struct path paths[2];
    for (size_t i = 0; i < 2; i++) {
        paths[i] = path_begin(shell, conditional);
        (void)evaluate_list(shell, i == 0 ? node->other->body : node->other->other);
        path_end(shell, &paths[i]);
    }
    paths_join(shell, &paths[0], &paths[1]);
}

static enum truth matches_arm(struct shell *shell, const char *subject, const struct node *arm)
{
    enum truth result = NO;
    for (size_t i = 0; i < arm->word_count && result != YES; i++) {
        const enum truth match =
            match_pattern(shell, subject, expand_string(shell, arm->words[i].start, arm->words[i].length));
        result = match != NO ? match : result;
    }
    return result;
}

void evaluate_case(struct shell *shell, const struct node *node)
{
    const char *const subject = expand_string(shell, node->words[0].start, node->words[0].length);
    struct path earlier = {.flow = FLOW_EXIT};
    bool undecided = false;
    for (const struct node *arm = node->body;; arm = arm->next) {
        const enum truth match = arm != NULL ? matches_arm(shell, subject, arm) : YES;
        if (match == NO)
            continue;
        undecided |= match == MAYBE;
        struct path path = path_begin(shell, undecided);
        (void)evaluate_list(shell, arm != NULL ? arm->body : NULL);
        path_end(shell, &path);
        if (match == YES) {
            paths_join(shell, &earlier, &path);
            return;
        }
        struct path both = path_begin(shell, false);
        paths_join(shell, &earlier, &path);
        path_end(shell, &both);
        earlier = both;
    }
}

enum truth evaluate_chain(struct shell *shell, const struct node *node)
{
    shell->compared_unknown = false;
    enum truth truth = evaluate(shell, node);
    for (node = node->next; node != NULL && shell->flow == FLOW_ON;) {
        const bool after_failure = node->after_failure;
        const enum truth stops = after_failure ? YES : NO;
        if (truth != MAYBE) {
            truth = truth == stops ? truth : evaluate(shell, node);
            node = node->next;
            continue;
        }
        /* Commands joined alike share a path, so that "cd x && N=4 && run $N" keeps its N. */
        struct path taken = path_begin(shell, after_failure || shell->compared_unknown);
        enum truth last = MAYBE;
        for (; node != NULL && node->after_failure == after_failure; node = node->next)
            if (last != stops && shell->flow == FLOW_ON)
                last = evaluate(shell, node);
        path_end(shell, &taken);
        paths_join(shell, &taken, &(struct path){.background = taken.background_before});
        truth = last == stops ? stops : MAYBE;
    }
    return truth;
}

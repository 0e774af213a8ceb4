/* Follows lists, pipelines and subshells. */
#include "workload/shell.h"

/* Runs commands in a copy of the shell, and returns how busy they were. */
static struct activity in_subshell(struct shell *shell, const struct node *node, bool whole_list)
{
    const size_t mark = branch_open(shell);
    const struct words arguments = shell->arguments;
    const struct timeline outer = timeline_enter(shell);
    (void)(whole_list ? evaluate_list(shell, node) : evaluate(shell, node));
    struct activity left_running = shell->timeline.background;
    const struct activity peak = timeline_leave(shell, outer);
    (void)branch_close(shell, mark);
    shell->arguments = arguments;
    shell->flow = FLOW_ON;
    if (left_running.high.cores == 0)
        return peak;
    left_running.high = peak.high;
    timeline_add_background(shell, left_running);
    return (struct activity){0};
}

/* Stages mostly wait for each other, so their sum is only an upper bound. */
static void evaluate_pipeline(struct shell *shell, const struct node *stage)
{
    struct activity all = {0};
    for (; stage != NULL; stage = stage->next) {
        const struct activity one = in_subshell(shell, stage, false);
        const struct load low = one.low.cores > all.low.cores ? one.low : all.low;
        all = activity_beside(all, one);
        all.low = low;
    }
    shell->output = NULL;
    timeline_add(shell, all);
}

static enum truth evaluate_bracket_test(struct shell *shell, const struct node *node)
{
    struct words words = {0};
    for (size_t i = 0; i < node->word_count; i++)
        words_add(&shell->scratch, &words, expand_string(shell, node->words[i].start, node->words[i].length));
    return evaluate_test(shell, words, true);
}

static enum truth evaluate_kind(struct shell *shell, const struct node *node)
{
    switch ((enum syntax_kind)node->kind) {
    case NODE_COMMAND:
        return evaluate_command(shell, node);
    case NODE_CHAIN:
        return evaluate_chain(shell, node->body);
    case NODE_GROUP:
        return evaluate_list(shell, node->body);
    case NODE_TEST:
        return evaluate_bracket_test(shell, node);
    case NODE_ARITHMETIC:
        return truth_of_number(shell, evaluate_arithmetic(shell, expand_string(shell, node->words[0].start,
                                                                               node->words[0].length)));
    case NODE_PIPELINE:
        evaluate_pipeline(shell, node->body);
        break;
    case NODE_SUBSHELL:
        timeline_add(shell, in_subshell(shell, node->body, true));
        break;
    case NODE_IF:
        evaluate_if(shell, node);
        break;
    case NODE_CASE:
        evaluate_case(shell, node);
        break;
    case NODE_FUNCTION:
        function_define(shell, expand_string(shell, node->words[0].start, node->words[0].length), node->body);
        break;
    case NODE_WHILE:
    case NODE_FOR:
    case NODE_COUNTING:
        evaluate_loop(shell, node);
        break;
    case NODE_BRANCHES:
    case NODE_ARM:
        break;
    }
    return MAYBE;
}

enum truth evaluate(struct shell *shell, const struct node *node)
{
    const struct arena_mark mark = arena_mark(&shell->scratch);
    descend(shell);
    if (node->line > 0)
        shell->line = shell->pinned_line > 0 ? shell->pinned_line : node->line;
    const enum truth truth = evaluate_kind(shell, node);
    shell->depth--;
    arena_release(&shell->scratch, mark);
    return node->negated ? negate(truth) : truth;
}

enum truth evaluate_list(struct shell *shell, const struct node *list)
{
    enum truth truth = YES;
    for (; list != NULL && shell->flow == FLOW_ON; list = list->next) {
        if (!list->in_background) {
            truth = evaluate(shell, list);
            continue;
        }
        const struct arena_mark mark = arena_mark(&shell->scratch);
        const bool was_side_by_side = shell->context.side_by_side;
        shell->context.side_by_side = true;
        const struct activity activity = in_subshell(shell, list, false);
        shell->context.side_by_side = was_side_by_side;
        shell->work->leaves_processes = true;
        timeline_add_background(shell, activity);
        arena_release(&shell->scratch, mark);
        truth = YES;
    }
    return truth;
}

/* Findings inside the text point at the line that runs it. */
static void run_parsed(struct shell *shell, const struct syntax *syntax, bool subshell)
{
    const uint32_t was_pinned = shell->pinned_line;
    shell->pinned_line = shell->line;
    if (syntax->status != PARSED)
        run_opaque(shell, UNKNOWN);
    else if (subshell)
        timeline_add(shell, in_subshell(shell, syntax->commands, true));
    else
        (void)evaluate_list(shell, syntax->commands);
    shell->line = shell->pinned_line;
    shell->pinned_line = was_pinned;
}

static struct syntax parse_inner(struct shell *shell, const char *text)
{
    /* A function keeps pointing into its text, so such text must outlive the command. */
    const bool may_define = strchr(text, '(') != NULL || strstr(text, "function") != NULL;
    struct arena *const arena = may_define ? &shell->heap : &shell->scratch;
    spend(shell, strlen(text) / 4);
    return parse_shell(arena, arena_string(arena, text), shell->line);
}

void evaluate_text(struct shell *shell, const char *text, bool subshell)
{
    const struct syntax syntax = parse_inner(shell, text);
    run_parsed(shell, &syntax, subshell);
}

const char *capture_output(struct shell *shell, const char *text)
{
    const struct syntax syntax = parse_inner(shell, text);
    const struct node *const only = syntax.status == PARSED ? syntax.commands : NULL;
    if (only != NULL && only->next == NULL && only->kind == NODE_COMMAND && !only->in_background) {
        const size_t mark = branch_open(shell);
        const uint32_t was_pinned = shell->pinned_line;
        const struct words arguments = shell->arguments;
        shell->pinned_line = shell->line;
        descend(shell);
        (void)evaluate_command(shell, only); /* not evaluate(), which would release the output */
        shell->depth--;
        shell->pinned_line = was_pinned;
        shell->arguments = arguments;
        shell->flow = FLOW_ON;
        (void)branch_close(shell, mark);
        return or_else(shell->output, UNKNOWN);
    }
    run_parsed(shell, &syntax, true);
    return UNKNOWN;
}

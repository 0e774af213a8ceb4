/* Follows lists, branches, pipelines and subshells. */
#include "script/shell.h"

enum { BASE_STEPS = 500000, LARGEST_STATE = 12 << 20 };

static const char too_long[] = "it is larger than 8 MiB";
static const char too_deep[] = "it nests more than 200 levels deep";
static const char too_large[] = "it has too many words and variables to hold";
static const char too_slow[] = "following it takes too many steps";

static enum truth evaluate(struct shell *shell, const struct node *node);

static _Noreturn void give_up(struct shell *shell, const char *limit)
{
    shell->work->limit = limit;
    arena_fail(shell->results);
}

void spend(struct shell *shell, size_t steps)
{
    shell->steps += (int64_t)steps;
    if (shell->steps > shell->step_limit)
        give_up(shell, too_slow);
    if (shell->heap.reserved + shell->scratch.reserved > LARGEST_STATE)
        give_up(shell, too_large);
}

void descend(struct shell *shell)
{
    spend(shell, 1);
    if (++shell->depth > DEEPEST_SCRIPT)
        give_up(shell, too_deep);
}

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

static void evaluate_if(struct shell *shell, const struct node *node)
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

static void evaluate_case(struct shell *shell, const struct node *node)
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

static enum truth evaluate_chain(struct shell *shell, const struct node *node)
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

static enum truth evaluate(struct shell *shell, const struct node *node)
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

static bool names_a_shell(struct arena *arena, const char *text)
{
    if (!starts_with(text, "#!"))
        return true;
    const struct words words = words_split(
        arena, arena_copy(arena, text + 2, (size_t)least((int64_t)strcspn(text + 2, "\n"), 256)), " \t");
    for (size_t i = 0; i < words.count; i++)
        if (!same(base_name(words.items[i]), "env") && words.items[i][0] != '-')
            return listed("bash sh dash", base_name(words.items[i]));
    return false;
}

/* Lines such as "{% if gpu %}" are for a template engine, which has yet to write the real script. */
static bool is_template(const struct node *command)
{
    for (int seen = 0; command != NULL && seen < 100; command = command->next, seen++) {
        const char *const word =
            command->kind == NODE_COMMAND && command->word_count > 0 ? command->words[0].start : "";
        if (starts_with(word, "{%") || starts_with(word, "{{") || *word == '@' || *word == '%')
            return true;
    }
    return false;
}

const struct script *script_parse(struct arena *arena, const char *text, size_t length)
{
    struct script script = {text, length, {.status = BROKEN}, names_a_shell(arena, text), NULL};
    if (script.is_shell && length > LARGEST_SCRIPT)
        script.limit = too_long;
    else if (script.is_shell && strcspn(text, MARKS) == length) /* else it is binary */
        script.syntax = parse_shell(arena, text, 1);
    if (script.syntax.status == PARSED && is_template(script.syntax.commands))
        script.syntax.status = BROKEN;
    if (script.syntax.status == TOO_DEEP || script.syntax.status == TOO_LARGE)
        script.limit = script.syntax.status == TOO_DEEP ? too_deep : too_large;
    return memcpy(arena_alloc(arena, sizeof script), &script, sizeof script);
}

struct evaluation {
    struct shell shell;
    const struct node *commands;
};

static void evaluate_script(void *context)
{
    struct evaluation *const evaluation = context;
    struct shell *const shell = &evaluation->shell;
    (void)evaluate_list(shell, evaluation->commands);
    if (shell->sourced_unknown)
        run_opaque(shell, UNKNOWN);

    timeline_wait(shell, true);
    note_unused_thread_variable(shell);
    shell->work->peak = shell->timeline.peak.high;
    shell->work->floor = shell->timeline.peak.low;
    shell->work->understood = true;
}

struct workload script_evaluate(struct arena *arena, const struct script *script,
                                const struct surroundings *job)
{
    struct workload work = {.limit = script->limit};
    if (script->syntax.status != PARSED)
        return work;
    struct evaluation evaluation = {
        .shell = {.results = arena,
                  .heap = {.parent = arena},
                  .scratch = {.parent = arena},
                  .job = job,
                  .work = &work,
                  .arguments = job->arguments,
                  .step_limit = BASE_STEPS + 2 * (int64_t)script->length},
        .commands = script->syntax.commands,
    };
    const bool finished = arena_guard(arena, evaluate_script, &evaluation);
    arena_free(&evaluation.shell.heap);
    arena_free(&evaluation.shell.scratch);
    if (!finished && work.limit == NULL)
        arena_fail(arena);
    return finished ? work : (struct workload){.limit = work.limit};
}

/* The way in: parses a script and follows it, within limits that no script can pass. */
#include "workload/shell.h"

enum { BASE_STEPS = 500000, LARGEST_STATE = 12 << 20 };

static const char too_long[] = "it is larger than 8 MiB";
static const char too_deep[] = "it nests more than 200 levels deep";
static const char too_large[] = "it has too many words and variables to hold";
static const char too_slow[] = "following it takes too many steps";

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

const struct script *script_parse(struct arena *arena, struct source source)
{
    const char *const text = source.text;
    const size_t length = source.length;
    struct script script = {source, {.status = BROKEN}, names_a_shell(arena, text), NULL};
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
                  .step_limit = BASE_STEPS + 2 * (int64_t)script->source.length},
        .commands = script->syntax.commands,
    };
    const bool finished = arena_guard(arena, evaluate_script, &evaluation);
    arena_free(&evaluation.shell.heap);
    arena_free(&evaluation.shell.scratch);
    if (!finished && work.limit == NULL)
        arena_fail(arena);
    return finished ? work : (struct workload){.limit = work.limit};
}

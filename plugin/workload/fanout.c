/* GNU parallel and xargs: copies of one command, side by side. */
#include "workload/shell.h"

static bool is_source_mark(const char *word)
{
    return starts_with(word, ":::");
}

/* How many inputs follow ":::" marks, or UNBOUNDED. */
static int64_t count_inputs(struct words words)
{
    int64_t product = words.count > 0 ? 1 : UNBOUNDED;
    int64_t in_source = 1;
    for (size_t i = 0; i < words.count; i++) {
        if (is_unknown(words.items[i]) || (is_source_mark(words.items[i]) && !same(words.items[i], ":::")))
            return UNBOUNDED;
        if (is_source_mark(words.items[i]))
            product = times(product, in_source);
        in_source = is_source_mark(words.items[i]) ? 0 : in_source + 1;
    }
    return times(product, in_source);
}

/* parallel hands its command to a shell, with an input for each {} or else at the end. */
static const char *command_text(struct shell *shell, struct words command)
{
    struct text text = {.arena = &shell->scratch};
    const char *at = words_join(&shell->scratch, command, " ");
    bool replaced = false;
    for (; *at != '\0'; at++) {
        const size_t inside = *at == '{' ? strspn(at + 1, "0123456789./#%") : 0;
        if (*at == '{' && at[inside + 1] == '}') {
            text_put(&text, "{}" UNKNOWN);
            at += inside + 1;
            replaced = true;
        } else {
            text_char(&text, *at);
        }
    }
    text_put(&text, replaced ? "" : " {}" UNKNOWN);
    return text_string(&text);
}

void run_fanout(struct shell *shell, const struct program *program, struct words words)
{
    const bool is_parallel = program->role == ROLE_PARALLEL;
    size_t first = 1;
    bool remote = false;
    for (; first < words.count && words.items[first][0] == '-'; first++) {
        const char *const word = words.items[first];
        remote |= is_parallel &&
                  (starts_with(word, "-S") || starts_with(word, "--ssh") || starts_with(word, "--slf"));
        first += listed(program->count_flags, word) || listed(program->value_flags, word) ||
                 (first + 1 < words.count && count_in(shell, words.items[first + 1]) >= 0);
    }
    first = first < words.count ? first : words.count;
    size_t end = first;
    while (end < words.count && !(is_parallel && is_source_mark(words.items[end])))
        end++;
    const struct words options = {words.items, first};
    const struct words command = {words.items + first, end - first};
    struct setting width = find_count(shell, options, program->count_flags);
    note_unset_arguments(shell, options, false);
    if (!is_parallel && (width.spelling == NULL || width.value == 1)) {
        (void)run_words(shell, command);
        return;
    }

    const int64_t inputs = count_inputs(words_from(words, end));
    const bool hides_options = command.count > 0 && same(command.items[0], UNKNOWN) && width.spelling == NULL;
    struct range copies = width.value > 0 ? exactly(least(width.value, inputs)) : (struct range){0, inputs};
    if (remote || hides_options)
        copies = ANY_COUNT;
    shell->work->names_hosts |= remote;
    shell->work->may_spread |= remote;

    const struct context outer = shell->context;
    width.value = inputs < width.value ? -1 : width.value; /* a wider -j would not help */
    width.spelling =
        format(&shell->scratch, "%s %s", base_name(words.items[0]), or_else(width.spelling, "-j "));
    shell->context.fan = width;
    shell->context.side_by_side |= copies.high > 1;
    const struct timeline timeline = timeline_enter(shell);
    if (!is_parallel)
        (void)run_words(shell, command);
    else if (command.count > 0)
        evaluate_text(shell, command_text(shell, command), true);
    else
        run_input(shell, UNKNOWN);
    const struct activity all = activity_times(timeline_leave(shell, timeline), copies);
    shell->work->may_fill |= copies.high == UNBOUNDED;
    shell->flow = FLOW_ON;
    shell->context = outer;
    timeline_add(shell, all);
}

/* Counts that come from the environment: thread variables, and a SLURM_CPUS_PER_TASK that is not set. */
#include "workload/compute.h"

enum { MOST_UNSET_USES = 32 };

void note_unset_use(struct shell *shell, struct unset_use use)
{
    struct workload *const work = shell->work;
    if (work->unset_use_count == MOST_UNSET_USES || shell->context.conditional ||
        (shell->context.launch != NULL && !shell->context.launch_is_kept))
        return;
    use.launch = shell->context.launch;
    use.shares_cpus |= shell->context.side_by_side;
    work->unset_uses = arena_extend(shell->results, work->unset_uses, work->unset_use_count, sizeof use);
    work->unset_uses[work->unset_use_count++] = use;
}

void note_unset_arguments(struct shell *shell, struct words words, bool shares_cpus)
{
    for (size_t i = 1; i < words.count; i++) {
        const char *const word = words.items[i];
        const char *const mark = strpbrk(word, FROM_UNSET FROM_FALLBACK);
        /* Inside a file name it is only a label. */
        if (mark == NULL || (mark > word && mark[-1] != '=' && (mark - word > 4 || !is_one_of(*word, "-+"))))
            continue;
        const char *const rest = without_marks(shell, mark);
        const struct unset_use use = {
            .place = {.line = shell->line}, .breaks_command = true, .shares_cpus = shares_cpus};
        if (*mark == FROM_UNSET[0] && rest[strspn(rest, "-0123456789" UNKNOWN)] == '\0')
            note_unset_use(shell, use);
        else if (whole_number(rest) > 0 && (mark > word || words.items[i - 1][0] == '-'))
            note_unset_use(shell, (struct unset_use){.place = use.place,
                                                     .fallback = whole_number(rest),
                                                     .shares_cpus = shares_cpus});
    }
}

static void note_unset_variable(struct shell *shell, struct value value, bool shares_cpus)
{
    const int64_t fallback = value.text[0] == FROM_FALLBACK[0] ? count_in(shell, value.text) : 0;
    if (value.text[0] == FROM_UNSET[0] || fallback > 0)
        note_unset_use(shell, (struct unset_use){.place = {.line = value.line},
                                                 .fallback = fallback,
                                                 .shares_cpus = shares_cpus});
}

/* The largest count among the thread variables; *low is the smallest. */
struct setting read_thread_variables(struct shell *shell, const char *program, int64_t *low, bool shares_cpus)
{
    struct setting widest = {0};
    if (!shell->sets_threads || shell->context.clean_environment || shell->context.captured)
        return widest;
    const struct words names = words_split(&shell->scratch, thread_variables, " ");
    for (size_t i = 0; i < names.count; i++) {
        const struct value value = variable_get(shell, names.items[i]);
        if (value.line == 0 || !value.exported || value.text == NULL ||
            (starts_with(names.items[i], "JULIA") && strstr(program, "julia") == NULL))
            continue;
        note_unset_variable(shell, value, shares_cpus);
        const int64_t count = count_in(shell, value.text) > 0 ? count_in(shell, value.text) : -1;
        *low = widest.spelling == NULL ? most(count, 0) : least(*low, most(count, 0));
        if (widest.spelling == NULL || (widest.value > 0 && (count < 0 || count > widest.value)))
            widest =
                (struct setting){format(&shell->scratch, "%s=", names.items[i]), count, {.line = value.line}};
    }
    return widest;
}

void note_unused_thread_variable(struct shell *shell)
{
    int64_t low = 0;
    if (!shell->work->computes)
        (void)read_thread_variables(shell, "julia", &low, shell->work->launch_count > 0);
    if (!shell->work->computes && shell->work->launch_count > 0 && shell->work->unset_use_count > 0)
        shell->work->unset_uses[0].launch = shell->work->launches[0];
}

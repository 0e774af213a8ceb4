/* A simple command: assignments, then a function, a wrapper, or a program in one of its roles. */
#include "workload/shell.h"

static bool word_starts(struct word word, const char *prefix)
{
    return word.length >= strlen(prefix) && starts_with(word.start, prefix);
}

bool assign_for_command(struct shell *shell, const char *text, struct changes *saved)
{
    const size_t length = assigned_name_length(text, strlen(text));
    if (length == 0)
        return false;
    const char *const name = arena_copy(&shell->scratch, text, length);
    variable_save(shell, saved, name);
    variable_set(shell, name,
                 (struct value){text[length] == '=' ? text + length + 1 : UNKNOWN, shell->line, true,
                                shell->context.conditional});
    return true;
}

static enum truth call_function(struct shell *shell, const struct node *body, struct words words)
{
    const struct words arguments = shell->arguments;
    struct changes *const outer_locals = shell->locals;
    struct changes locals = {0};
    const uint32_t line = shell->line;
    const uint32_t pinned_line = shell->pinned_line;
    shell->arguments = (struct words){words.items + 1, words.count - 1};
    shell->locals = &locals;
    shell->pinned_line = 0;
    (void)evaluate_list(shell, body);
    variables_restore(shell, locals);
    shell->arguments = arguments;
    shell->locals = outer_locals;
    shell->line = line;
    shell->pinned_line = pinned_line;
    shell->flow = shell->flow == FLOW_EXIT ? FLOW_EXIT : FLOW_ON;
    return MAYBE;
}

static void run_wrapper(struct shell *shell, const struct program *program, struct words words)
{
    const struct context outer = shell->context;
    const bool container = (program->traits & CONTAINER) != 0;
    struct changes saved = {0};
    size_t next = 1;
    bool describes = false;
    for (; next < words.count; next++) {
        const char *const word = words.items[next];
        if (*word != '-' && !assign_for_command(shell, word, &saved))
            break;
        describes |= same(words.items[0], "command") && listed("-v -V", word);
        shell->context.clean_environment |=
            listed(container ? "-e --cleanenv -C --containall --env --env-file" : "-i -u", word);
        next += listed(program->value_flags, word);
    }
    shell->context.in_container |= container;
    next += (program->traits & TAKES_OPERAND) != 0;
    /* After "run IMAGE" come the arguments of a hidden program, unless they name a known one. */
    const bool hides_program =
        container && ends_with(words.items[0], " run") &&
        (next >= words.count ||
         catalog_find(shell->job->catalog, words.items[next],
                      next + 1 < words.count ? words.items[next + 1] : NULL, &(bool){false}) == NULL);
    if (hides_program || (container && next >= words.count))
        run_computation(shell, NULL, words);
    else if (!describes)
        (void)run_words(shell, words_from(words, next));
    variables_restore(shell, saved);
    shell->context = outer;
}

void run_input(struct shell *shell, const char *name)
{
    const struct word *const document = shell->document;
    const char *const text =
        document != NULL ? arena_copy(&shell->scratch, document->start, document->length) : NULL;
    /* With "\$", the outer and the inner shell each expand a part. */
    if (text == NULL || strstr(text, "\\$") != NULL)
        run_opaque(shell, name);
    else
        evaluate_text(shell, text, true);
}

static void run_shell(struct shell *shell, const struct program *program, struct words words)
{
    size_t next = 1;
    bool has_command = false;
    for (; next < words.count && words.items[next][0] == '-'; next++) {
        has_command |= words.items[next][1] != '-' && strchr(words.items[next], 'c') != NULL;
        next += listed(program->value_flags, words.items[next]);
    }
    if (!has_command && next >= words.count && shell->document != NULL) {
        run_input(shell, UNKNOWN);
        return;
    }
    if (!has_command || next >= words.count) {
        run_computation(shell, program, words);
        return;
    }
    const struct words arguments = shell->arguments;
    shell->arguments = words_from(words, next + 2);
    evaluate_text(shell, words.items[next], true);
    shell->arguments = arguments;
}

/* A few housekeeping commands can be told to run others. */
static void run_housekeeping(struct shell *shell, struct words words)
{
    for (size_t i = 1; i < words.count; i++) {
        const char *const word = words.items[i];
        if (same(words.items[0], "trap"))
            shell->work->traps_signals |= listed("TERM SIGTERM 15 USR1 SIGUSR1 USR2 SIGUSR2", word);
        if (*word == '-' && listed("-exec -execdir", word)) {
            (void)run_words(shell, words_from(words, i + 1));
            return;
        }
        if (strstr(word, "pigz") != NULL || starts_with(word, "--use-compress") ||
            starts_with(word, "--parallel"))
            run_opaque(shell, words.items[0]);
    }
}

static void run_program(struct shell *shell, const struct program *program, struct words words)
{
    switch (program != NULL ? program->role : ROLE_UNKNOWN) {
    case ROLE_HOUSEKEEPING:
        run_housekeeping(shell, words);
        break;
    case ROLE_WRAPPER:
        run_wrapper(shell, program, words);
        break;
    case ROLE_SHELL:
        run_shell(shell, program, words);
        break;
    case ROLE_PARALLEL:
    case ROLE_XARGS:
        run_fanout(shell, program, words);
        break;
    case ROLE_SRUN:
    case ROLE_MPIRUN:
    case ROLE_LAUNCHER:
        run_launcher(shell, program, words);
        break;
    default:
        run_computation(shell, program, words);
    }
}

static bool only_asks(const struct program *program, struct words words)
{
    for (size_t i = 1; program != NULL && program->role == ROLE_SPREADER && i < words.count; i++)
        if (listed("--dry-run --dryrun --unlock --dag --summary --touch", words.items[i]))
            return true;
    return words.count == 2 && listed("--version -version -V --help", words.items[1]);
}

/* Scripts that also run outside Slurm tell so by "type sbatch". */
static bool looks_for_slurm(struct words words)
{
    return listed("sbatch srun squeue", words.items[words.count - 1]) &&
           listed("type which hash command", words.items[0]) &&
           words.count > 1 + (size_t)same(words.items[0], "command");
}

enum truth run_words(struct shell *shell, struct words words)
{
    shell->output = NULL;
    if (words.count == 0)
        return YES;
    if (looks_for_slurm(words)) {
        shell->output = words.items[words.count - 1];
        return YES;
    }
    const struct node *const function = function_find(shell, words.items[0]);
    bool uses_subcommand = false;
    const struct program *const program = catalog_find(
        shell->job->catalog, words.items[0], words.count > 1 ? words.items[1] : NULL, &uses_subcommand);

    enum truth truth = MAYBE;
    descend(shell);
    if (function == NULL && program != NULL && program->role == ROLE_BUILTIN) {
        truth = run_builtin(shell, words);
        shell->depth--;
        return truth;
    }
    if (function != NULL) {
        truth = call_function(shell, function, words);
    } else if (!shell->rehearsing && !only_asks(program, words)) {
        if (uses_subcommand) { /* "conda run" becomes one word */
            words.items[1] = format(&shell->scratch, "%s %s", base_name(words.items[0]), words.items[1]);
            words = words_from(words, 1);
        }
        run_program(shell, program, words);
    }
    shell->depth--;
    shell->output = NULL;
    return truth;
}

/* eval "$(conda shell.bash hook)" sets up an environment, though its text cannot be known. */
static bool evaluates_hook(const struct word *words, size_t count)
{
    return count == 2 && words[0].length == 4 && word_starts(words[0], "eval") &&
           (word_starts(words[1], "\"$(") || word_starts(words[1], "$(") || word_starts(words[1], "`")) &&
           (memmem(words[1].start, words[1].length, "hook", 4) != NULL ||
            memmem(words[1].start, words[1].length, "init", 4) != NULL ||
            memmem(words[1].start, words[1].length, "--sh", 4) != NULL);
}

enum truth evaluate_command(struct shell *shell, const struct node *command)
{
    size_t assignments = 0;
    while (assignments < command->word_count &&
           assigned_name_length(command->words[assignments].start, command->words[assignments].length) > 0)
        assignments++;
    const size_t count = command->word_count - assignments;
    const struct word *const rest = count > 0 ? command->words + assignments : NULL;
    const bool outer_mention = shell->mentioned_hosts;
    shell->mentioned_hosts = false;
    shell->output = NULL;
    enum truth truth = YES;
    bool only_prints = false;
    if (count == 0) {
        for (size_t i = 0; i < assignments; i++)
            assign_word(shell, command->words[i]);
        truth = MAYBE; /* a substitution in it may fail */
        shell->output = NULL;
    } else if (run_declaration(shell, rest, count) || evaluates_hook(rest, count)) {
        shell->output = NULL;
    } else {
        const struct words words = expand_words(shell, rest, count);
        struct changes saved = {0};
        for (size_t i = 0; i < assignments; i++)
            (void)assign_for_command(
                shell, expand_string(shell, command->words[i].start, command->words[i].length), &saved);
        only_prints = words.count > 0 && listed("echo printf", words.items[0]);
        shell->document = command->other != NULL ? command->other->words : NULL;
        const bool mentioned = shell->mentioned_hosts;
        truth = run_words(shell, words);
        shell->mentioned_hosts = mentioned;
        shell->document = NULL;
        variables_restore(shell, saved);
    }
    shell->work->names_hosts |= shell->mentioned_hosts && !only_prints;
    shell->mentioned_hosts |= outer_mention;
    return truth;
}

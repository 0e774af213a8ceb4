/* Assignments, and the commands that change the shell's state or print something that can be known. */
#include "workload/shell.h"

#include <inttypes.h>

enum { LONGEST_SEQ = 1000, MILLION = 1000000 };

/* A sourced file with one of these in its name is taken to prepare the job, not to do its work. */
static const char set_up_hints[] =
    "activate env rc profile set conda mamba module init conf vars load path lmod spack "
    "param function util common bash thisroot compiler";

size_t assigned_name_length(const char *text, size_t length)
{
    size_t name = 0;
    while (name < length && is_name_char(text[name]))
        name++;
    if (name == length || is_digit(text[0]))
        return 0;
    const char *const sign = text + name;
    return *sign == '=' || starts_with(sign, "+=") ||
                   (*sign == '[' && memmem(sign, length - name, "]=", 2) != NULL)
               ? name
               : 0;
}

static const char *array_value(struct shell *shell, const char *inside, size_t length)
{
    struct text flat = {.arena = &shell->scratch};
    text_put(&flat, "for _ in ");
    for (size_t i = 0; i < length; i++) {
        if (inside[i] == '#' || inside[i] == '[')
            return UNKNOWN; /* comments and keys are not followed */
        if (inside[i] != '\\' || inside[i + 1] != '\n')
            text_add(&flat, inside[i] == '\n' ? " " : inside + i, 1);
    }
    text_put(&flat, "; do :; done");
    spend(shell, length / 4);
    const struct syntax list = parse_shell(&shell->scratch, flat.bytes, shell->line);
    if (list.status != PARSED)
        return UNKNOWN;
    return words_join(&shell->scratch,
                      expand_words(shell, list.commands->words + 1, list.commands->word_count - 1),
                      NEXT_ELEMENT);
}

static void note_overwrite(struct shell *shell, const char *name, const char *value)
{
    const struct context *const context = &shell->context;
    if (same(name, "SLURM_CPUS_PER_TASK") && !shell->rehearsing && !context->conditional &&
        !context->side_by_side && context->launch == NULL)
        shell->work->overwrite =
            (struct setting){"SLURM_CPUS_PER_TASK=", count_in(shell, value), {.line = shell->line}};
}

void assign_word(struct shell *shell, struct word word)
{
    const size_t length = assigned_name_length(word.start, word.length);
    const char *const name = arena_copy(&shell->scratch, word.start, length);
    const bool appends = word.start[length] == '+';
    const char *const start = word.start + length + 1 + appends;
    const size_t size = word.length - length - 1 - appends;
    const bool is_array = size >= 2 && *start == '(' && start[size - 1] == ')';
    const char *value =
        is_array ? array_value(shell, start + 1, size - 2) : expand_string(shell, start, size);
    if (word.start[length] == '[') {
        value = UNKNOWN;
    } else if (appends) {
        const char *const before = or_else(variable_get(shell, name).text, "");
        spend(shell, strlen(before) / 16);
        value =
            format(&shell->scratch, "%s%s%s", before, is_array && *before != '\0' ? NEXT_ELEMENT : "", value);
    }
    variable_assign(shell, name, value);
    note_overwrite(shell, name, value);
}

static void declare_word(struct shell *shell, struct word word, const char *options, bool local)
{
    size_t length = assigned_name_length(word.start, word.length);
    const char *const text = length > 0 ? word.start : expand_string(shell, word.start, word.length);
    const bool expanded = length == 0;
    length = expanded ? strcspn(text, "=") : length;
    const char *const name = arena_copy(&shell->scratch, text, length);
    if (local && shell->locals != NULL)
        variable_save(shell, shell->locals, name);
    if (!expanded)
        assign_word(shell, word);
    else if (text[length] == '=' || local)
        variable_assign(shell, name, text[length] == '=' ? text + length + 1 : UNKNOWN);
    struct value value = variable_get(shell, name);
    if (strpbrk(options, "An") != NULL)
        value.text = UNKNOWN;
    else if (strchr(options, 'i') != NULL && value.text != NULL)
        value.text = evaluate_arithmetic(shell, value.text);
    value.exported |= strchr(options, 'x') != NULL;
    /* A launcher in the environment is there for a program to use. */
    if (value.exported &&
        (strstr(name, "COARRAY") != NULL || strstr(or_else(value.text, ""), "srun") != NULL ||
         strstr(or_else(value.text, ""), "mpirun") != NULL))
        shell->work->names_hosts = shell->work->may_fill = true;
    variable_set(shell, name, value);
}

bool run_declaration(struct shell *shell, const struct word *words, size_t count)
{
    if (!is_one_of(words[0].start[0], "edtlr") ||
        !listed_span("export declare typeset local readonly", words[0].start, words[0].length))
        return false;
    struct text options = {.arena = &shell->scratch};
    text_put(&options, words[0].start[0] == 'e' ? "x" : "");
    for (size_t i = 1; i < count && strchr(text_string(&options), 'f') == NULL; i++) {
        if (words[i].start[0] == '-')
            text_add(&options, words[i].start,
                     options.length < 32 && words[i].length < 32 ? words[i].length : 0);
        else
            declare_word(shell, words[i], text_string(&options), is_one_of(words[0].start[0], "dtl"));
    }
    return true;
}

static void set_each(struct shell *shell, struct words names, const char *value)
{
    for (size_t i = 0; i < names.count; i++) {
        if (is_name_char(names.items[i][0]))
            variable_set(shell, names.items[i],
                         (struct value){value, shell->line,
                                        value != NULL && variable_get(shell, names.items[i]).exported,
                                        false});
        /* "unset ${!SLURM_@}" clears what an enclosing job left. */
        for (enum option_id id = OPT_MEM;
             value == NULL && is_unknown(names.items[i]) && id <= OPT_MEM_PER_GPU; id++)
            variable_assign(shell, memory_variable(id), UNKNOWN);
    }
}

static void change_folder(struct shell *shell, struct words arguments)
{
    const char *const target = arguments.count == 1 ? arguments.items[0] : UNKNOWN;
    const char *const here = or_else(variable_get(shell, "PWD").text, UNKNOWN);
    variable_assign(shell, "PWD",
                    *target == '/'   ? target
                    : *target == '-' ? UNKNOWN
                                     : format(&shell->scratch, "%s/%s", here, target));
}

static void source_file(struct shell *shell, struct words arguments)
{
    const struct words hints = words_split(&shell->scratch, set_up_hints, " ");
    const char *const path = arguments.count > 0 ? arguments.items[0] : "env";
    for (size_t i = 0; i < hints.count; i++)
        if (strcasestr(base_name(path), hints.items[i]) != NULL)
            return;
    if (!starts_with(path, "/etc/") && !starts_with(path, "/opt/") && !starts_with(path, "/cvmfs/"))
        shell->sourced_unknown = true;
    if (shell->sourced_unknown &&
        (arguments.count > 1 || shell->context.side_by_side || shell->work->launch_count > 0))
        run_opaque(shell, path);
}

static void change_modules(struct shell *shell, struct words arguments)
{
    for (size_t i = 0; i < arguments.count; i++) {
        const char *const word = arguments.items[i];
        const bool is_open_mpi = strcasestr(word, "openmpi") != NULL || strstr(word, "foss") != NULL ||
                                 strstr(word, "gompi") != NULL;
        if (is_open_mpi || listed("purge unload rm del swap switch restore reset", word) ||
            strcasestr(word, "mpi") != NULL) {
            const bool loads = is_open_mpi && !listed("unload rm del swap switch", arguments.items[0]);
            variable_assign(shell, OPEN_MPI_LOADED, loads ? "yes" : UNKNOWN);
        }
    }
}

/* "0.25" is 250000; -1 if it is no such number. */
static int64_t millionths(struct shell *shell, const char *text)
{
    const size_t whole = strcspn(text, ".");
    const int64_t units = count_in(shell, arena_copy(&shell->scratch, text, whole));
    int64_t fraction = text[whole] == '.' ? whole_number(text + whole + 1) : 0;
    if (units < 0 || fraction < 0 || strlen(text + whole) > strlen(".000000"))
        return -1;
    for (size_t digits = strlen(text + whole); digits < strlen(".000000"); digits++)
        fraction *= 10;
    return units * MILLION + fraction;
}

static const char *sequence(struct shell *shell, struct words arguments)
{
    arguments = words_from(arguments, arguments.count > 0 && same(arguments.items[0], "-w"));
    if (arguments.count < 1 || arguments.count > 3)
        return NULL;
    const int64_t first = arguments.count > 1 ? millionths(shell, arguments.items[0]) : MILLION;
    const int64_t step = arguments.count > 2 ? millionths(shell, arguments.items[1]) : MILLION;
    const int64_t last = millionths(shell, arguments.items[arguments.count - 1]);
    if (first < 0 || step < 1 || last < 0 || (last - first) / step >= LONGEST_SEQ)
        return NULL;
    struct text numbers = {.arena = &shell->scratch};
    for (int64_t number = first; number <= last; number += step) {
        text_printf(&numbers, number > first ? "\n%" PRId64 : "%" PRId64, number / MILLION);
        if (first % MILLION != 0 || step % MILLION != 0)
            text_printf(&numbers, ".%06" PRId64, number % MILLION);
    }
    spend(shell, numbers.length);
    return text_string(&numbers);
}

static const char *output_of(struct shell *shell, const char *name, struct words arguments)
{
    if (same(name, "seq"))
        return sequence(shell, arguments);
    if (same(name, "expr"))
        return evaluate_arithmetic(shell, words_join(&shell->scratch, arguments, " "));
    if (same(name, "echo") && arguments.count > 0 && arguments.items[0][0] != '-')
        return words_join(&shell->scratch, arguments, " ");
    if (same(name, "pwd"))
        return variable_get(shell, "PWD").text;
    if (same(name, "which") && arguments.count == 1)
        return format(&shell->scratch, "/usr/bin/%s", arguments.items[0]);
    /* nproc obeys OMP_NUM_THREADS, which scripts seldom intend, so that case is left unknown. */
    return same(name, "nproc") && arguments.count == 0 && variable_get(shell, "OMP_NUM_THREADS").line == 0
               ? cpus_on_node(shell)
               : NULL;
}

static void set_options(struct shell *shell, struct words arguments)
{
    for (size_t i = 0; i < arguments.count; i++) {
        const char *const word = arguments.items[i];
        if (same(word, "allexport") || (is_one_of(*word, "-+") && strchr(word, 'a') != NULL))
            shell->exports_all = *word != '+';
        else if (same(word, "--") || (i == 0 && !is_one_of(*word, "-+")))
            shell->arguments = (struct words){0};
    }
}

static void define_aliases(struct shell *shell, struct words arguments)
{
    /* An alias may hide a launcher, whether or not this shell expands it. */
    for (size_t i = 0; i < arguments.count; i++)
        shell->work->may_spread |= strstr(arguments.items[i], "run") != NULL;
}

/* A short sleep between starts spreads the load on a file system; it does not wait for the work to end. */
static bool only_staggers(struct shell *shell, struct words arguments)
{
    const int64_t seconds = arguments.count == 1 ? count_in(shell, arguments.items[0]) : -1;
    return (seconds >= 0 && seconds <= 10) || (arguments.count == 1 && starts_with(arguments.items[0], "0."));
}

static void change_state(struct shell *shell, const char *name, struct words arguments)
{
    if (listed("cd pushd popd", name))
        change_folder(shell, arguments);
    else if (listed("module ml", name))
        change_modules(shell, arguments);
    else if (listed("source .", name))
        source_file(shell, arguments);
    else if (same(name, "eval"))
        evaluate_text(shell, words_join(&shell->scratch, arguments, " "), false);
    else if (same(name, "wait") || (same(name, "sleep") && !only_staggers(shell, arguments)))
        timeline_wait(shell, same(name, "wait") &&
                                 (arguments.count == 0 || shell->timeline.background.high.commands == 1));
    else if (listed("unset read mapfile readarray getopts", name) ||
             (same(name, "printf") && words_have(arguments, "-v")))
        set_each(shell, arguments, same(name, "unset") ? NULL : UNKNOWN);
    else if (same(name, "set"))
        set_options(shell, arguments);
    else if (same(name, "shift"))
        shell->arguments = arguments.count == 0 ? words_from(shell->arguments, 1) : (struct words){0};
    else if (same(name, "alias"))
        define_aliases(shell, arguments);
    else if (same(name, "scontrol"))
        shell->work->names_hosts |= arguments.count > 1 && starts_with(arguments.items[1], "host");
    else if (same(name, "let"))
        (void)evaluate_arithmetic(shell, words_join(&shell->scratch, arguments, ","));
    else if (listed("continue break return exit", name))
        shell->flow = *name == 'c'   ? FLOW_CONTINUE
                      : *name == 'b' ? FLOW_BREAK
                      : *name == 'r' ? FLOW_RETURN
                                     : FLOW_EXIT;
}

enum truth run_builtin(struct shell *shell, struct words words)
{
    const char *const name = base_name(words.items[0]);
    struct words arguments = words_from(words, 1);
    if (listed("echo seq expr pwd which nproc", name)) {
        shell->output = shell->pinned_line > 0 ? output_of(shell, name, arguments) : NULL;
        return same(name, "echo") ? YES : MAYBE;
    }
    if (listed("[ test", name)) {
        arguments.count -= *name == '[' && arguments.count > 0;
        return evaluate_test(shell, arguments, false);
    }
    if (listed("export declare typeset local readonly", name)) { /* reached through a variable */
        for (size_t i = 0; i < arguments.count; i++)
            variable_assign(shell,
                            arena_copy(&shell->scratch, arguments.items[i], strcspn(arguments.items[i], "=")),
                            UNKNOWN);
    }
    if (same(name, "wait") && arguments.count == 0 && shell->variables.open_branches == 0)
        shell->work->leaves_processes = false;
    change_state(shell, name, arguments);
    shell->output = NULL;
    return listed("true : cd module ml source .", name) ? YES : same(name, "false") ? NO : MAYBE;
}

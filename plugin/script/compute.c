/* A command that computes: how many threads it has, and how that is known. */
#include "base/file.h"
#include "script/shell.h"

enum { MOST_RUNS = 256, MOST_UNSET_USES = 32 };

/* A run while its threads are being worked out. */
struct estimate {
    struct run run;
    bool open_ended; /* parallel to an unknown degree */
    bool is_script;  /* a shell script or an unknown command line, which may launch anything */
};

static const struct range unknown_threads = {0, UNBOUNDED};

/* The value of "-t8", "+p8" or "--threads=8", if the word starts with one of the flags. */
static const char *joined_value(const char *flags, const char *word)
{
    const size_t name = strcspn(word, "=");
    if (word[name] == '=' && listed_span(flags, word, name))
        return word + name + 1;
    const size_t letters = strcspn(word, "0123456789" MARKS);
    return word[letters] != '\0' && word[1] != '-' && listed_span(flags, word, letters) ? word + letters
                                                                                        : NULL;
}

struct setting find_count(struct shell *shell, struct words words, const char *flags)
{
    struct setting found = {.value = -1, .place = {.line = shell->line}};
    for (size_t i = 1; i < words.count && flags != NULL; i++) {
        const char *const word = words.items[i];
        if (*word != '-' && *word != '+' &&
            !(is_name_char(*flags) && i + 1 < words.count &&
              strpbrk(words.items[i + 1], "0123456789" MARKS) == words.items[i + 1]))
            continue;
        const char *const joined = joined_value(flags, word);
        if (joined != NULL) {
            found.spelling = arena_copy(&shell->scratch, word, (size_t)(joined - word));
            found.value = count_in(shell, joined);
        } else if (listed(flags, word)) {
            found.spelling = format(&shell->scratch, "%s ", word);
            found.value = i + 1 < words.count ? count_in(shell, words.items[i + 1]) : -1;
        }
    }
    return found;
}

static bool hints_at_workers(const char *option)
{
    const size_t length = strcspn(option, "=");
    if ((*option != '-' && option[length] != '=') || length > 40)
        return false;
    if (listed_span("-j -np -nt -T", option, length) || (starts_with(option, "-j") && is_digit(option[2])))
        return true;
    char name[41];
    for (size_t i = 0; i < length; i++)
        name[i] = (char)(option[i] | 0x20);
    for (const char *hint = worker_hints; *hint != '\0'; hint += *hint == ' ') {
        const size_t size = strcspn(hint, " ");
        if (memmem(name, length, hint, size) != NULL)
            return true;
        hint += size;
    }
    return false;
}

static void note_unset_use(struct shell *shell, struct unset_use use)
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
static struct setting read_thread_variables(struct shell *shell, const char *program, int64_t *low,
                                            bool shares_cpus)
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

static void set_threads(struct estimate *estimate, struct setting setting)
{
    estimate->run.source = THREADS_SET;
    estimate->run.setting = setting;
    estimate->run.threads = setting.value > 0 ? exactly(setting.value) : unknown_threads;
    estimate->open_ended |= setting.value <= 0;
}

/* A value of 1 is set to tame libraries under a pool of processes, so it proves nothing. */
static void use_thread_variables(struct shell *shell, struct estimate *estimate)
{
    int64_t low = 0;
    const struct setting setting =
        read_thread_variables(shell, estimate->run.program, &low, estimate->is_script);
    if (setting.spelling == NULL || setting.value == 1)
        return;
    set_threads(estimate, setting);
    estimate->run.threads.low = low;
    estimate->run.by_variable = true;
    /* A count that is set for the whole script holds whichever branch starts the program. */
    if (shell->context.launch == NULL || !shell->context.launch->names_tasks)
        estimate->run.conditional &=
            variable_get(shell, arena_copy(&shell->scratch, setting.spelling, strlen(setting.spelling) - 1))
                .conditional;
}

/* An unknown word after an option is taken to be its value. */
static bool hides_options(struct words words)
{
    for (size_t i = 1; i < words.count; i++)
        if (same(words.items[i], UNKNOWN) && !starts_with(words.items[i - 1], "--"))
            return true;
    return false;
}

static void estimate_known(struct shell *shell, const struct program *program, struct words words,
                           struct estimate *estimate)
{
    struct run *const run = &estimate->run;
    struct setting flag = find_count(shell, words, program->count_flags);
    const struct setting processes = find_count(shell, words, program->value_flags);
    const struct setting total = find_count(shell, words, program->value_flags != NULL ? "-nt" : NULL);
    run->builds = program->role == ROLE_BUILD;
    run->stays_local = (program->traits & MAY_SPREAD) == 0 && !run->builds;
    if (total.spelling != NULL) {
        set_threads(estimate, total);
        return;
    }
    if (flag.spelling != NULL) {
        set_threads(estimate, flag);
        run->threads.high = plus(run->threads.high, (program->traits & ONE_MORE) != 0);
    } else if ((program->traits & SERIAL_BY_DEFAULT) != 0 && !hides_options(words)) {
        run->source = THREADS_SERIAL;
        run->threads = exactly(1);
        run->setting = (struct setting){
            format(&shell->scratch, "%.*s ", (int)strcspn(program->count_flags, " "), program->count_flags),
            1, flag.place};
    } else if (program->value_flags != NULL ||
               (program->traits & (GREEDY_BY_DEFAULT | SERIAL_BY_DEFAULT)) == 0) {
        use_thread_variables(shell, estimate);
    }
    if ((program->traits & AT_MOST) != 0)
        run->threads.low = least(run->threads.low, 1);
    const bool alone = shell->context.launch == NULL;
    const bool fills_by_itself =
        alone || (program->value_flags != NULL && !same(variable_get(shell, "OMP_NUM_THREADS").text, "1"));
    run->processes = most(processes.value, 1);
    if (processes.value > 0)
        run->threads = range_times(run->threads, exactly(processes.value));
    else if ((program->value_flags != NULL && alone) || processes.spelling != NULL)
        run->threads.high = UNBOUNDED;
    estimate->open_ended |=
        run->threads.high == UNBOUNDED && fills_by_itself && (program->traits & GREEDY_BY_DEFAULT) != 0;
}

/* A number that matches the node, after any option, is likely a count of threads. */
static bool names_node_size(struct shell *shell, const char *word)
{
    const struct placement *const placement = shell->job->fit->smallest;
    const int64_t number = placement != NULL && is_digit(*word) ? whole_number(word) : -1;
    return number > 1 && placement != NULL &&
           (number == placement->kind->cores || number == node_cpus(placement->kind));
}

/* A plain flag counts only with a value that may be a number. */
static struct setting find_plain_count(struct shell *shell, struct words words, const char *flags)
{
    const struct setting found = find_count(shell, words, flags);
    for (size_t i = 1; i < words.count && found.spelling != NULL && found.value < 0; i++)
        if (listed(flags, words.items[i]) &&
            (i + 1 == words.count || strpbrk(words.items[i + 1], MARKS) == NULL))
            return (struct setting){.value = -1};
    return found;
}

static void estimate_unknown(struct shell *shell, struct words words, struct estimate *estimate)
{
    struct run *const run = &estimate->run;
    struct setting flag = find_plain_count(shell, words, plain_thread_flags);
    const bool counts_cores = flag.spelling == NULL;
    if (counts_cores)
        flag = find_plain_count(shell, words, plain_core_flags);
    size_t hints = 0;
    bool fills = false;
    for (size_t i = 1; i < words.count; i++) {
        hints += hints_at_workers(words.items[i]) && !starts_with(words.items[i], "--omp");
        fills |= names_node_size(shell, words.items[i]);
    }
    if (flag.spelling != NULL)
        set_threads(estimate, flag);
    else
        use_thread_variables(shell, estimate);
    const bool more_workers = hints > (flag.spelling != NULL ? 1U : 0U);
    /* Beside --thread_id or --partition, the number may count shards, or another job's CPUs. */
    if (flag.spelling != NULL && (more_workers || (counts_cores && estimate->is_script)))
        run->threads.low = 0;
    run->stays_local = !more_workers && !estimate->is_script && !shell->context.in_container &&
                       (run->source == THREADS_SET || shell->context.side_by_side);
    const bool may_use_more = more_workers || (fills && flag.spelling == NULL) ||
                              (estimate->is_script && run->source == THREADS_SET);
    /* Under a launcher, a task's own -c still bounds it. */
    if (may_use_more && (run->source == THREADS_SET || shell->context.launch == NULL)) {
        run->threads.high = UNBOUNDED;
        estimate->open_ended |= more_workers || fills;
    }
}

/* A program that spreads by itself. A workflow driver with a count of cores and no cluster option does not.
 */
static void estimate_spreader(struct shell *shell, const struct program *program, struct words words,
                              struct estimate *estimate)
{
    struct setting cores = find_count(shell, words, program->count_flags);
    /* A large -j may count cluster jobs through a default profile; one that the job can hold does not. */
    const struct setting jobs = find_count(shell, words, program->count_flags != NULL ? "-j --jobs" : NULL);
    if (cores.spelling == NULL && jobs.value > 1 && jobs.value <= shell->job->fit->demand.cpus)
        cores = jobs;
    bool is_remote = hides_options(words) || variable_get(shell, "SNAKEMAKE_PROFILE").line > 0;
    for (size_t i = 1; i < words.count; i++)
        is_remote |= listed_span(program->value_flags, words.items[i], strcspn(words.items[i], "="));
    if (cores.value > 0 && !is_remote) {
        set_threads(estimate, cores);
        estimate->run.stays_local = true;
        return;
    }
    if ((program->traits & USES_THREAD_VARIABLES) != 0)
        use_thread_variables(shell, estimate);
    estimate->run.threads.high = UNBOUNDED;
    estimate->open_ended = true;
    shell->work->names_hosts = true;
}

static bool language_of(const char *file, enum language *language)
{
    *language = ends_with(file, ".py") ? PYTHON : ends_with(file, ".jl") ? JULIA : R_LANGUAGE;
    return *language != R_LANGUAGE || ends_with(file, ".R") || ends_with(file, ".r");
}

/* The file that the command runs, if its words make that plain. */
static const char *source_name(const struct program *program, struct words words, enum language *language)
{
    if (program == NULL)
        return strchr(words.items[0], '/') != NULL && language_of(words.items[0], language) ? words.items[0]
                                                                                            : NULL;
    for (size_t i = 1; i < words.count && !listed("-m -c -e", words.items[i]); i++) {
        if (listed(program->value_flags, words.items[i]))
            i++;
        else if (words.items[i][0] != '-' && !listed("CMD BATCH", words.items[i]))
            return language_of(words.items[i], language) ? words.items[i] : NULL;
    }
    return NULL;
}

static void use_source(struct shell *shell, const struct source_facts *facts, struct estimate *estimate)
{
    struct run *const run = &estimate->run;
    const char *const cpus = or_else(variable_get(shell, "SLURM_CPUS_PER_TASK").text, "");
    if (facts->reads_cpus_per_task && same(cpus, FROM_UNSET))
        note_unset_use(shell, (struct unset_use){.place = facts->read_place,
                                                 .fallback = facts->fallback,
                                                 .breaks_command = facts->fallback == 0});
    const bool only_pool = !facts->more_parallelism && !facts->may_spread;
    if (facts->pool == NO_POOL) {
        run->threads.high = only_pool || shell->context.launch != NULL ? run->threads.high : UNBOUNDED;
        estimate->open_ended |= !only_pool && shell->context.launch == NULL;
        run->stays_local &= !facts->may_spread;
        return;
    }
    const int64_t each = run->source == THREADS_SET ? run->threads.high : 1;
    const int64_t workers = facts->pool == POOL_LITERAL      ? facts->workers
                            : facts->pool == POOL_FROM_SLURM ? count_in(shell, cpus)
                                                             : -1;
    set_threads(estimate, (struct setting){NULL, workers, facts->pool_place});
    run->threads.high = only_pool ? times(run->threads.high, each) : UNBOUNDED;
    estimate->open_ended |= !only_pool;
    run->stays_local = !facts->may_spread;
    if (facts->pool == POOL_WHOLE_MACHINE)
        run->source = THREADS_WHOLE_MACHINE;
}

static void estimate_interpreted(struct shell *shell, const struct program *program, struct words words,
                                 struct estimate *estimate)
{
    enum language language = PYTHON;
    const char *const name = source_name(program, words, &language);
    estimate_unknown(shell, words, estimate);
    /* Any of these languages can call srun itself. A thread flag shows that this program does not. */
    if (estimate->run.source == THREADS_SET && !shell->context.side_by_side)
        estimate->run.stays_local &= !estimate->run.by_variable;
    if (program != NULL && program->count_flags != NULL) {
        size_t own = 1;
        while (own < words.count && words.items[own] != name)
            own++;
        const struct words options = {words.items, own};
        const struct setting flag = find_count(shell, options, program->count_flags);
        if (flag.spelling != NULL) {
            set_threads(estimate, flag);
            estimate->run.stays_local = false;
        }
        if (find_count(shell, options, "-p --procs --machine-file").spelling != NULL)
            set_threads(estimate, (struct setting){"-p ", -1, flag.place});
    }
    if (name == NULL || is_unknown(name))
        return;
    const char *const folder = variable_get(shell, "PWD").text;
    const char *const path =
        path_from(&shell->scratch, folder != NULL && !is_unknown(folder) ? folder : NULL, name);
    const struct source_facts *const facts =
        path != NULL && shell->job->sources != NULL && !shell->context.in_container
            ? source_facts(shell->job->sources, language, path, name)
            : NULL;
    shell->work->hides_source |= shell->job->sources == NULL;
    if (facts != NULL)
        use_source(shell, facts, estimate);
}

static struct setting keep_setting(struct shell *shell, struct setting setting)
{
    setting.spelling = setting.spelling != NULL ? arena_string(shell->results, setting.spelling) : NULL;
    return setting;
}

static const struct run *keep_run(struct shell *shell, const struct run *run)
{
    struct workload *const work = shell->work;
    if (work->run_count == MOST_RUNS || (run->launch != NULL && !shell->context.launch_is_kept))
        return NULL;
    struct run *const kept = memcpy(arena_alloc(shell->results, sizeof *kept), run, sizeof *kept);
    kept->program = arena_string(
        shell->results, is_unknown(run->program) ? "the program" : without_marks(shell, run->program));
    kept->setting = keep_setting(shell, run->setting);
    kept->fan = keep_setting(shell, run->fan);
    work->runs = arena_extend(shell->results, work->runs, work->run_count, sizeof(const struct run *));
    work->runs[work->run_count++] = kept;
    return kept;
}

static struct estimate new_estimate(const struct shell *shell, const char *name)
{
    const struct context *const context = &shell->context;
    return (struct estimate){.run = {.line = shell->line,
                                     .program = base_name(name),
                                     .threads = unknown_threads,
                                     .processes = 1,
                                     .fan = context->fan,
                                     .launch = context->launch,
                                     .conditional = context->conditional}};
}

static void finish(struct shell *shell, struct estimate *estimate)
{
    struct run *const run = &estimate->run;
    const struct context *const context = &shell->context;
    bool guessed = false;
    if (run->source == THREADS_ASSUMED && !estimate->open_ended) {
        guessed = context->side_by_side && (context->task_cpus == 0 || context->fan.spelling != NULL) &&
                  (context->launch == NULL || context->task_cpus <= 1);
        if (guessed)
            run->threads = exactly(1);
        else if (context->task_cpus > 0)
            run->threads = (struct range){0, context->task_cpus};
    }
    struct workload *const work = shell->work;
    work->computes = true;
    work->may_fill |= estimate->open_ended;
    work->may_spread |= !run->stays_local;
    /* Beside steps, a program in the background is more likely their driver than a copy. */
    const bool may_use_other_nodes =
        run->launch == NULL &&
        ((!run->stays_local && shell->job->fit->nodes.high > 1) || (guessed && work->launch_count > 0));
    const struct run *const kept = keep_run(shell, run);
    timeline_add(shell, (struct activity){{may_use_other_nodes ? UNBOUNDED : run->threads.high, 0, kept},
                                          {run->conditional ? 0 : run->threads.low, 0, kept},
                                          guessed});
}

void run_opaque(struct shell *shell, const char *name)
{
    if (shell->rehearsing)
        return;
    struct estimate estimate = new_estimate(shell, name);
    finish(shell, &estimate);
}

/* "make" and "make install" set the job up; "make run" may be the job. */
static bool only_builds(const struct program *program, struct words words)
{
    for (size_t i = 1; i < words.count; i++) {
        const char *const word = words.items[i];
        if (listed(program->count_flags, word) || joined_value(program->count_flags, word) != NULL ||
            same(word, UNKNOWN))
            return false;
        if (same(words.items[0], "make") && *word != '-' && strchr(word, '=') == NULL &&
            !listed("clean all install", word))
            return false;
    }
    return (program->traits & SERIAL_BY_DEFAULT) != 0;
}

static bool starts_own_ranks(struct words words)
{
    for (size_t i = 1; i + 1 < words.count; i++)
        if (same(words.items[i], "-m"))
            return starts_with(words.items[i + 1], "torch.distributed") ||
                   listed("scoop ray dask deepspeed", words.items[i + 1]);
    return false;
}

void run_computation(struct shell *shell, const struct program *program, struct words words)
{
    enum role role = program != NULL ? program->role : ROLE_UNKNOWN;
    struct estimate estimate = new_estimate(shell, words.items[0]);
    const char *const name = estimate.run.program;
    enum language language = PYTHON;
    if (role == ROLE_BUILD && only_builds(program, words))
        return;
    if (role == ROLE_INTERPRETER && starts_own_ranks(words)) {
        program = catalog_find(shell->job->catalog, "torchrun", NULL, &(bool){false});
        role = ROLE_SPREADER;
    }
    estimate.is_script = role == ROLE_SHELL || role == ROLE_SPREADER || ends_with(name, ".sh") ||
                         ends_with(name, ".bash") || is_unknown(name);
    note_unset_arguments(shell, words, estimate.is_script);
    if (role == ROLE_SPREADER) {
        estimate_spreader(shell, program, words, &estimate);
    } else if (role == ROLE_SERIAL) {
        estimate.run.source = THREADS_SERIAL;
        estimate.run.threads = exactly(1);
        estimate.run.stays_local = true;
    } else if (role == ROLE_THREADED || role == ROLE_BUILD) {
        estimate_known(shell, program, words, &estimate);
        if (role == ROLE_BUILD && estimate.run.source == THREADS_SERIAL)
            estimate = new_estimate(shell, name);
    } else if (role == ROLE_INTERPRETER || language_of(name, &language)) {
        estimate_interpreted(shell, program, words, &estimate);
    } else {
        estimate_unknown(shell, words, &estimate);
    }
    finish(shell, &estimate);
}

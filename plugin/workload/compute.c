/* A command that computes: how many threads it has, and how that is known. */
#include "workload/compute.h"

enum { MOST_RUNS = 256 };

static const struct range unknown_threads = {0, UNBOUNDED};

void set_threads(struct estimate *estimate, struct setting setting)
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

static void estimate_known(struct shell *shell, const struct program *program, struct words words,
                           struct estimate *estimate)
{
    struct run *const run = &estimate->run;
    struct setting flag = find_count(shell, words, program->count_flags);
    const struct setting processes = find_count(shell, words, program->value_flags);
    const struct setting total = find_count(shell, words, program->value_flags != NULL ? "-nt" : NULL);
    run->builds = run->waits_often = program->role == ROLE_BUILD;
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

void estimate_unknown(struct shell *shell, struct words words, struct estimate *estimate)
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
    if (words.count == 1 && same(words.items[0], UNKNOWN)) /* such as eval of a tool's set-up text */
        run->threads.low = 0;
    const struct setting workers = find_plain_count(
        shell, words,
        flag.spelling == NULL && hints == 1 && !estimate->is_script ? plain_worker_flags : NULL);
    if (workers.value > run->threads.low && shell->context.launch == NULL) {
        set_threads(estimate, workers);
        run->by_variable = false;
        run->waits_often = true;
    }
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
    /* "python spades.py" is spades.py. */
    const struct program *const tool =
        role == ROLE_INTERPRETER && words.count > 1 && language_of(words.items[1], &language)
            ? catalog_find(shell->job->catalog, words.items[1], NULL, &(bool){false})
            : NULL;
    if (tool != NULL) {
        run_computation(shell, tool, words_from(words, 1));
        return;
    }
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

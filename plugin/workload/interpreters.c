/* Python, R, Julia and their kin: the command, and then the file that it runs. */
#include "base/file.h"
#include "workload/compute.h"

bool language_of(const char *file, enum language *language)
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

void estimate_interpreted(struct shell *shell, const struct program *program, struct words words,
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

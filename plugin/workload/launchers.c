/* srun, mpirun and site launchers: how many ranks they start, and with how many CPUs each. */
#include "request/arguments.h"
#include "request/units.h"
#include "workload/shell.h"

#include <strings.h>

enum { MOST_LAUNCHES = 256 };

struct reading {
    struct launch launch;
    int64_t per_node; /* 0: not given; -1: not known */
    bool open_ended;  /* its ranks may fill the job */
    size_t command;   /* index of the program that it starts */
};

static struct setting task_setting(struct shell *shell, const char *name, const char *flag, const char *value)
{
    return (struct setting){
        format(&shell->scratch, "%s %s ", name, flag), count_in(shell, value), {.line = shell->line}};
}

static void read_srun_option(struct shell *shell, const char *name, const char *value,
                             struct reading *reading)
{
    struct launch *const launch = &reading->launch;
    if (same(name, "ntasks"))
        launch->tasks = task_setting(shell, "srun", "-n", value);
    else if (same(name, "nodes"))
        launch->nodes = count_in(shell, value);
    else if (same(name, "cpus-per-task"))
        launch->cpus_per_task = count_in(shell, value);
    else if (listed("ntasks-per-node tasks-per-node", name))
        reading->per_node = count_in(shell, value);
    else if (listed("exact exclusive", name))
        launch->exact = true;
    else if (listed("overcommit oversubscribe", name))
        launch->overcommits = true;
    else if (listed("mem mem-per-cpu mem-per-gpu", name))
        launch->names_memory = true;
    else if (listed("cpu-bind cpu_bind", name) && value != NULL)
        *(binds_to_cores(value) ? &launch->binds : &launch->never_binds) = true;
    else if (listed("jobid het-group pack-group clusters", name))
        launch->uncertain = reading->open_ended = true;
    else if (listed("multi-prog cpus-per-gpu tres-per-task ntasks-per-gpu ntasks-per-socket nodefile", name))
        reading->open_ended = true;
}

static void read_srun(struct shell *shell, struct words words, struct reading *reading, struct changes *saved)
{
    struct arguments arguments = {.dialect = FOR_SRUN, .words = words, .next = 1};
    for (enum argument_kind kind; (kind = arguments_next(&arguments)) != ARGUMENT_END;) {
        if (kind == ARGUMENT_OPTION)
            read_srun_option(shell, arguments.name, arguments.value, reading);
        const struct words exports =
            words_split(&shell->scratch, same(arguments.name, "export") ? arguments.value : NULL, ",");
        shell->context.clean_environment |= words_have(exports, "NONE");
        for (size_t i = 0; i < exports.count; i++)
            (void)assign_for_command(shell, exports.items[i], saved);
        reading->launch.uncertain |= kind != ARGUMENT_OPTION && !starts_with(arguments.name, "--container");
        shell->context.in_container |= starts_with(arguments.name, "--container");
    }
    reading->command = arguments.next;
    const struct value inherited = variable_get(shell, "SRUN_CPUS_PER_TASK");
    if (reading->launch.cpus_per_task == 0 && inherited.line > 0 && inherited.exported &&
        inherited.text != NULL)
        reading->launch.cpus_per_task = count_in(shell, inherited.text);
}

/* --map-by ppr:4:node:PE=10 */
static void read_mapping(struct shell *shell, const char *value, struct reading *reading)
{
    const struct words parts = words_split(&shell->scratch, value, ":,");
    if (parts.count >= 3 && same(parts.items[0], "ppr"))
        reading->per_node = same(parts.items[2], "node") ? count_in(shell, parts.items[1]) : -1;
    for (size_t i = 0; i < parts.count; i++)
        if (strncasecmp(parts.items[i], "pe=", 3) == 0)
            reading->launch.cpus_per_task = count_in(shell, parts.items[i] + 3);
    reading->launch.overcommits |= strcasestr(value, "oversubscribe") != NULL;
}

static void read_mpi_option(struct shell *shell, const struct program *program, const char *flag,
                            const char *value, struct reading *reading)
{
    struct launch *const launch = &reading->launch;
    const char *const name = flag + strspn(flag, "-");
    if (listed(program->count_flags, flag))
        launch->tasks = task_setting(shell, launch->name, flag, value);
    else if (listed("ppn npernode perhost N", name))
        reading->per_node = count_in(shell, value);
    else if (same(name, "map-by"))
        read_mapping(shell, or_else(value, ""), reading);
    else if (listed("cpus-per-proc cpus-per-rank d depth", name))
        launch->cpus_per_task = count_in(shell, value);
    else if (listed("pernode npersocket", name))
        reading->per_node = same(name, "pernode") ? 1 : -1;
    else if (same(name, "oversubscribe"))
        launch->overcommits = true;
    else if (listed("H f host hosts hostfile machinefile rf rankfile app configfile use-hwthread-cpus", name))
        launch->uncertain = true;
}

static void read_mpirun(struct shell *shell, const struct program *program, struct words words,
                        struct reading *reading, struct changes *saved)
{
    size_t next = 1;
    while (next < words.count && words.items[next][0] == '-') {
        const char *const word = words.items[next++];
        const char *const flag = arena_copy(&shell->scratch, word, strcspn(word, "="));
        const char *value = word[strlen(flag)] == '=' ? word + strlen(flag) + 1 : NULL;
        const char *const following = next < words.count ? words.items[next] : "";
        const bool takes_value = listed(program->count_flags, flag) || listed(program->value_flags, flag) ||
                                 listed("-ppn --ppn -npernode --npernode -perhost -N", flag) ||
                                 count_in(shell, following) >= 0;
        if (listed("-mca --mca -gmca --gmca -genv -env", flag) && next + 1 < words.count) {
            value = words.items[next + 1];
            if (ends_with(flag, "env") && strchr(following, '=') != NULL)
                value = following, next--;
            else if (ends_with(flag, "env"))
                value = format(&shell->scratch, "%s=%s", following, value);
            reading->launch.overcommits |= strstr(following, "oversubscribe") != NULL;
            next += 2;
        } else if (value == NULL && takes_value && next < words.count) {
            value = words.items[next++];
        }
        if (value != NULL && listed("-x -genv -env", flag))
            (void)assign_for_command(shell, value, saved);
        read_mpi_option(shell, program, flag, value, reading);
    }
    reading->command = next;
    reading->launch.overcommits |= variable_get(shell, "OMPI_MCA_rmaps_base_oversubscribe").line > 0;
    reading->launch.counts_slots =
        program->role == ROLE_MPIRUN && (same(variable_get(shell, OPEN_MPI_LOADED).text, "yes") ||
                                         strcasestr(words.items[0], "openmpi") != NULL);
}

static struct range count_ranks(struct shell *shell, const struct reading *reading)
{
    const struct launch *const launch = &reading->launch;
    const struct fit *const fit = shell->job->fit;
    if (reading->open_ended)
        return ANY_COUNT;
    if (launch->tasks.spelling != NULL)
        return launch->tasks.value > 0 ? exactly(launch->tasks.value) : ANY_COUNT;
    if (reading->per_node < 0 || launch->nodes < 0 || (launch->uncertain && launch->role != ROLE_SRUN))
        return ANY_COUNT;
    const struct range nodes = launch->nodes > 0 ? exactly(launch->nodes) : fit->nodes;
    if (reading->per_node > 0)
        return range_times(nodes, exactly(reading->per_node));
    const struct value tasks = variable_get(shell, "SLURM_NTASKS");
    if (tasks.line > 0 || fit->demand.tasks_vary || fit->demand.vague)
        return (struct range){1, UNBOUNDED};
    if (fit->demand.states_tasks)
        return (struct range){launch->nodes > 0 ? least(launch->nodes, fit->demand.tasks) : fit->demand.tasks,
                              fit->demand.tasks};
    return launch->role == ROLE_SRUN ? nodes : (struct range){1, UNBOUNDED};
}

/* One task a node with no CPU count is how a threaded program is started, so it bounds nothing. */
static int64_t cpus_of_each_task(const struct shell *shell, const struct launch *launch)
{
    const struct fit *const fit = shell->job->fit;
    if (launch->role != ROLE_SRUN && launch->ranks.high == 1 && fit->demand.tasks > 1)
        return 0; /* a lone rank may spawn the others */
    if (launch->cpus_per_task != 0)
        return most(launch->cpus_per_task, 0);
    if (fit->demand.states_cpus)
        return fit->demand.cpus_per_task;
    return launch->ranks.high > (launch->nodes > 0 ? launch->nodes : fit->nodes.low) ? 1 : 0;
}

static bool still_inherited(struct shell *shell, const char *name)
{
    return variable_get(shell, name).line == 0;
}

static const struct launch *keep_launch(struct shell *shell, struct launch *launch)
{
    const struct inherited *const inherited = shell->job->inherited;
    if (inherited != NULL) {
        launch->sees_old_tasks = inherited->tasks > 0 && still_inherited(shell, "SLURM_NTASKS");
        launch->sees_old_tres = inherited->tres_cpus > 0 && still_inherited(shell, "SLURM_TRES_PER_TASK");
        launch->sees_old_srun_cpus = inherited->srun_cpus > 0 && still_inherited(shell, "SRUN_CPUS_PER_TASK");
        launch->sees_old_memory =
            inherited->memory != OPTION_COUNT && still_inherited(shell, memory_variable(inherited->memory));
    }
    struct workload *const work = shell->work;
    const bool listed_too = work->launch_count < MOST_LAUNCHES;
    struct arena *const arena = listed_too ? shell->results : &shell->scratch;
    struct launch *const kept = memcpy(arena_alloc(arena, sizeof *kept), launch, sizeof *kept);
    kept->name = arena_string(arena, launch->name);
    kept->tasks.spelling =
        launch->tasks.spelling != NULL ? arena_string(arena, launch->tasks.spelling) : NULL;
    if (listed_too) {
        work->launches =
            arena_extend(arena, work->launches, work->launch_count, sizeof(const struct launch *));
        work->launches[work->launch_count++] = kept;
    }
    shell->context.launch_is_kept = listed_too;
    return kept;
}

void run_launcher(struct shell *shell, const struct program *program, struct words words)
{
    const struct context outer = shell->context;
    struct changes saved = {0};
    struct reading reading = {.launch = {.line = shell->line,
                                         .role = program->role,
                                         .name = base_name(words.items[0]),
                                         .side_by_side = outer.side_by_side}};
    struct launch *const launch = &reading.launch;
    if (program->role == ROLE_SRUN)
        read_srun(shell, words, &reading, &saved);
    else
        read_mpirun(shell, program, words, &reading, &saved);
    const struct words command = words_from(words, reading.command);
    /* An unknown word here may hold options as well as the program. */
    const bool hides_options = command.count == 0 || same(command.items[0], UNKNOWN);
    const bool is_compound = words_have(command, ":") || outer.launch != NULL;
    reading.open_ended |= is_compound;
    launch->names_tasks = launch->tasks.spelling != NULL || reading.per_node != 0;
    launch->names_ranks_per_node = reading.per_node != 0;
    launch->ranks = count_ranks(shell, &reading);
    launch->uncertain |= hides_options || is_compound || outer.conditional;
    shell->sourced_unknown = false;
    note_unset_arguments(shell, (struct words){words.items, words.count - command.count}, true);

    shell->work->may_spread = true;
    shell->context.launch = keep_launch(shell, launch);
    const bool is_bounded = !hides_options || (command.count == 1 && launch->tasks.spelling != NULL);
    shell->context.task_cpus = is_bounded ? cpus_of_each_task(shell, launch) : 0;
    const struct timeline timeline = timeline_enter(shell);
    if (command.count > 0)
        (void)run_words(shell, command);
    else
        run_opaque(shell, launch->name);
    struct activity all = activity_times(timeline_leave(shell, timeline), launch->ranks);
    all.low = (struct load){0}; /* steps that do not fit wait their turn */
    if (all.high.cores > 0 && !is_bounded)
        all.high.cores = UNBOUNDED;
    shell->work->may_fill |= all.high.cores > 0 && launch->ranks.high == UNBOUNDED;
    timeline_add(shell, all);
    shell->flow = FLOW_ON;
    shell->context = outer;
    variables_restore(shell, saved);
}

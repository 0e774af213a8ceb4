/* Measures a batch job, and reports and remembers its use. These hooks run as root, and read only what the
 * kernel writes; all else happens in a child with the user's ids. */
#include "base/child.h"
#include "base/file.h"
#include "report/usage.h"
#include "request/lists.h"
#include "rules/judge.h"
#include "spank/batch.h"
#include "spank/latch.h"
#include "spank/plugin.h"
#include "usage/cgroup.h"
#include "usage/store.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { DEADLINE_MILLISECONDS = 5000, LARGEST_MEMBERSHIP = 8192, TIMEOUT_SLACK_SECONDS = 5 };

static struct {
    int steps_latch;
    int64_t started, ended; /* milliseconds */
    int64_t cpu_before;     /* of slurmstepd's own helpers */
    const char *membership;
    int status;
    struct cgroup_usage cgroup;
    struct rusage children;
    bool steps_ran;
} measures = {.steps_latch = -1};

static int64_t cpu_milliseconds(const struct rusage *usage)
{
    return (usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * 1000 +
           (usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) / 1000;
}

void prepare_step(void)
{
    uint32_t job = 0;
    uint32_t step = 0;
    if (spank_get_item(plugin.spank, S_JOB_ID, &job) != ESPANK_SUCCESS ||
        spank_get_item(plugin.spank, S_JOB_STEPID, &step) != ESPANK_SUCCESS)
        return;
    if (step < FIRST_SPECIAL_STEP)
        (void)latch_trip(LATCH_STEPS_RAN, job);
    if (step == BATCH_STEP)
        measures.steps_latch = latch_create(LATCH_STEPS_RAN, job);
    if ((step == BATCH_STEP || step == INTERACTIVE_STEP) && srun_forgets_cpus_per_task(plugin.release))
        (void)latch_create(LATCH_TOLD, job);
}

void note_task_start(void)
{
    pid_t task = 0;
    if (batch_job_id() == 0 || spank_get_item(plugin.spank, S_TASK_PID, &task) != ESPANK_SUCCESS)
        return;
    measures.started = monotonic_milliseconds();
    if (getrusage(RUSAGE_CHILDREN, &measures.children) == 0)
        measures.cpu_before = cpu_milliseconds(&measures.children);
    measures.membership =
        file_read(&plugin.arena, format(&plugin.arena, "/proc/%d/cgroup", (int)task), LARGEST_MEMBERSHIP)
            .bytes;
}

/* slurmstepd removes its cgroups before the last hook. */
void note_task_end(void)
{
    if (measures.started == 0 ||
        spank_get_item(plugin.spank, S_TASK_EXIT_STATUS, &measures.status) != ESPANK_SUCCESS)
        return;
    measures.cgroup = read_cgroup(&plugin.arena, "/sys/fs/cgroup", measures.membership, batch_job_id());
    measures.ended = monotonic_milliseconds();
}

static int64_t granted_cores(struct arena *arena)
{
    const char *list = NULL;
    if (spank_get_item(plugin.spank, S_JOB_ALLOC_CORES, &list) != ESPANK_SUCCESS || list == NULL)
        return 0;
    return count_array_tasks(arena, list); /* the same notation */
}

static enum outcome outcome_of(const struct measured *use)
{
    const bool stopped = WIFSIGNALED(measures.status) &&
                         (WTERMSIG(measures.status) == SIGTERM || WTERMSIG(measures.status) == SIGKILL);
    if (measures.cgroup.out_of_memory)
        return OUT_OF_MEMORY;
    /* A script that traps the signal may exit with 0. */
    if (use->limit_seconds > 0 &&
        use->seconds + (measures.status != 0 ? TIMEOUT_SLACK_SECONDS : 0) >= use->limit_seconds)
        return OUT_OF_TIME;
    return stopped ? CANCELLED : measures.status != 0 ? FAILED : COMPLETED;
}

/* Without a cgroup, only the script's own children are counted, and only those that were waited for. */
static void measure_cpu_and_memory(struct measured *use, bool leaves_processes)
{
    const enum coverage on_node = use->nodes > 1 ? SOME_NODES : WHOLE_JOB;
    const bool children_tell = !measures.steps_ran && use->nodes == 1 && !WIFSIGNALED(measures.status);
    use->cpu_milliseconds = use->peak_megabytes = NOT_MEASURED;
    if (measures.cgroup.cpu_microseconds >= 0) {
        use->cpu_milliseconds = measures.cgroup.cpu_microseconds / 1000;
        use->cpu_coverage = on_node;
    } else if (children_tell && !leaves_processes) {
        use->cpu_milliseconds = cpu_milliseconds(&measures.children) - measures.cpu_before;
    }
    if (measures.cgroup.peak_megabytes >= 0) {
        use->peak_megabytes = measures.cgroup.peak_megabytes;
        use->memory_coverage = on_node;
        use->includes_cache = true;
    } else if (children_tell) {
        use->peak_megabytes = measures.children.ru_maxrss / 1024;
        use->memory_coverage = SCRIPT_ONLY;
    }
}

static struct measured measure(struct arena *arena, const struct rulebook *book, const struct batch *batch,
                               const struct job *job)
{
    const struct partition *const partition =
        site_partition(book->site, value_of(&job->request, OPT_PARTITION));
    const struct subject subject = subject_of(arena, book, partition, job);
    const struct cpu_list cpus = parse_cpu_list(job_environment("SLURM_JOB_CPUS_PER_NODE"));
    const int64_t milliseconds = most(measures.ended - measures.started, 1);
    const int64_t minutes = number_of(
        states(&job->request, OPT_TIME) || batch->note.present ? &job->request : &batch->job.request,
        OPT_TIME);
    struct measured use = {
        .job = is_array_task(batch) ? format(arena, "%s_%s", job_environment("SLURM_ARRAY_JOB_ID"),
                                             job_environment("SLURM_ARRAY_TASK_ID"))
                                    : format(arena, I64, batch_job_id()),
        .may_be_cut_short = subject.work.traps_signals,
        .nodes = cpus.nodes + (int64_t)job->components - 1,
        .tasks = subject.fit.demand.tasks,
        .cpus = cpus.first,
        .cores = least(most(granted_cores(arena), 1), most(cpus.first, 1)),
        .seconds = (milliseconds + 500) / 1000,
        .limit_seconds = minutes != NO_TIME_LIMIT ? minutes * 60 : 0,
        .node_megabytes = batch->grant.node_megabytes,
        .whole_node = subject.fit.whole_node,
        .has_gpus = uses_gpus(&job->request),
        .memory_option = memory_option(&job->request),
        .partition = value_of(&job->request, OPT_PARTITION),
    };
    if (use.seconds > use.limit_seconds + 300) /* the limit was raised while it ran */
        use.limit_seconds = 0;
    use.core_milliseconds = times(use.cores, milliseconds);
    use.outcome = outcome_of(&use);
    measure_cpu_and_memory(&use, subject.work.leaves_processes || !subject.work.understood);
    use.busy_millicores =
        use.cpu_milliseconds >= 0 ? times(use.cpu_milliseconds, 1000) / milliseconds : NOT_MEASURED;
    return use;
}

static void print_report(struct arena *arena, const struct rulebook *book, const struct measured *use)
{
    struct text text = {.arena = arena};
    const struct lesson lesson = lesson_of(arena, book, use);
    put_usage(&text, "hygiene: ", use, &lesson);
    if (use->cpu_milliseconds < 0 || use->cpu_coverage != WHOLE_JOB || use->peak_megabytes < 0 ||
        use->memory_coverage != WHOLE_JOB)
        text_printf(&text,
                    "  not all of the job could be measured here; for that, run: slurm-hygiene report %s\n",
                    use->job);
    print_to_stderr(text_string(&text));
}

static const char *remember(struct arena *arena, const char *folder, const struct batch *batch,
                            const struct measured *use)
{
    const struct past_run run = {
        .job = is_array_task(batch) ? whole_number(job_environment("SLURM_ARRAY_JOB_ID")) : batch_job_id(),
        .ended = time(NULL),
        .failed = use->outcome != COMPLETED,
        .seconds = use->seconds,
        .cores = use->cores,
        .busy_millicores = use->cpu_coverage == WHOLE_JOB ? use->busy_millicores : NOT_MEASURED,
        .megabytes = use->memory_coverage == WHOLE_JOB ? use->peak_megabytes : NOT_MEASURED,
    };
    const uint64_t context =
        batch->note.present ? batch->note.context : job_context(arena, &batch->job, job_environment);
    return history_save(arena, folder, job_identity(&batch->job, context), &run);
}

static void report_in_child(struct arena *arena, const void *context, struct text *reply)
{
    const char *failure = NULL;
    const struct rulebook *const book =
        load_rulebook(arena, &failure); /* a failure was logged as the job started */
    const struct site *const site = book != NULL ? book->site : NULL;
    struct batch batch;
    (void)context;
    if (site == NULL || site->mode == MODE_OFF || (!site->usage.report && site->usage.history == NULL) ||
        !read_batch(arena, &batch))
        return;
    const struct job job = granted_job(arena, site, &batch);
    const struct measured use = measure(arena, book, &batch, &job);
    const bool long_enough = use.seconds >= site->usage.min_runtime;
    if (site->usage.report && long_enough && site->mode != MODE_AUDIT &&
        parse_strictness(value_of(&job.request, OPT_HYGIENE)) != CHECK_OFF)
        print_report(arena, book, &use);
    const char *const folder = history_folder(arena, site, &batch.person);
    const bool is_telling = use.outcome != COMPLETED || !use.may_be_cut_short;
    if (folder != NULL && is_telling && (long_enough || use.outcome == OUT_OF_MEMORY) &&
        (failure = remember(arena, folder, &batch, &use)) != NULL)
        text_printf(reply, "no history was kept in %s: %s", folder, failure);
}

void report_job_end(void)
{
    struct credentials user = {0};
    gid_t *groups = NULL;
    int group_count = 0;
    if (measures.ended == 0 || spank_get_item(plugin.spank, S_JOB_UID, &user.user) != ESPANK_SUCCESS ||
        spank_get_item(plugin.spank, S_JOB_GID, &user.group) != ESPANK_SUCCESS ||
        getrusage(RUSAGE_CHILDREN, &measures.children) != 0)
        return;
    if (spank_get_item(plugin.spank, S_JOB_SUPPLEMENTARY_GIDS, &groups, &group_count) == ESPANK_SUCCESS &&
        group_count > 0) {
        user.groups = groups;
        user.group_count = (size_t)group_count;
    }
    measures.steps_ran = latch_is_tripped(measures.steps_latch);
    const struct child_task task = {.work = report_in_child,
                                    .milliseconds = DEADLINE_MILLISECONDS,
                                    .become = &user,
                                    .keeps_stderr = true};
    const char *failure = NULL;
    const char *const reply = child_run(&plugin.arena, &task, &failure);
    if (reply == NULL || *reply != '\0')
        log_failure(&(struct log_source){plugin.syslog, PHASE_END, batch_job_id()}, user.user,
                    or_else(reply, failure));
}

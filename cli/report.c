/* slurm-hygiene report: a finished job's efficiency, from Slurm's accounting. */
#include "cli.h"
#include "process.h"
#include "report/usage.h"
#include "request/units.h"
#include "sacct.h"

#include <stdlib.h>

/* Accounting samples memory, by default every 30 seconds. */
enum { SECONDS_FOR_SAMPLES = 120 };

#define FIELDS                                                                                               \
    "State,Partition,NodeList,NNodes,AllocCPUS,NTasks,ElapsedRaw,TimelimitRaw,TotalCPU,MaxRSS,AllocTRES,Start,End,JobID"
enum {
    STATE,
    PARTITION,
    NODE_LIST,
    NODES,
    CPUS,
    TASKS,
    ELAPSED,
    LIMIT,
    CPU_TIME,
    LARGEST_TASK,
    RESOURCES,
    START,
    END,
    ID
};

struct memory_change {
    int64_t time, kilobytes;
};

/* One job, or all the tasks of an array. */
struct summary {
    struct measured use;
    int64_t unfinished, finished;
};

struct reporter {
    struct arena *arena;
    const struct site *site;
    const char *wanted;
    struct summary *summaries;
    size_t summary_count;
    /* The job whose steps are being read. */
    struct measured current;
    bool is_open;
    struct memory_change *changes;
    size_t change_count;
    const char *known_nodes;
    int64_t known_threads;
};

/* From the site file if its nodes agree, or else from the nodes themselves. */
static int64_t threads_per_core(struct reporter *reporter, const struct partition *partition,
                                const char *nodes)
{
    bool agree = partition != NULL;
    for (size_t i = 1; agree && i < partition->kind_count; i++)
        agree = partition->kinds[i]->threads_per_core == partition->kinds[0]->threads_per_core;
    if (agree)
        return partition->kinds[0]->threads_per_core;
    if (reporter->known_nodes == NULL) { /* asked once for a whole array */
        const char *const arguments[] = {"sinfo",
                                         "--noheader",
                                         "--exact",
                                         "--format=%c %X %Y",
                                         format(reporter->arena, "--nodes=%s", nodes),
                                         NULL};
        const struct words numbers = words_split(
            reporter->arena,
            process_run(reporter->arena, &(struct process){.arguments = arguments, .patience_seconds = 5})
                .output,
            " \n");
        reporter->known_nodes = arguments[4];
        reporter->known_threads = 1;
        for (size_t i = 0; i + 2 < numbers.count; i += 3)
            reporter->known_threads = most(
                reporter->known_threads,
                whole_number(numbers.items[i]) /
                    most(times(whole_number(numbers.items[i + 1]), whole_number(numbers.items[i + 2])), 1));
    }
    return reporter->known_threads;
}

static int by_time(const void *one, const void *other)
{
    const struct memory_change *const a = one;
    const struct memory_change *const b = other;
    return a->time != b->time ? (a->time > b->time) - (a->time < b->time)
                              : (a->kilobytes > b->kilobytes) - (a->kilobytes < b->kilobytes);
}

/* Steps that overlap are added up, so the figure errs upwards. */
static int64_t peak_megabytes(struct reporter *reporter)
{
    int64_t held = 0;
    int64_t peak = 0;
    if (reporter->change_count > 0)
        qsort(reporter->changes, reporter->change_count, sizeof *reporter->changes, by_time);
    for (size_t i = 0; i < reporter->change_count; i++)
        peak = most(peak, held += reporter->changes[i].kilobytes);
    reporter->change_count = 0;
    return peak > 0 ? divide_up(peak, 1024) : NOT_MEASURED;
}

static struct summary *summary_for(struct reporter *reporter, const char *id)
{
    const bool whole_array = strchr(id, '_') != NULL && strchr(reporter->wanted, '_') == NULL;
    const char *const name = arena_copy(reporter->arena, id, whole_array ? strcspn(id, "_") : strlen(id));
    for (size_t i = 0; i < reporter->summary_count; i++)
        if (same(reporter->summaries[i].use.job, name))
            return &reporter->summaries[i];
    reporter->summaries = arena_extend(reporter->arena, reporter->summaries, reporter->summary_count,
                                       sizeof *reporter->summaries);
    reporter->summaries[reporter->summary_count] =
        (struct summary){.use = {.job = name, .array_tasks = whole_array}};
    return &reporter->summaries[reporter->summary_count++];
}

static void close_job(struct reporter *reporter)
{
    if (!reporter->is_open)
        return;
    reporter->is_open = false;
    struct measured one = reporter->current;
    struct summary *const summary = summary_for(reporter, one.job);
    const struct measured all = summary->use;
    one.peak_megabytes = peak_megabytes(reporter);
    if (one.cpu_milliseconds == 0 && one.peak_megabytes < 0) /* no jobacct_gather plugin */
        one.cpu_milliseconds = NOT_MEASURED;
    one.busy_millicores = one.cpu_milliseconds / most(one.seconds, 1);
    one.job = all.job;
    one.array_tasks = all.array_tasks > 0 ? summary->finished + 1 : 0;
    if (summary->finished++ > 0) {
        one.outcome = all.outcome > one.outcome ? all.outcome : one.outcome;
        one.seconds = most(all.seconds, one.seconds);
        one.tasks = most(all.tasks, one.tasks);
        one.core_milliseconds = plus(all.core_milliseconds, one.core_milliseconds);
        one.cpu_milliseconds = all.cpu_milliseconds < 0 && one.cpu_milliseconds < 0
                                   ? NOT_MEASURED
                                   : plus(most(all.cpu_milliseconds, 0), most(one.cpu_milliseconds, 0));
        one.busy_millicores = most(all.busy_millicores, one.busy_millicores);
        one.peak_megabytes = most(all.peak_megabytes, one.peak_megabytes);
    }
    one.peak_may_be_low = one.seconds < SECONDS_FOR_SAMPLES;
    summary->use = one;
}

static enum outcome outcome_of(const char *state)
{
    return starts_with(state, "COMPLETED")   ? COMPLETED
           : starts_with(state, "OUT_OF_ME") ? OUT_OF_MEMORY
           : starts_with(state, "TIMEOUT")   ? OUT_OF_TIME
           : starts_with(state, "FAILED")    ? FAILED
                                             : CANCELLED;
}

static void open_job(struct reporter *reporter, const char *const *fields)
{
    const int64_t cpus = whole_number(fields[CPUS]);
    if (listed("PENDING RUNNING SUSPENDED REQUEUED RESIZING", fields[STATE])) {
        summary_for(reporter, fields[ID])->unfinished++;
        return;
    }
    if (cpus <= 0 || *fields[RESOURCES] == '\0')
        return; /* it never started */
    const struct partition *const partition = site_partition(reporter->site, fields[PARTITION]);
    const int64_t nodes = most(whole_number(fields[NODES]), 1);
    const int64_t seconds = most(whole_number(fields[ELAPSED]), 0);
    const int64_t cores = divide_up(cpus, threads_per_core(reporter, partition, fields[NODE_LIST]));
    reporter->is_open = true;
    reporter->current = (struct measured){
        .job = arena_string(reporter->arena, fields[ID]),
        .outcome = outcome_of(fields[STATE]),
        .nodes = nodes,
        .tasks = 1,
        .tasks_unknown = true,
        .cores = cores,
        .cpus = cpus,
        .seconds = seconds,
        .limit_seconds = times(most(whole_number(fields[LIMIT]), 0), 60),
        .core_milliseconds = times(times(cores, seconds), 1000),
        .cpu_milliseconds = sacct_milliseconds(fields[CPU_TIME]),
        .node_megabytes =
            most(sacct_kilobytes(sacct_resource(reporter->arena, fields[RESOURCES], "mem")), 0) / 1024 /
            nodes,
        .whole_node = partition != NULL && partition->whole_node,
        .has_gpus = strstr(fields[RESOURCES], "gres/") != NULL,
        .memory_option = OPTION_COUNT,
        .partition = arena_string(reporter->arena, fields[PARTITION]),
    };
}

static void add_change(struct reporter *reporter, int64_t time, int64_t kilobytes)
{
    reporter->changes =
        arena_extend(reporter->arena, reporter->changes, reporter->change_count, sizeof *reporter->changes);
    reporter->changes[reporter->change_count++] = (struct memory_change){time, kilobytes};
}

static void take_record(void *context, const char *const *fields)
{
    struct reporter *const reporter = context;
    if (strchr(fields[ID], '.') == NULL) {
        close_job(reporter);
        open_job(reporter, fields);
        return;
    }
    const int64_t tasks = most(whole_number(fields[TASKS]), 1);
    const int64_t kilobytes =
        least(times(sacct_kilobytes(fields[LARGEST_TASK]), divide_up(tasks, whole_number(fields[NODES]))),
              INT64_C(1) << 40);
    if (!reporter->is_open || ends_with(fields[ID], ".extern"))
        return;
    reporter->current.tasks = most(reporter->current.tasks, tasks);
    if (starts_with(fields[STATE], "OUT_OF_ME"))
        reporter->current.outcome = OUT_OF_MEMORY;
    if (kilobytes > 0) {
        add_change(reporter, whole_number(fields[START]), kilobytes);
        add_change(reporter, most(whole_number(fields[END]), whole_number(fields[START]) + 1), -kilobytes);
    }
}

static enum exit_status report_one(const struct invocation *invocation, const struct site *site,
                                   const char *id)
{
    struct arena *const arena = invocation->arena;
    struct reporter reporter = {.arena = arena, .site = site, .wanted = id};
    struct words options = {0};
    if (!is_digit(id[0]) || id[strspn(id, "0123456789_+")] != '\0')
        return complain(arena, "\"%s\" is no job id; write 1234, or 1234_7 for one task of an array", id);
    words_add(arena, &options, format(arena, "--jobs=%s", id));
    const char *const failure = sacct_run(arena, options, FIELDS, take_record, &reporter);
    if (failure != NULL)
        return complain(arena, "accounting could not be read: %s", failure);
    close_job(&reporter);
    if (reporter.summary_count == 0)
        return complain(arena, "accounting has no job %s that ran", id);
    enum exit_status status = STATUS_CLEAN;
    for (size_t i = 0; i < reporter.summary_count; i++) {
        const struct summary *const summary = &reporter.summaries[i];
        struct text text = {.arena = arena};
        const struct lesson lesson = lesson_of(arena, rulebook_new(arena, site), &summary->use);
        if (summary->finished == 0)
            status = complain(arena, "job %s has not finished yet", summary->use.job);
        else if (invocation->format == FORMAT_JSON)
            put_usage_json(&text, &summary->use, &lesson);
        else
            put_usage(&text, "", &summary->use, &lesson);
        print_text(&text);
        if (summary->finished > 0 && summary->unfinished > 0)
            (void)complain(arena, "array %s has tasks that have not finished yet", summary->use.job);
    }
    return status;
}

enum exit_status run_report(const struct invocation *invocation)
{
    const struct site *site = open_site(invocation, true);
    if (site == NULL && invocation->config != NULL)
        return STATUS_FAILED;
    site = site != NULL ? site : site_empty(invocation->arena);
    const struct words ids =
        words_split(invocation->arena, words_join(invocation->arena, invocation->operands, ","), ",");
    enum exit_status status = STATUS_CLEAN;
    for (size_t i = 0; i < ids.count; i++)
        status = report_one(invocation, site, ids.items[i]) == STATUS_CLEAN ? status : STATUS_FAILED;
    return status;
}

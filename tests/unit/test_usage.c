/* cgroups on folder trees, the advice after a run, and history on disk. */
#include "judging.h"

#include "usage/cgroup.h"
#include "usage/efficiency.h"
#include "usage/store.h"

#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *inside(const char *path)
{
    return format(&arena, "%s/%s", temporary_folder(), path);
}

static size_t count_matches(const char *pattern)
{
    glob_t found = {0};
    const size_t count = glob(inside(pattern), 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

static void cgroup_version_2(void)
{
    write_file(inside("slurm/job_7/cpu.stat"), "usage_usec 2500000\nuser_usec 1\n");
    struct cgroup_usage usage =
        read_cgroup(&arena, temporary_folder(), "0::/slurm/job_7/step_batch/user/task_0\n", 7);
    assert_true(usage.cpu_microseconds == 2500000 && usage.peak_megabytes == NOT_MEASURED &&
                !usage.out_of_memory);
    write_file(inside("slurm/sFNDM35NQ39R00/memory.peak"), "314572800\n");
    write_file(inside("slurm/sFNDM35NQ39R00/memory.events"), "oom 3\noom_kill 1\n");
    usage = read_cgroup(&arena, temporary_folder(), "0::/slurm/sFNDM35NQ39R00/step_batch/user\n", 7);
    assert_true(usage.peak_megabytes == 300 && usage.out_of_memory);
}

static void cgroup_version_1(void)
{
    write_file(inside("cpu,cpuacct/slurm/uid_5/job_7/cpuacct.usage"), "11458870000000000\n");
    write_file(inside("memory/slurm/uid_5/job_7/memory.max_usage_in_bytes"), "1048577\n");
    write_file(inside("memory/slurm/uid_5/job_7/step_batch/task_0/memory.oom_control"),
               "oom_kill_disable 0\noom_kill 2\n");
    const struct cgroup_usage usage = read_cgroup(
        &arena, temporary_folder(),
        "4:memory:/slurm/uid_5/job_7/step_batch/task_0\n3:cpu,cpuacct:/slurm/uid_5/job_7/step_batch\n0::/init.scope\n",
        7);
    assert_true(usage.cpu_microseconds == 11458870000000 && usage.peak_megabytes == 2 && usage.out_of_memory);
}

static void cgroup_of_something_else_is_not_read(void)
{
    write_file(inside("slurm/job_6/memory.peak"), "1048576\n");
    write_file(inside("system.slice/memory.peak"), "1048576\n");
    assert_int_equal(
        read_cgroup(&arena, temporary_folder(), "0::/slurm/job_6/step_batch\n", 7).peak_megabytes,
        NOT_MEASURED);
    assert_int_equal(read_cgroup(&arena, temporary_folder(), "0::/system.slice\n", 7).peak_megabytes,
                     NOT_MEASURED);
}

static const char *advice_for(struct measured use)
{
    return words_join(&arena, better_request(&arena, &use, 0), " ");
}

static void advice_rests_only_on_whole_figures(void)
{
    const struct measured idle = {.nodes = 1,
                                  .tasks = 1,
                                  .cores = 16,
                                  .cpus = 16,
                                  .seconds = 3600,
                                  .limit_seconds = 36000,
                                  .core_milliseconds = 57600000,
                                  .cpu_milliseconds = 7200000,
                                  .busy_millicores = 2000,
                                  .peak_megabytes = 9216,
                                  .node_megabytes = 204800,
                                  .memory_option = OPT_MEM};
    struct measured use = idle;
    assert_string_equal(advice_for(use), "--cpus-per-task=3 --mem=12G --time=01:30:00");
    use.memory_coverage = SCRIPT_ONLY;
    use.cpu_coverage = SOME_NODES;
    assert_string_equal(advice_for(use), "--time=01:30:00");
    use = idle;
    use.outcome = OUT_OF_MEMORY;
    assert_string_equal(advice_for(use), "--mem=400G");
    use.outcome = OUT_OF_TIME;
    assert_string_equal(advice_for(use), "--time=20:00:00");
    use.outcome = FAILED;
    assert_string_equal(advice_for(use), "");
    use.cpu_milliseconds = 2 * use.core_milliseconds;
    assert_int_equal(cpu_efficiency(&use), 10000);
}

static const struct past_run a_run = {7, 1000, 0, 60, 4, 1500, 900};

static void format_1_is_read_and_written(void)
{
    static const char record[] =
        "slurm-hygiene history 1\njob=7 ended=1000 failed=0 seconds=60 cores=4 busy_millicores=1500 megabytes=-\nend\n";
    struct history history = {0};
    assert_true(history_parse(&history, record));
    assert_string_equal(history_format(&arena, &history), record);
    for (size_t length = 0; length < strlen(record); length++)
        assert_false(history_parse(&history, arena_copy(&arena, record, length)));
    const struct job job = test_job("", "./a", NULL);
    assert_int_equal(job_identity(&job, job_context(&arena, &job, NULL)),
                     UINT64_C(0x505f1b55ed8111c6)); /* names the folder, so it must not change */
}

static void a_thousand_tasks_end_together(void)
{
    enum { TASKS = 1000 };
    const char *const folder = inside("history");
    int gate[2];
    assert_int_equal(pipe(gate), 0);
    for (int64_t task = 0; task < TASKS; task++) {
        if (fork() != 0)
            continue;
        char byte = 0;
        close(gate[1]);
        const struct past_run run = {7, 1000, 0, task * 7 % TASKS, 4, TASKS - task, task};
        _exit(read(gate[0], &byte, 1) != 0 || history_save(&arena, folder, 1, &run) != NULL);
    }
    close(gate[0]);
    close(gate[1]);
    int status = 0;
    for (int ended = 0; ended < TASKS; ended++)
        assert_true(wait(&status) > 0 && status == 0);
    const struct history history = history_load(&arena, folder, 1);
    assert_int_equal(history.count, 1);
    assert_true(history.runs[0].seconds == TASKS - 1 && history.runs[0].busy_millicores == TASKS &&
                history.runs[0].megabytes == TASKS - 1);
    assert_true(count_matches("history/*/*") <= 8);
}

static void space_is_bounded(void)
{
    write_file(inside("history/notes.txt"), "the user's own");
    for (int64_t job = 0; job < JOBS_KEPT + 20; job++)
        assert_null(history_save(&arena, inside("history"), (uint64_t)job, &a_run));
    for (int64_t job = 10; job < 30; job++)
        assert_null(
            history_save(&arena, inside("history"), 1, &(struct past_run){job, 1000 + job, 0, 60, 4, 1, 1}));
    const struct history history = history_load(&arena, inside("history"), 1);
    assert_true(history.count == RUNS_KEPT && history.runs[0].job == 29 &&
                history.runs[RUNS_KEPT - 1].job == 25);
    assert_int_equal(count_matches("history/*/*"), JOBS_KEPT);
    assert_int_equal(count_matches("history/notes.txt"), 1);
}

static void torn_and_later_records(void)
{
    write_file(inside("history/0000000000000001/000000000000000a.txt"),
               "slurm-hygiene history 1\njob=1 ended=");
    write_file(inside("history/0000000000000001/000000000000000b.txt"), "slurm-hygiene history 2\nend\n");
    assert_int_equal(history_load(&arena, inside("history"), 1).count, 0);
    assert_null(history_save(&arena, inside("history"), 1, &a_run));
    assert_int_equal(history_load(&arena, inside("history"), 1).count, 1);
    assert_int_equal(count_matches("history/*/000000000000000[ab].txt"), 1);
}

static void links_are_not_followed(void)
{
    write_file(inside("elsewhere/file"), "");
    write_file(inside("history/file"), "");
    assert_true(symlink(inside("elsewhere"), inside("link")) == 0 &&
                symlink(inside("elsewhere"), inside("history/0000000000000001")) == 0);
    assert_non_null(history_save(&arena, inside("link"), 1, &a_run));
    assert_non_null(history_save(&arena, inside("history"), 1, &a_run));
    assert_int_equal(count_matches("elsewhere/*"), 1);
}

static void a_full_disk_keeps_the_old_record(void)
{
    struct rlimit limit;
    assert_null(history_save(&arena, inside("history"), 1, &a_run));
    assert_true(getrlimit(RLIMIT_FSIZE, &limit) == 0 && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){10, limit.rlim_max}), 0);
    const char *const cause =
        history_save(&arena, inside("history"), 1, &(struct past_run){8, 2000, 0, 1, 1, 1, 1});
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
    assert_non_null(cause);
    assert_int_equal(history_load(&arena, inside("history"), 1).runs[0].job, 7);
    assert_int_equal(count_matches("history/*/*"), 1);
}

int main(void)
{
    static const struct named_test tests[] = {
        NAMED(cgroup_version_2),
        NAMED(cgroup_version_1),
        NAMED(cgroup_of_something_else_is_not_read),
        NAMED(advice_rests_only_on_whole_figures),
        NAMED(format_1_is_read_and_written),
        NAMED(a_thousand_tasks_end_together),
        NAMED(space_is_bounded),
        NAMED(torn_and_later_records),
        NAMED(links_are_not_followed),
        NAMED(a_full_disk_keeps_the_old_record),
    };
    return RUN_TABLE(tests, run_named);
}

#include "usage/cgroup.h"

#include "base/file.h"
#include "base/number.h"

#include <inttypes.h>

enum { LARGEST_COUNTER_FILE = 16384, MEGABYTE = 1 << 20 };

/* The number that a file holds, or that follows "key " on one of its lines. */
static int64_t read_counter(struct arena *arena, const char *folder, const char *name, const char *key)
{
    const char *at = file_read(arena, format(arena, "%s/%s", folder, name), LARGEST_COUNTER_FILE).bytes;
    while (at != NULL && !starts_with(at, key))
        at = (at = strchr(at, '\n')) != NULL ? at + 1 : NULL;
    if (at == NULL)
        return NOT_MEASURED;
    at += strlen(key);
    /* Nanoseconds outgrow read_digits after a few days on a large node. */
    int64_t value = is_digit(*at) ? 0 : NOT_MEASURED;
    for (; is_digit(*at); at++)
        value = plus(times(value, 10), *at - '0');
    return value;
}

/* The part of a path up to this job's own folder. NULL if Slurm did not put the process there. */
static const char *job_path(struct arena *arena, const char *path, int64_t job_id)
{
    const char *const step = strstr(path, "/step_batch");
    if (step == NULL || strstr(path, "..") != NULL)
        return NULL;
    const char *const job = arena_copy(arena, path, (size_t)(step - path));
    /* From 26.05 the folder is named by an id that the plugin is not told. */
    return starts_with(base_name(job), "job_") && whole_number(base_name(job) + 4) != job_id ? NULL : job;
}

static void read_memory(struct arena *arena, const char *folder, const char *name, struct cgroup_usage *usage)
{
    const int64_t bytes = read_counter(arena, folder, name, "");
    if (bytes > 0)
        usage->peak_megabytes = divide_up(bytes, MEGABYTE);
}

struct cgroup_usage read_cgroup(struct arena *arena, const char *root, const char *membership, int64_t job_id)
{
    struct cgroup_usage usage = {NOT_MEASURED, NOT_MEASURED, false};
    const struct words lines = words_split(arena, membership, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        const char *const first = strchr(lines.items[i], ':');
        const char *const second = first != NULL ? strchr(first + 1, ':') : NULL;
        const char *const job = second != NULL ? job_path(arena, second + 1, job_id) : NULL;
        if (job == NULL)
            continue;
        const char *const list = arena_copy(arena, first + 1, (size_t)(second - first - 1));
        const struct words controllers = words_split(arena, list, ",");
        const char *const folder = format(arena, "%s/%s%s", root, list, job);
        if (controllers.count == 0) {
            usage.cpu_microseconds =
                most(usage.cpu_microseconds, read_counter(arena, folder, "cpu.stat", "usage_usec "));
            usage.out_of_memory |= read_counter(arena, folder, "memory.events", "oom_kill ") > 0;
            read_memory(arena, folder, "memory.peak", &usage);
        }
        if (words_have(controllers, "cpuacct")) {
            const int64_t nanoseconds = read_counter(arena, folder, "cpuacct.usage", "");
            usage.cpu_microseconds = nanoseconds >= 0 ? nanoseconds / 1000 : NOT_MEASURED;
        }
        if (words_have(controllers, "memory")) {
            /* Version 1 counts a kill only in the victim's own cgroup. */
            const char *const task = format(arena, "%s/%s%s", root, list, second + 1);
            usage.out_of_memory |= read_counter(arena, folder, "memory.oom_control", "oom_kill ") > 0 ||
                                   read_counter(arena, task, "memory.oom_control", "oom_kill ") > 0;
            read_memory(arena, folder, "memory.max_usage_in_bytes", &usage);
        }
    }
    return usage;
}

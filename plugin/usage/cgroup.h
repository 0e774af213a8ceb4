/* What a job's cgroup on this node has counted. */
#pragma once
#include "usage/history.h"

struct cgroup_usage {
    int64_t cpu_microseconds; /* NOT_MEASURED where the kernel or the set-up does not tell */
    int64_t peak_megabytes;   /* likewise; includes the page cache */
    bool out_of_memory;
};

/* `membership` is /proc/PID/cgroup of the batch script, and `root` is normally /sys/fs/cgroup. */
struct cgroup_usage read_cgroup(struct arena *arena, const char *root, const char *membership,
                                int64_t job_id);

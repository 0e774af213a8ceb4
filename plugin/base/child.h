/* Work in a child process with a deadline, so that a hang or a crash costs only its result. */
#pragma once
#include "base/text.h"

#include <sys/types.h>

struct credentials {
    uid_t user;
    gid_t group;
    const gid_t *groups;
    size_t group_count;
};

struct child_task {
    void (*work)(struct arena *arena, const void *context, struct text *reply);
    const void *context;
    int64_t milliseconds;
    const struct credentials *become; /* NULL keeps the caller's ids */
    bool keeps_stderr;                /* every other descriptor is closed */
};

/* Returns the child's whole reply, or NULL with the cause in *failure. */
const char *child_run(struct arena *arena, const struct child_task *task, const char **failure);

int64_t monotonic_milliseconds(void);

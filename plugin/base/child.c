#include "base/child.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { REPLY_DESCRIPTOR = 3, LONGEST_REPLY = 1 << 20, REAP_MILLISECONDS = 20 };

int64_t monotonic_milliseconds(void)
{
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static bool become(const struct credentials *ids)
{
    if (getuid() == 0 && (seteuid(0) != 0 || setgroups(ids->group_count, ids->groups) != 0))
        return false;
    if (getuid() != 0 && getuid() == ids->user)
        return true; /* a cluster that one user runs alone */
    return setresgid(ids->group, ids->group, ids->group) == 0 &&
           setresuid(ids->user, ids->user, ids->user) == 0;
}

/* A child stuck in the kernel must not hold the caller's pipes open. */
static bool keep_only(int reply, bool keeps_stderr)
{
    if (dup2(reply, REPLY_DESCRIPTOR) < 0)
        return false;
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    if (!keeps_stderr)
        close(STDERR_FILENO);
#ifdef SYS_close_range
    if (syscall(SYS_close_range, REPLY_DESCRIPTOR + 1, ~0U, 0) == 0)
        return true;
#endif
    for (int descriptor = REPLY_DESCRIPTOR + 1; descriptor < 1024; descriptor++)
        close(descriptor);
    return true;
}

struct in_child {
    struct arena arena;
    const struct child_task *task;
};

static void work_and_reply(void *context)
{
    struct in_child *const child = context;
    struct text reply = {.arena = &child->arena};
    child->task->work(&child->arena, child->task->context, &reply);
    /* The terminator tells a whole reply from a torn one. */
    (void)write_all(REPLY_DESCRIPTOR, text_string(&reply), strlen(text_string(&reply)) + 1);
}

static _Noreturn void run_in_child(const struct child_task *task, int reply)
{
    struct in_child child = {.task = task};
    if (keep_only(reply, task->keeps_stderr) && (task->become == NULL || become(task->become))) {
        (void)prctl(PR_SET_DUMPABLE, 0); /* it holds a copy of the host process's memory */
        (void)arena_guard(&child.arena, work_and_reply, &child);
    }
    _exit(0);
}

static bool readable_before(int descriptor, int64_t deadline)
{
    for (;;) {
        const int64_t left = deadline - monotonic_milliseconds();
        struct pollfd wanted = {.fd = descriptor, .events = POLLIN};
        const int ready = left > 0 ? poll(&wanted, 1, (int)left) : 0;
        if (ready >= 0 || errno != EINTR)
            return ready > 0;
    }
}

/* Reads until the child exits. Returns NULL if that gave a whole reply, or else the cause. */
static const char *collect(int descriptor, int64_t deadline, char *reply, bool *exited)
{
    size_t length = 0;
    while (readable_before(descriptor, deadline)) {
        const ssize_t got = read(descriptor, reply + length, LONGEST_REPLY - length);
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0) {
            *exited = got == 0 && length < LONGEST_REPLY;
            return length > 0 && reply[length - 1] == '\0' ? NULL : "the checking process died";
        }
        length += (size_t)got;
    }
    return "the checking process overran its deadline";
}

static void reap(pid_t child, bool exited)
{
    if (exited) {
        while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
            continue;
        return;
    }
    (void)kill(child, SIGKILL);
    for (int waited = 0; waited < REAP_MILLISECONDS && waitpid(child, NULL, WNOHANG) == 0; waited++)
        (void)poll(NULL, 0, 1);
}

const char *child_run(struct arena *arena, const struct child_task *task, const char **failure)
{
    /* Only the pages that the reply reaches are ever touched. */
    char *const reply = arena_try(arena, LONGEST_REPLY);
    if (reply == NULL)
        arena_fail(arena);
    const int64_t deadline = monotonic_milliseconds() + task->milliseconds;
    int ends[2];
    *failure = "no process could be started for the check";
    if (pipe2(ends, O_CLOEXEC) != 0)
        return NULL;
    const pid_t child = fork();
    if (child == 0)
        run_in_child(task, ends[1]);
    close(ends[1]);
    if (child > 0) {
        bool exited = false;
        *failure = collect(ends[0], deadline, reply, &exited);
        reap(child, exited);
    }
    close(ends[0]);
    return *failure == NULL ? reply : NULL;
}

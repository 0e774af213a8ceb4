#include "spank/output.h"

#include "base/file.h"
#include "spank/options.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define ASIDE_FILE "slurm-hygiene.out"
enum { ASIDE_MILLISECONDS = 1000 };

/* A pipe with no reader and a file at its size limit raise signals that would end the host process, and a
 * terminal may stop it. The host's own handlers and pending signals stay as they were. */
static bool write_harmlessly(int descriptor, const char *text)
{
    static const int signals[] = {SIGPIPE, SIGXFSZ, SIGTTOU};
    sigset_t ours, before, pending;
    sigemptyset(&ours);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaddset(&ours, signals[i]);
    if (sigprocmask(SIG_BLOCK, &ours, &before) != 0 || sigpending(&pending) != 0)
        return false;
    const bool written = write_all(descriptor, text, strlen(text));
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        if (sigismember(&pending, signals[i]) == 1)
            sigdelset(&ours, signals[i]);
    while (!written && sigtimedwait(&ours, NULL, &(struct timespec){0}) > 0)
        continue;
    (void)sigprocmask(SIG_SETMASK, &before, NULL);
    return written;
}

void print_to_stderr(const char *text)
{
    if (*text != '\0')
        (void)write_harmlessly(STDERR_FILENO, text);
}

enum audience reader_of_stderr(void)
{
    struct stat out;
    struct stat err;
    const bool merged = fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &err) == 0 &&
                        (S_ISFIFO(out.st_mode) || S_ISSOCK(out.st_mode)) && out.st_dev == err.st_dev &&
                        out.st_ino == err.st_ino;
    if (!merged || option_is_set("test-only"))
        return A_PERSON;
    return option_is_set("parsable") ? A_PARSER : A_PROGRAM;
}

static bool print_to_terminal(const char *text)
{
    const int terminal = open("/dev/tty", O_WRONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (terminal < 0)
        return false;
    const bool written = write_harmlessly(terminal, text);
    close(terminal);
    return written;
}

/* The folder may be shared, so a file that another user could have planted is passed over. */
static bool append_to_own_file(const char *path, const char *text)
{
    const int file =
        open(path, O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, 0666);
    if (file < 0)
        return false;
    struct stat status;
    const bool written = fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid() &&
                         status.st_nlink == 1 && write_harmlessly(file, text);
    close(file);
    return written;
}

static void append_in_child(struct arena *arena, const void *text, struct text *reply)
{
    const char *const in_home = path_from(arena, getenv("HOME"), ASIDE_FILE);
    (void)reply;
    if (!append_to_own_file(ASIDE_FILE, text) && in_home != NULL)
        (void)append_to_own_file(in_home, text);
}

void print_aside(struct arena *arena, const char *text)
{
    const struct child_task task = {
        .work = append_in_child, .context = text, .milliseconds = ASIDE_MILLISECONDS};
    const char *failure = NULL;
    if (*text != '\0' && !print_to_terminal(text))
        (void)child_run(arena, &task, &failure);
}

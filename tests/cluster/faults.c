/* Preloaded into real Slurm programs to make things go wrong under the plugin.
 *
 * Opening a file that has a NAME.fault beside it does what that says: "crash", "kill" or "hang".
 * FAULT_ALLOCATION=N fails the plugin's Nth allocation. */
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

void *__libc_malloc(size_t size); /* NOLINT(bugprone-reserved-identifier): glibc's own name */

static void misbehave(const char *path)
{
    char name[4096];
    char action[8] = "";
    (void)snprintf(name, sizeof name, "%s.fault", path);
    const int file = (int)syscall(SYS_openat, AT_FDCWD, name, O_RDONLY);
    if (file < 0)
        return;
    const ssize_t length = read(file, action, sizeof action - 1);
    close(file);
    if (length > 0 && strcmp(action, "hang") == 0)
        sleep(600);
    (void)raise(strcmp(action, "kill") == 0 ? SIGKILL : SIGSEGV);
}

int openat(int folder, const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    const unsigned mode = (flags & O_CREAT) != 0 ? va_arg(rest, unsigned) : 0;
    va_end(rest);
    if (path[0] == '/')
        misbehave(path);
    return (int)syscall(SYS_openat, folder, path, flags, mode);
}

void *malloc(size_t size)
{
    static long count;
    const char *const chosen = getenv("FAULT_ALLOCATION");
    Dl_info caller;
    if (chosen != NULL && dladdr(__builtin_return_address(0), &caller) != 0 &&
        strstr(caller.dli_fname, "hygiene.so") != NULL && ++count == strtol(chosen, NULL, 10))
        return NULL;
    return __libc_malloc(size);
}

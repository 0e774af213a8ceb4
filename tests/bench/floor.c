/* The floor for the benchmarks: a plugin that does what ours cannot avoid, and checks nothing. libconfig
 * parses the site file, Slurm gives its options, and a child does what may hang. plugstack.conf: floor.so
 * SITE-FILE [FILE-FOR-THE-CHILD...] */
#include <dlfcn.h>
#include <fcntl.h>
#include <libconfig.h>
#include <slurm/slurm.h>
#include <slurm/spank.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

SPANK_PLUGIN(floor, 1)

static bool parse_site(const char *path)
{
    config_t config;
    config_init(&config);
    const bool parsed = config_read_file(&config, path) == CONFIG_TRUE;
    config_destroy(&config);
    return parsed;
}

static bool walk_options(void)
{
    bool (*next_set)(void *options, char **name, char **value, size_t *cursor) = NULL;
    void *const address = dlsym(RTLD_DEFAULT, "slurm_option_get_next_set");
    void *const options = dlsym(RTLD_DEFAULT, "opt");
    char *name = NULL;
    char *value = NULL;
    memcpy(&next_set, &address, sizeof address);
    for (size_t cursor = 0; address != NULL && next_set(options, &name, &value, &cursor);)
        continue;
    return name != NULL;
}

static bool read_files(int count, char **paths)
{
    static char bytes[1 << 16];
    for (int i = 0; i < count; i++)
        if (read(open(paths[i], O_RDONLY | O_CLOEXEC), bytes, sizeof bytes) <= 0)
            return false;
    return true;
}

static bool succeeded(pid_t child)
{
    int status = 1;
    return waitpid(child, &status, 0) == child && status == 0;
}

int slurm_spank_init_post_opt(__attribute__((unused)) spank_t spank, int count, char **arguments)
{
    if (spank_context() != S_CTX_ALLOCATOR)
        return ESPANK_SUCCESS;
    if (!parse_site(arguments[0]) || !walk_options())
        return -1;
    if (count == 1)
        return ESPANK_SUCCESS;
    const pid_t child = fork();
    if (child == 0)
        _exit(!read_files(count - 1, arguments + 1));
    return succeeded(child) ? ESPANK_SUCCESS : -1;
}

int slurm_spank_task_init(__attribute__((unused)) spank_t spank, __attribute__((unused)) int count,
                          char **arguments)
{
    const pid_t child = fork();
    if (child == 0)
        _exit(!parse_site(arguments[0]));
    return succeeded(child) ? ESPANK_SUCCESS : -1;
}

/* Finds and opens the site file. */
#include "site/site.h"

#include "base/file.h"
#include "site/trust.h"

#include <stdlib.h>
#include <unistd.h>

#ifndef SLURM_CONF_DIR
#define SLURM_CONF_DIR "/etc/slurm"
#endif

enum { LARGEST_SITE_FILE = 1 << 20 };

struct site *site_load(struct arena *arena, struct words rule_ids, const char *path, const char **error,
                       const char **distrust)
{
    const struct file file = file_read(arena, path, LARGEST_SITE_FILE);
    if (file.bytes == NULL || file.truncated) {
        *error = format(arena, "%s: %s", path, or_else(file.error, "larger than 1 MiB"));
        return NULL;
    }
    const char *const doubt = why_untrusted(&file.status);
    *distrust = doubt != NULL ? format(arena, "%s: %s", path, doubt) : NULL;
    return site_parse(arena, rule_ids, path, file.bytes, file.length, error);
}

const char *slurm_conf_path(void)
{
    static const char configless[] = "/run/slurm/conf/slurm.conf";
    static const char usual[] = SLURM_CONF_DIR "/slurm.conf";
    const char *const chosen = getenv("SLURM_CONF");
    if (chosen != NULL && *chosen != '\0')
        return chosen;
    return access(usual, F_OK) != 0 && access(configless, F_OK) == 0 ? configless : usual;
}

const char *default_site_path(struct arena *arena)
{
    const char *const conf = slurm_conf_path();
    return format(arena, "%.*shygiene.conf", (int)(base_name(conf) - conf), conf);
}

const struct partition *site_partition(const struct site *site, const char *name)
{
    for (size_t i = 0; i < site->partition_count; i++)
        if (same(site->partitions[i].name, name))
            return &site->partitions[i];
    return NULL;
}

const struct rule_level *chosen_level(const struct policy *policy, const char *rule)
{
    const struct rule_level *chosen = policy->levels;
    while (chosen != NULL && !same(chosen->id, rule))
        chosen = chosen->next;
    return chosen;
}

const char *level_name(enum level level)
{
    static const char names[][8] = {"off", "note", "warning", "error"};
    return names[level];
}

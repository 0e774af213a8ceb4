/* Who may own a site file. */
#pragma once
#include <stdbool.h>
#include <sys/stat.h>

/* root, the user "slurm", or whoever owns slurm.conf. */
bool is_administrator(uid_t user);
/* NULL if the plugin may obey a file with this owner and mode. One's own files are good enough for oneself.
 */
const char *why_untrusted(const struct stat *status);

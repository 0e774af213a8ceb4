#include "site/trust.h"

#include "site/site.h"

#include <pwd.h>
#include <unistd.h>

bool is_administrator(uid_t user)
{
    struct stat conf;
    if (user == 0 || (stat(slurm_conf_path(), &conf) == 0 && conf.st_uid == user))
        return true;
    const struct passwd *const slurm = getpwnam("slurm");
    return slurm != NULL && slurm->pw_uid == user;
}

const char *why_untrusted(const struct stat *status)
{
    if ((status->st_mode & S_IWOTH) != 0)
        return "any user can write it";
    if (status->st_uid != geteuid() && !is_administrator(status->st_uid))
        return "its owner is not root, slurm or the owner of slurm.conf";
    return NULL;
}

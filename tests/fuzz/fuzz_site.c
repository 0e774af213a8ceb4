/* The site file, and the rules under whatever it says. */
#include "harness.h"

void fuzz(struct arena *arena, const char *text, size_t length)
{
    const char *error = NULL;
    const struct site *const site = site_parse(arena, builtin_rule_ids(arena), "site", text, length, &error);
    if (site == NULL)
        return;
    judge_script(arena, site, "#SBATCH -N2 -n8 -c3 --mem=100G -t 5:00\nsrun ./a", "");
    judge_script(arena, site, "#SBATCH --gres=gpu:2 --mem-per-cpu=9G -c40\nbwa mem -t 2", "");
}

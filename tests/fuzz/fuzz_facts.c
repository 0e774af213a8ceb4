/* The facts file, and the rules under whatever it says. */
#include "harness.h"
#include "site/facts.h"

void fuzz(struct arena *arena, const char *text, size_t length)
{
    const char *const policy =
        format(arena, "facts = \"%s\"; facts_max_age = \"0\";", as_file(arena, text, length));
    const char *error = NULL;
    const struct site *const site =
        site_parse(arena, builtin_rule_ids(arena), "site", policy, strlen(policy), &error);
    if (site == NULL)
        return;
    judge_script(arena, site, "#SBATCH -N2 -n8 -c3 --mem=100G -t 5-0 -L solver:9 -a 1-99\nsrun ./a", "");
    judge_script(arena, site, "#SBATCH --gres=gpu:a100:2 --mem-per-cpu=1G -p gpu -q long -A other\n./a", "");
    judge_script(arena, site, "#SBATCH -p old,owned --exclusive\n./a", "");
    facts_close(site->facts);
}

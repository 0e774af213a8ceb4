/* The scan of Python, R and Julia files. */
#include "harness.h"

void fuzz(struct arena *arena, const char *text, size_t length)
{
    static const char *const commands[] = {"python a.py", "Rscript a.R", "julia a.jl"};
    judge_script(arena, usual_site(),
                 format(arena, "#SBATCH -N1 -n4\n%s", commands[length % COUNT_OF(commands)]), text);
}

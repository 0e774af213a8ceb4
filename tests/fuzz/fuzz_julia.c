/* The reader of Julia programs, and the fixes that it leads to. */
#include "harness.h"

void fuzz(struct arena *arena, const char *text, size_t length)
{
    (void)length;
    judge_script(arena, usual_site(),
                 "#SBATCH -N1 -c4\nexport OMP_NUM_THREADS=2\njulia -t 4 a.jl 9 --workers=12 -n \"$X\"\n",
                 text);
}

/* The #SBATCH parser, the note that carries a request, and the model of what Slurm grants. */
#include "harness.h"

#include "job/note.h"

void fuzz(struct arena *arena, const char *text, size_t length)
{
    struct text script = {.arena = arena};
    const struct words lines = words_split(arena, text, "\n");
    for (size_t i = 0; i < lines.count; i++)
        text_printf(&script, "%s%s\n", lines.items[i][0] == '#' ? "" : "#SBATCH ", lines.items[i]);
    text_put(&script, length % 3 == 0   ? "srun -n 8 ./a\n"
                      : length % 3 == 1 ? "bowtie2 -p 4\n"
                                        : "OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK ./a\n");
    judge_script(arena, usual_site(), script.bytes, "");
    (void)note_parse(arena, format(arena, "context=0 %s", text));
}

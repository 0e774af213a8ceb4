/* sacct's output, through to the judging of a past job and the advice for a finished one. */
#include "harness.h"

#include "accounting/group.h"
#include "past_job.h"
#include "report/lesson.h"

static void take(void *arena, const struct record *record)
{
    struct person person = {.arena = arena, .name = record->user, .has_account = true};
    struct past_job past = {.job = {.person = &person}};
    struct verdict verdict = {0};
    const struct rulebook *const book = rulebook_new(arena, usual_site());
    rebuild_job(arena, usual_site(), record, NULL, &past);
    judge(arena, book, &past.job, &verdict);
    if (!has_started(record) || !has_ended(record))
        return;
    /* Slurm is not to be asked. */
    struct surveyor surveyor = surveyor_new(arena, usual_site(), NULL);
    (void)table_get(&surveyor.nodes.clusters_asked, record->cluster);
    (void)table_get(&surveyor.gathers_gpu_use, record->partition);
    struct job_group group = {0};
    const struct job_run run = measure_run(&surveyor, record);
    group_add(arena, &group, &run);
    const struct measured use = group_for_advice(&group);
    (void)lesson_of(arena, book, &use);
}

void fuzz(struct arena *arena, const char *text, size_t length)
{
    struct assembler assembler = {FOR_RUNS | FOR_SUBMISSIONS | WITH_COMMAND_LINE, take, arena,
                                  .arena = {.parent = arena}};
    const size_t columns = words_split(arena, column_names(arena, assembler.detail), ",").count;
    struct sacct_reader reader = {"|", columns, assembler_add, &assembler, {.arena = arena}};
    if (sacct_feed(&reader, text, length / 2))
        (void)sacct_feed(&reader, text + length / 2, length - length / 2);
    assembler_finish(&assembler);
}

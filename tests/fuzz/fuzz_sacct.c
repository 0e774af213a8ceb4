/* sacct's output, through to the judging of a past job. */
#include "harness.h"

#include "past_job.h"
#include "sacct.h"

static void take(void *arena, const char *const *fields)
{
    struct person person = {.arena = arena, .name = fields[PAST_USER], .has_account = true};
    struct past_job past = {.job = {.person = &person}};
    struct verdict verdict = {0};
    (void)sacct_milliseconds(fields[PAST_ELAPSED]);
    rebuild_job(arena, usual_site(), fields, NULL, &past);
    judge(arena, rulebook_new(arena, usual_site()), &past.job, &verdict);
}

void fuzz(struct arena *arena, const char *text, size_t length)
{
    struct sacct_reader reader = {"|", PAST_FIELD_COUNT, take, arena, {.arena = arena}};
    if (sacct_feed(&reader, text, length / 2))
        (void)sacct_feed(&reader, text + length / 2, length - length / 2);
}

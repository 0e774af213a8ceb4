#include "usage/history.h"

#include "base/number.h"

#include <inttypes.h>

#define FIRST_LINE "slurm-hygiene history 1\n"
#define LAST_LINE "end\n"

static const struct {
    char key[16];
    size_t offset;
} fields[] = {
    {"job", offsetof(struct past_run, job)},
    {"ended", offsetof(struct past_run, ended)},
    {"failed", offsetof(struct past_run, failed)},
    {"seconds", offsetof(struct past_run, seconds)},
    {"cores", offsetof(struct past_run, cores)},
    {"busy_millicores", offsetof(struct past_run, busy_millicores)},
    {"megabytes", offsetof(struct past_run, megabytes)},
};

static int64_t *field_of(struct past_run *run, size_t index)
{
    return (int64_t *)((char *)run + fields[index].offset);
}

/* One task that was not measured leaves the largest unknown. */
static int64_t larger_measure(int64_t a, int64_t b)
{
    return a == NOT_MEASURED || b == NOT_MEASURED ? NOT_MEASURED : most(a, b);
}

static struct past_run largest_of(const struct past_run *a, const struct past_run *b)
{
    return (struct past_run){a->job,
                             least(a->ended, b->ended),
                             most(a->failed, b->failed),
                             most(a->seconds, b->seconds),
                             least(a->cores, b->cores),
                             larger_measure(a->busy_millicores, b->busy_millicores),
                             larger_measure(a->megabytes, b->megabytes)};
}

bool history_add(struct history *history, const struct past_run *run)
{
    size_t place = 0;
    for (size_t i = 0; i < history->count; i++) {
        struct past_run *const known = &history->runs[i];
        if (known->job == run->job) {
            struct past_run merged = largest_of(known, run);
            merged.ended = known->ended;
            const bool changed = memcmp(&merged, known, sizeof merged) != 0;
            *known = merged;
            return changed;
        }
        place += known->ended > run->ended || (known->ended == run->ended && known->job > run->job);
    }
    if (place == RUNS_KEPT)
        return false;
    history->count += history->count < RUNS_KEPT;
    memmove(&history->runs[place + 1], &history->runs[place], (history->count - 1 - place) * sizeof *run);
    history->runs[place] = *run;
    return true;
}

static bool parse_run(const char **at, struct past_run *run)
{
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (!starts_with(*at, fields[i].key) || (*at)[strlen(fields[i].key)] != '=')
            return false;
        *at += strlen(fields[i].key) + 1;
        *field_of(run, i) = NOT_MEASURED;
        if (**at == '-' && fields[i].offset >= offsetof(struct past_run, busy_millicores))
            ++*at;
        else if (!read_digits(at, field_of(run, i)))
            return false;
        if (*(*at)++ != (i + 1 < COUNT_OF(fields) ? ' ' : '\n'))
            return false;
    }
    return true;
}

bool history_parse(struct history *history, const char *text)
{
    if (!starts_with(text, FIRST_LINE))
        return false;
    struct history merged = *history;
    for (const char *at = text + strlen(FIRST_LINE); !same(at, LAST_LINE);) {
        struct past_run run = {0};
        if (!parse_run(&at, &run))
            return false;
        (void)history_add(&merged, &run);
    }
    *history = merged;
    return true;
}

const char *history_format(struct arena *arena, const struct history *history)
{
    struct text text = {.arena = arena};
    text_put(&text, FIRST_LINE);
    for (size_t r = 0; r < history->count; r++) {
        struct past_run run = history->runs[r];
        for (size_t i = 0; i < COUNT_OF(fields); i++) {
            const int64_t value = *field_of(&run, i);
            text_printf(&text, "%s=%s%c", fields[i].key, value < 0 ? "-" : format(arena, "%" PRId64, value),
                        i + 1 < COUNT_OF(fields) ? ' ' : '\n');
        }
    }
    text_put(&text, LAST_LINE);
    return text_string(&text);
}

struct past_summary history_summary(struct arena *arena, const struct history *history)
{
    struct past_summary summary = {0};
    while (history != NULL && (size_t)summary.runs < history->count &&
           history->runs[summary.runs].failed == 0) {
        const struct past_run *const run = &history->runs[summary.runs];
        summary.largest = summary.runs++ == 0 ? *run : largest_of(&summary.largest, run);
    }
    struct text jobs = {.arena = arena};
    for (int64_t i = summary.runs; i-- > 0;)
        text_printf(&jobs, "%s%" PRId64,
                    jobs.length == 0 ? (i > 0 ? "jobs " : "job ")
                    : i > 0          ? ", "
                                     : " and ",
                    history->runs[i].job);
    summary.jobs = text_string(&jobs);
    return summary;
}

/* slurm-hygiene replay: runs a site file over past jobs, a stretch of time and a batch of jobs at a time. */
#include "cli.h"
#include "past_job.h"
#include "process.h"
#include "sacct.h"
#include "tally.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { BATCH_SIZE = 500, HOUR = 3600, DAY = 24 * HOUR, LONGEST_WINDOW = 64 * DAY, JOBS_PER_WINDOW = 20000 };

struct replay {
    struct arena *arena;
    struct arena window, batch, each;
    const struct site *site;
    const struct rulebook *book;
    int32_t release;
    bool has_scripts, shows_progress;
    int64_t since, from, until;
    const char *records[BATCH_SIZE][PAST_FIELD_COUNT];
    size_t record_count;
    struct tallies tallies;
    const char *failure;
};

/* sacct prints "Batch Script for ID", a rule of dashes, and the script or NONE. */
static void fetch_scripts(struct replay *replay, const char *scripts[BATCH_SIZE])
{
    static const char heading[] = "Batch Script for ";
    static const char dashes[] = "\n----------------------------------------";
    struct text ids = {.arena = &replay->batch};
    for (size_t i = 0; i < replay->record_count; i++)
        text_item(&ids, ",",
                  arena_copy(&replay->batch, replay->records[i][PAST_ID],
                             strspn(replay->records[i][PAST_ID], "0123456789")));
    const char *const arguments[] = {"sacct", "--allusers", "--batch-script",
                                     format(&replay->batch, "--jobs=%s", text_string(&ids)), NULL};
    const struct process_result result =
        process_run(&replay->batch, &(struct process){.arguments = arguments, .patience_seconds = 120});
    if (result.failure != NULL)
        replay->failure = arena_string(replay->arena, result.failure);
    for (const char *at = strstr(result.output, heading); at != NULL;) {
        const char *const id = at + strlen(heading);
        const char *const rule = strchrnul(id, '\n');
        const char *const body = starts_with(rule, dashes) ? strchrnul(rule + 1, '\n') : NULL;
        at = strstr(id, heading);
        if (body == NULL || !starts_with(body, "\n#!") || (at != NULL && at < body))
            continue;
        /* The tasks of an array share one script. */
        const size_t digits = strspn(id, "0123456789");
        const char *const script =
            arena_copy(&replay->batch, body + 1, at != NULL ? (size_t)(at - body - 1) : strlen(body + 1));
        for (size_t i = 0; i < replay->record_count; i++)
            if (scripts[i] == NULL && strncmp(replay->records[i][PAST_ID], id, digits) == 0 &&
                !is_digit(replay->records[i][PAST_ID][digits]))
                scripts[i] = script;
    }
}

static void judge_record(struct replay *replay, const char *const *fields, const char *script)
{
    struct user_tally *const user = tally_of_user(replay->arena, &replay->tallies, fields[PAST_USER]);
    struct past_job past = {.job = {.release = replay->release, .person = &user->person}};
    struct verdict verdict = {0};
    struct findings kept = {0};
    rebuild_job(&replay->each, replay->site, fields, script, &past);
    judge(&replay->each, replay->book, &past.job, &verdict);
    for (size_t i = 0; i < verdict.shown.count; i++)
        if ((past.unjudged & verdict.shown.items[i].rule->traits) == 0)
            findings_add(&replay->each, &kept, verdict.shown.items[i]);
    tally_job(&replay->tallies, user, kept, most(whole_number(fields[PAST_ELAPSED]), 0),
              most(whole_number(fields[PAST_CPUS]), 0));
    replay->tallies.without_script += past.lacks_script;
    replay->tallies.in_unlisted_partition += strchr(fields[PAST_PARTITION], ',') == NULL &&
                                             site_partition(replay->site, fields[PAST_PARTITION]) == NULL;
    arena_release(&replay->each, (struct arena_mark){0});
}

static void judge_batch(struct replay *replay)
{
    const char *scripts[BATCH_SIZE] = {0};
    if (replay->has_scripts && replay->record_count > 0 && replay->failure == NULL)
        fetch_scripts(replay, scripts);
    for (size_t i = 0; i < replay->record_count; i++)
        judge_record(replay, replay->records[i], scripts[i]);
    replay->record_count = 0;
    arena_release(&replay->batch, (struct arena_mark){0});
    if (replay->shows_progress)
        (void)fprintf(stderr, "\r%3d%%, " I64 " jobs",
                      (int)((replay->from - replay->since) * 100 / most(time(NULL) - replay->since, 1)),
                      replay->tallies.all.jobs);
}

static void take_record(void *context, const char *const *fields)
{
    struct replay *const replay = context;
    /* sacct lists a job in every stretch that it lived through; it counts in the first. */
    const int64_t eligible = whole_number(fields[PAST_ELIGIBLE]);
    if (eligible < replay->from || eligible >= replay->until)
        return;
    for (size_t i = 0; i < PAST_FIELD_COUNT; i++)
        replay->records[replay->record_count][i] = arena_string(
            &replay->batch, i == PAST_COMMAND && replay->release < RELEASE(21, 8, 0) ? "" : fields[i]);
    if (++replay->record_count == BATCH_SIZE)
        judge_batch(replay);
}

static const char *time_option(struct arena *arena, const char *name, int64_t seconds)
{
    char text[32] = "";
    struct tm local;
    const time_t moment = (time_t)seconds;
    if (localtime_r(&moment, &local) != NULL)
        (void)strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", &local);
    return format(arena, "--%s=%s", name, text);
}

/* sacct holds all that it prints in memory, so the stretches are sized to the jobs in them. */
static void replay_windows(void *context)
{
    struct replay *const replay = context;
    const int64_t now = time(NULL) + 1;
    int64_t length = DAY;
    for (replay->from = replay->since; replay->from < now && replay->failure == NULL;
         replay->from = replay->until) {
        struct arena *const arena = &replay->window;
        const int64_t before = replay->tallies.all.jobs;
        replay->until = least(replay->from + length, now);
        struct words options = words_split(arena, "--allusers --allocations", " ");
        /* An hour's overlap on each side, as a local time is ambiguous when the clocks go back. */
        words_add(arena, &options, time_option(arena, "starttime", replay->from - HOUR));
        words_add(arena, &options, time_option(arena, "endtime", replay->until + HOUR));
        const char *const failure = sacct_run(
            arena, options,
            format(arena, PAST_JOB_FIELDS, replay->release >= RELEASE(21, 8, 0) ? "SubmitLine" : "JobName"),
            take_record, replay);
        if (failure != NULL)
            replay->failure = arena_string(replay->arena, failure);
        judge_batch(replay);
        length = replay->tallies.all.jobs - before < JOBS_PER_WINDOW ? least(2 * length, LONGEST_WINDOW)
                                                                     : most(length / 2, DAY / 2);
        arena_release(arena, (struct arena_mark){0});
    }
}

/* "2026-01-31", "2026-01-31T12:00[:00]", "now-7days", "today" or "yesterday". */
static int64_t parse_date(const char *text)
{
    static const char *const layouts[] = {"%Y-%m-%dT%H:%M:%S", "%Y-%m-%dT%H:%M", "%Y-%m-%d"};
    const time_t now = time(NULL);
    struct tm date = {0};
    int64_t count = 0;
    const char *unit = text + (starts_with(text, "now-") ? strlen("now-") : 0);
    if (unit > text && read_digits(&unit, &count) && listed("minutes hour hours day days week weeks", unit))
        return now - times(count, *unit == 'm' ? 60 : *unit == 'h' ? HOUR : *unit == 'd' ? DAY : 7 * DAY);
    if (listed("today yesterday", text) && localtime_r(&now, &date) != NULL) {
        date = (struct tm){.tm_year = date.tm_year,
                           .tm_mon = date.tm_mon,
                           .tm_mday = date.tm_mday - (*text == 'y'),
                           .tm_isdst = -1};
        return mktime(&date);
    }
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        date = (struct tm){.tm_isdst = -1};
        const char *const end = strptime(text, layouts[i], &date);
        const int day = date.tm_mday;
        const time_t seconds = end != NULL && *end == '\0' ? mktime(&date) : -1;
        if (seconds >= 0)
            return date.tm_mday == day ? seconds : -1;
    }
    return -1;
}

/* If the controller cannot say, asking sacct for scripts costs only time. */
static bool stores_scripts(struct arena *arena)
{
    const char *const arguments[] = {"scontrol", "show", "config", NULL};
    const struct process_result result =
        process_run(arena, &(struct process){.arguments = arguments, .patience_seconds = 3});
    return result.failure != NULL || strcasestr(result.output, "job_script") != NULL;
}

enum exit_status run_replay(const struct invocation *invocation)
{
    struct arena *const arena = invocation->arena;
    const int64_t since = invocation->since != NULL ? parse_date(invocation->since) : -1;
    if (since < 0 || since > time(NULL))
        return complain(
            arena,
            "replay needs a date in the past, as in --since=2026-01-31, --since=2026-01-31T12:00 or --since=now-30days");
    struct site *const site = open_site(invocation, false);
    if (site == NULL)
        return STATUS_FAILED;
    site->mode = site->mode == MODE_STRICT ? MODE_STRICT : MODE_WARN;
    struct replay *const replay = arena_alloc(arena, sizeof *replay);
    replay->arena = replay->window.parent = replay->batch.parent = replay->each.parent = arena;
    replay->site = site;
    replay->book = replay->tallies.book = rulebook_new(arena, site);
    replay->tallies.rules = arena_alloc(arena, replay->book->count * sizeof *replay->tallies.rules);
    replay->release = release_of(arena, "sacct");
    replay->has_scripts = replay->release >= RELEASE(21, 8, 0) && stores_scripts(arena);
    replay->shows_progress = isatty(STDERR_FILENO) == 1;
    replay->since = most(since, 2 * DAY);
    const bool finished = arena_guard(arena, replay_windows, replay);
    arena_free(&replay->window);
    arena_free(&replay->batch);
    arena_free(&replay->each);
    if (replay->shows_progress)
        (void)fputs("\r\033[K", stderr);
    if (!finished || replay->failure != NULL)
        return complain(arena, "accounting could not be read: %s", or_else(replay->failure, "out of memory"));
    if (replay->tallies.all.jobs == 0)
        return complain(arena, "accounting has no jobs since %s", invocation->since);
    struct text text = {.arena = arena};
    (invocation->format == FORMAT_JSON ? put_tallies_json : put_tallies)(&text, &replay->tallies,
                                                                         invocation->since);
    print_text(&text);
    return replay->tallies.all.warned + replay->tallies.all.rejected > 0 ? STATUS_FOUND : STATUS_CLEAN;
}

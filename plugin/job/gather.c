#include "job/gather.h"

#include "base/child.h"
#include "base/file.h"
#include "job/grant.h"
#include "job/units.h"
#include "usage/store.h"

#include <errno.h>
#include <stdlib.h>

enum { ALLOWANCE_MILLISECONDS = 200 };

const char *own_variable(const char *name)
{
    return getenv(name);
}

const char *add_waivers(struct arena *arena, const char *list, struct request *request)
{
    const char *unknown = NULL;
    const rule_set rules = parse_rule_list(arena, list, &unknown);
    if (rules != 0)
        (void)request_set(arena, request, OPT_HYGIENE_ALLOW, words_join(arena, rule_ids(arena, rules), ","),
                          0);
    return unknown;
}

/* An empty string if there is nothing to tell, or no time left to find out. */
static const char *fetch(struct gatherer *gatherer, void (*work)(struct arena *, const void *, struct text *),
                         const void *context)
{
    if (!gatherer->has_deadline) {
        struct text reply = {.arena = gatherer->arena};
        work(gatherer->arena, context, &reply);
        return text_string(&reply);
    }
    const struct child_task task = {.work = work,
                                    .context = context,
                                    .milliseconds = ALLOWANCE_MILLISECONDS - gatherer->spent_milliseconds};
    const int64_t start = monotonic_milliseconds();
    const char *failure = NULL;
    const char *const reply = task.milliseconds > 0 ? child_run(gatherer->arena, &task, &failure) : NULL;
    gatherer->spent_milliseconds += monotonic_milliseconds() - start;
    return or_else(reply, "");
}

static void read_program_file(struct arena *arena, const void *path, struct text *reply)
{
    const struct file file = file_read(arena, path, LARGEST_SOURCE);
    if (file.bytes != NULL && !file.truncated && strlen(file.bytes) == file.length)
        text_add(reply, file.bytes, file.length);
}

static const char *fetch_program_file(void *gatherer, const char *path)
{
    const char *const text = fetch(gatherer, read_program_file, path);
    return *text != '\0' ? text : NULL;
}

static void tell_if_missing(struct arena *arena, const void *path, struct text *reply)
{
    struct stat status;
    (void)arena;
    if (stat(path, &status) != 0 && errno == ENOENT)
        text_put(reply, "missing");
}

struct history_query {
    const char *folder;
    uint64_t identity;
};

static void read_history(struct arena *arena, const void *context, struct text *reply)
{
    const struct history_query *const query = context;
    const struct history history = history_load(arena, query->folder, query->identity);
    text_put(reply, history_format(arena, &history));
}

static const struct history *fetch_history(struct gatherer *gatherer, const struct site *site,
                                           const struct job *job)
{
    struct arena *const arena = gatherer->arena;
    const char *const folder =
        job->script != NULL && job->components <= 1 ? history_folder(arena, site, job->person) : NULL;
    if (folder == NULL)
        return NULL;
    const struct history_query query = {folder, job_identity(job, job_context(arena, job, own_variable))};
    struct history *const history = arena_alloc(arena, sizeof *history);
    return history_parse(history, fetch(gatherer, read_history, &query)) ? history : NULL;
}

void gather(struct gatherer *gatherer, const struct site *site, struct job *job)
{
    struct arena *const arena = gatherer->arena;
    gatherer->sources =
        (struct source_cache){.arena = arena, .read = fetch_program_file, .context = gatherer};
    job->sources = &gatherer->sources;
    job->submit_folder = current_folder(arena);
    job->home = getenv("HOME");
    if (job->client != CLIENT_SBATCH)
        return;
    job->inherited = inherited_variables(arena, &job->request);
    job->history = fetch_history(gatherer, site, job);
    const char *const folders[] = {log_folder(arena, job, OPT_OUTPUT), log_folder(arena, job, OPT_ERROR)};
    for (size_t i = 0; i < COUNT_OF(folders) && job->release > 0 && job->release < RELEASE(23, 2, 0); i++)
        if (folders[i] != NULL && !same(folders[i], job->submit_folder) &&
            (i == 0 || !same(folders[0], folders[1])))
            job->folder_missing[i] = *fetch(gatherer, tell_if_missing, folders[i]) != '\0';
}

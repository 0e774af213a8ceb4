/* slurm-hygiene check: the submission check, with this project's own reading of the options. */
#include "base/file.h"
#include "cli.h"
#include "job/gather.h"
#include "report/findings.h"
#include "request/directives.h"

#include <stdlib.h>
#include <unistd.h>

struct checker {
    const struct invocation *invocation;
    const struct site *site;
    const struct rulebook *book;
    struct person person;
    struct findings first_of_each; /* for the footer; only their rules and levels stay valid */
    enum exit_status status;
};

static void raise_status(struct checker *checker, enum exit_status status)
{
    checker->status = status > checker->status ? status : checker->status;
}

static uint32_t line_at(const char *text, const char *at)
{
    uint32_t line = 1;
    for (; text < at; text++)
        line += *text == '\n';
    return line;
}

/* Says what sbatch would refuse about the file itself, and mends it in memory so that the rest is still
 * checked. */
static const char *usable_text(struct arena *arena, struct checker *checker, const char *name,
                               struct file *file)
{
    const char *text = file->bytes;
    if (strlen(text) != file->length) {
        const bool utf16 = starts_with(text, "\xff\xfe") || starts_with(text, "\xfe\xff");
        raise_status(checker, complain(arena, "%s:%u: sbatch refuses this file, as it %s", name,
                                       line_at(text, text + strlen(text)),
                                       utf16 ? "is UTF-16; save it as UTF-8" : "holds a NUL byte"));
        return NULL;
    }
    if (starts_with(text, "\xef\xbb\xbf")) {
        raise_status(checker,
                     complain(arena,
                              "%s:1: sbatch refuses a byte-order mark; save the file as UTF-8 without one",
                              name));
        text += 3;
    }
    if (strstr(text, "\r\n") != NULL || (strchr(text, '\r') != NULL && strchr(text, '\n') == NULL)) {
        raise_status(
            checker,
            complain(arena,
                     "%s:%u: sbatch needs Unix line breaks; convert the file with dos2unix or mac2unix", name,
                     line_at(text, strchr(text, '\r'))));
        struct text unix_text = {.arena = arena};
        for (; *text != '\0'; text++)
            text_add(&unix_text, *text == '\r' ? "\n" : text, !starts_with(text, "\r\n"));
        text = text_string(&unix_text);
    }
    if (!starts_with(text, "#!"))
        raise_status(
            checker,
            complain(arena, "%s:1: sbatch refuses %s", name,
                     *text == '\0'
                         ? "an empty script"
                         : "a script whose first line is not #! and an interpreter, such as #!/bin/bash"));
    return text;
}

static void report_refusal(struct arena *arena, struct checker *checker, const char *name,
                           const struct refusal *refusal)
{
    if (refusal->cause != NULL)
        raise_status(checker, complain(arena, "%s: sbatch would refuse this: %s",
                                       refusal->line > 0 ? format(arena, "%s:%u", name, refusal->line) : name,
                                       refusal->cause));
}

/* Returns false if the request cannot be known. */
static bool read_request(struct arena *arena, struct checker *checker, struct job *job)
{
    struct request *const request = &job->request;
    const struct request earlier = *request;
    struct refusal refusal = {0};
    *request = (struct request){0};
    request->option[OPT_HYGIENE] = earlier.option[OPT_HYGIENE];
    request->option[OPT_HYGIENE_ALLOW] = earlier.option[OPT_HYGIENE_ALLOW];
    const struct header header = read_directives(arena, job->script->source.text, job->component, request);
    if (header.limit != NULL) {
        raise_status(checker, complain(arena, "%s: not checked: %s", job->script_name, header.limit));
        return false;
    }
    apply_sbatch_variables(arena, request);
    apply_arguments(arena,
                    component_words(checker->invocation->sbatch_options, job->component, &job->components),
                    NULL, request, &refusal);
    job->components = header.components > job->components ? header.components : job->components;
    if (refusal.cause == NULL &&
        (refusal.cause = check_own_options(arena, rule_ids(arena, checker->book, 0), request)) != NULL)
        refusal = (struct refusal){
            refusal.cause,
            (uint32_t)most(request->option[OPT_HYGIENE].line, request->option[OPT_HYGIENE_ALLOW].line), true};

    report_refusal(arena, checker, job->script_name, &header.refusal);
    report_refusal(arena, checker, job->script_name, &refusal);
    if (header.has_foreign_lines)
        raise_status(
            checker,
            complain(arena,
                     "%s: not checked: sbatch also obeys its #PBS or #BSUB lines, which check cannot read; "
                     "remove them, or add \"#SBATCH --ignore-pbs\"",
                     job->script_name));
    return !header.refusal.changes_request && !refusal.changes_request && !header.has_foreign_lines;
}

static void print_verdict(struct arena *arena, struct checker *checker, const struct job *job,
                          const struct verdict *verdict)
{
    const enum output_format output = checker->invocation->format;
    const struct style style = {format(arena, "%s: ", job->script_name),
                                verdict->shown.count > 0 && wants_colour(STDOUT_FILENO), job->components > 1};
    struct text text = {.arena = arena};
    for (size_t i = 0; i < verdict->notices.count; i++)
        (void)complain(arena, "%s", verdict->notices.items[i]);
    if (output == FORMAT_TEXT)
        put_findings(&text, &style, verdict->shown);
    for (size_t i = 0; i < verdict->shown.count; i++) {
        const struct finding *const finding = &verdict->shown.items[i];
        if (output != FORMAT_TEXT)
            (output == FORMAT_JSON ? put_finding_json : put_finding_gcc)(&text, finding, job->script_name);
        if (finding_of(checker->first_of_each, finding->rule) == NULL)
            findings_add(checker->invocation->arena, &checker->first_of_each, *finding);
        raise_status(checker, finding->level >= LEVEL_WARNING ? STATUS_FOUND : STATUS_CLEAN);
    }
    print_text(&text);
}

static void check_script(struct arena *arena, struct checker *checker, const char *path)
{
    const char *const name = same(path, "-") ? "stdin" : path;
    struct file file = same(path, "-") ? file_read_open(arena, STDIN_FILENO, LARGEST_SCRIPT + 8)
                                       : file_read(arena, path, LARGEST_SCRIPT + 8);
    if (file.bytes == NULL) {
        raise_status(checker, complain(arena, "%s: %s", name, file.error));
        return;
    }
    const char *const text = usable_text(arena, checker, name, &file);
    if (text == NULL)
        return;
    const struct script *const script =
        script_parse(arena, (struct source){name, NULL, text, file.truncated ? file.length : strlen(text)});
    struct files files = {.arena = arena, .access = FILES_DIRECT};
    struct verdict verdict = {0};
    struct job job = {.release = checker->invocation->release,
                      .components = 1,
                      .person = &checker->person,
                      .script = script,
                      .script_name = name};
    for (; job.component < job.components && job.component < MOST_COMPONENTS; job.component++) {
        if (!read_request(arena, checker, &job))
            return;
        struct job waiving = job;
        add_waivers(arena, getenv("SLURM_HYGIENE_ALLOW"), &waiving.request);
        gather(&files, checker->site, &waiving);
        judge(arena, checker->book, &waiving, &verdict);
    }
    print_verdict(arena, checker, &job, &verdict);
}

struct check_run {
    struct checker checker;
    struct arena each; /* emptied after every script */
};

static void check_all(void *context)
{
    struct check_run *const run = context;
    const struct words paths = run->checker.invocation->operands;
    for (size_t i = 0; i < paths.count; i++) {
        check_script(&run->each, &run->checker, paths.items[i]);
        arena_release(&run->each, (struct arena_mark){0});
    }
}

enum exit_status run_check(const struct invocation *invocation)
{
    struct arena *const arena = invocation->arena;
    struct site *const site = open_site(invocation, true);
    if (site == NULL)
        return STATUS_FAILED;
    if (site->mode == MODE_OFF || site->mode == MODE_AUDIT)
        site->mode = MODE_WARN; /* whoever runs check has asked to be told */
    struct check_run run = {.checker = {invocation,
                                        site,
                                        rulebook_new(arena, site),
                                        {.arena = arena, .id = getuid()},
                                        {0},
                                        STATUS_CLEAN}};
    const bool finished = arena_guard(&run.each, check_all, &run);
    arena_free(&run.each);
    if (!finished)
        arena_fail(arena);
    struct text footer = {.arena = arena};
    if (invocation->format == FORMAT_TEXT)
        put_footer(&footer, &(struct style){.prefix = ""}, site, run.checker.first_of_each, true);
    print_text(&footer);
    return run.checker.status;
}

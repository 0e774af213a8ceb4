/* The check at submission, which Slurm calls once for each component of a job. */
#include "base/escape.h"
#include "base/file.h"
#include "base/version.h"
#include "job/gather.h"
#include "report/findings.h"
#include "request/directives.h"
#include "rules/allocation.h"
#include "spank/latch.h"
#include "spank/options.h"
#include "spank/plugin.h"
#include "spank/script.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
    bool given_up; /* set while a call is under way, so that one cut short ends the check */
    size_t calls;
    struct job job;
    struct command_line line;
    const struct site *site;
    const struct rulebook *book;
    struct files files;
    struct verdict verdict;
    struct note note;
    bool defers;
} submission;

static struct style client_style(bool colour)
{
    static const char *const prefixes[] = {"sbatch: hygiene: ", "salloc: hygiene: ", "srun: hygiene: "};
    return (struct style){prefixes[submission.job.client], colour && wants_colour(STDERR_FILENO),
                          submission.job.components > 1};
}

/* A program that reads both streams from one pipe takes any extra line for the job id. */
static bool output_is_merged(void)
{
    struct stat out;
    struct stat err;
    return submission.job.client == CLIENT_SBATCH && fstat(STDOUT_FILENO, &out) == 0 &&
           fstat(STDERR_FILENO, &err) == 0 && (S_ISFIFO(out.st_mode) || S_ISSOCK(out.st_mode)) &&
           out.st_dev == err.st_dev && out.st_ino == err.st_ino && !option_is_set("test-only");
}

static void give_up(const char *cause)
{
    log_failure(&(struct log_source){plugin.syslog, PHASE_SUBMISSION, 0}, getuid(), cause);
    if (!option_is_set("parsable") || !output_is_merged())
        print_to_stderr(format(&plugin.arena, "%snot checked: %s\n", client_style(false).prefix,
                               for_terminal(&plugin.arena, cause)));
}

/* The component's options as the user wrote them. Also counts the components. */
static struct request typed_request(size_t component)
{
    struct job *const job = &submission.job;
    struct request typed = {0};
    job->components = submission.line.components;
    if (job->client == CLIENT_SBATCH && job->script != NULL && !states(&job->request, OPT_WRAP))
        job->components = (size_t)most(
            (int64_t)job->components,
            (int64_t)read_directives(&plugin.arena, job->script->source.text, component, &typed).components);
    if (job->client == CLIENT_SBATCH)
        apply_sbatch_variables(&plugin.arena, &typed);
    if (component < submission.line.components)
        request_override(&plugin.arena, &typed, submission.line.typed[component]);
    return typed;
}

static void add_own_options(struct request *request)
{
    request->option[OPT_HYGIENE] = plugin.own_options.option[OPT_HYGIENE];
    request->option[OPT_HYGIENE_ALLOW] = plugin.own_options.option[OPT_HYGIENE_ALLOW];
    add_waivers(&plugin.arena, getenv("SLURM_HYGIENE_ALLOW"), request);
    const struct words known = builtin_rule_ids(&plugin.arena);
    const char *const unknown = unknown_rule(&plugin.arena, known, getenv("SLURM_HYGIENE_ALLOW"));
    if (unknown != NULL && submission.calls == 1)
        words_add(&plugin.arena, &submission.verdict.notices,
                  format(&plugin.arena, "SLURM_HYGIENE_ALLOW: no rule is named \"%.60s\"; did you mean %s?",
                         unknown, nearest_word(known, unknown)));
}

/* --export-file replaces the environment, but not the variables for job control. */
static void send_note(void)
{
    if (submission.job.client == CLIENT_SRUN)
        return;
    const char *const text = note_format(&plugin.arena, &submission.note);
    (void)setenv(NOTE_VARIABLE, text, 1);
    if (states(&submission.job.request, OPT_EXPORT_FILE))
        (void)spank_job_control_setenv(plugin.spank, "HYGIENE_NOTE", text, 1);
}

static const char *render(bool colour)
{
    const struct verdict *const verdict = &submission.verdict;
    const struct style style = client_style(colour);
    const bool has_script =
        submission.job.client == CLIENT_SBATCH && !states(&submission.job.request, OPT_WRAP);
    struct text text = {.arena = &plugin.arena};
    put_notices(&text, &style, verdict->notices);
    put_findings(&text, &style, verdict->shown);
    put_footer(&text, &style, submission.site, verdict->shown, has_script);
    if (verdict->rejects)
        text_printf(&text, "%sthe job was refused\n", style.prefix);
    return text_string(&text);
}

/* Slurm sends the first component's environment, so what the later ones draw must be known by then. */
static const char *render_all_components(void)
{
    const struct verdict own = submission.verdict;
    submission.verdict.shown = submission.verdict.waived = (struct findings){0};
    for (size_t i = 0; i < own.shown.count; i++)
        findings_add(&plugin.arena, &submission.verdict.shown, own.shown.items[i]);
    for (size_t component = 1; component < submission.job.components; component++) {
        struct job later = submission.job;
        later.component = component;
        later.request = typed_request(component);
        add_own_options(&later.request);
        judge(&plugin.arena, submission.book, &later, &submission.verdict);
    }
    const char *const text = render(false);
    submission.verdict = own;
    return text;
}

static void finish_note(void)
{
    struct note *const note = &submission.note;
    const struct job *const job = &submission.job;
    const struct rule *const mismatch = builtin_rule_with(ABOUT_STEPS);
    add_rule_ids(&plugin.arena, &note->seen, submission.verdict.shown);
    add_rule_ids(&plugin.arena, &note->seen, submission.verdict.waived);
    if (job->history != NULL)
        note->key = job->history->key;
    note->script_was_read = submission.site != NULL && !job->script_unseen;
    if (submission.defers && submission.site != NULL && submission.site->mode != MODE_AUDIT)
        note->deferred = render_all_components();
    if (job->client == CLIENT_SALLOC) {
        note->salloc = getpid();
        note->command = job->script != NULL ? job->script->source.text : NULL;
        if (srun_forgets_cpus_per_task(plugin.release) &&
            latch_create(LATCH_TOLD_SALLOC, note->salloc) >= 0 &&
            (words_have(note->seen, mismatch->id) || !wants_to_hear(&plugin.arena, job, mismatch)))
            (void)latch_trip(LATCH_TOLD_SALLOC, note->salloc);
    }
    send_note();
}

static void begin(void)
{
    struct arena *const arena = &plugin.arena;
    const char *failure = "this release of Slurm does not show the plugin its options";
    if (read_command_line(arena, submission.job.client, &submission.line))
        submission.book = load_rulebook(arena, &failure);
    submission.site = submission.book != NULL ? submission.book->site : NULL;
    if (getenv(PROBE_VARIABLE) != NULL)
        print_to_stderr(format(arena, PROBE_REPLY "version=" HYGIENE_VERSION " time=" I64 " site=%s\n",
                               number_of(&submission.job.request, OPT_TIME),
                               submission.site != NULL ? "ok" : "failed"));
    if (submission.site == NULL) {
        give_up(failure);
        submission.job.script_unseen = true;
        return;
    }
    const char *const unread = submission.site->mode != MODE_OFF
                                   ? find_script(arena, submission.line.command, &submission.job)
                                   : NULL;
    if (unread != NULL) {
        log_failure(&(struct log_source){plugin.syslog, PHASE_SUBMISSION, 0}, getuid(), unread);
        words_add(arena, &submission.verdict.notices, unread);
    }
    submission.files = (struct files){.arena = arena, .access = FILES_IN_CHILD};
    submission.defers =
        (submission.site->defer_when_merged || option_is_set("parsable")) && output_is_merged();
}

static void judge_component(void)
{
    struct job *const job = &submission.job;
    const struct request typed = typed_request(job->component);
    for (enum option_id id = 0; id < OPT_HYGIENE; id++)
        request_adopt_spelling(&job->request, &typed, id);
    job->request.others = typed.others;
    job->components = job->components > job->component ? job->components : job->component + 1;
    gather(&submission.files, submission.site, job);
    judge(&plugin.arena, submission.book, job, &submission.verdict);
}

static void conclude(const struct log_source *source)
{
    const bool audits = submission.site->mode == MODE_AUDIT;
    const bool rejects = submission.verdict.rejects && !audits;
    const char *const text = render(true);
    files_close(&submission.files);
    log_verdict(&plugin.arena, source, submission.site, &submission.job, &submission.verdict);
    if (!audits && (rejects || !submission.defers))
        print_to_stderr(text);
    if (rejects)
        exit(1); /* unlike an error return, this works under "optional" too */
    submission.verdict = (struct verdict){0};
}

void check_submission(enum client client)
{
    struct arena *const arena = &plugin.arena;
    struct job *const job = &submission.job;
    if (submission.given_up)
        return;
    submission.given_up = true;
    if (plugin.lost_an_option)
        arena_fail(arena);
    job->client = client;
    job->release = plugin.release;
    job->person = &plugin.person;
    job->component = submission.calls++;
    job->request = merged_request(arena);
    add_own_options(&job->request);
    if (job->component == 0)
        begin();
    if (submission.site != NULL && submission.site->mode != MODE_OFF)
        judge_component();
    if (job->component == 0) {
        job->submit_folder = job->submit_folder != NULL ? job->submit_folder : current_folder(arena);
        submission.note = (struct note){
            .present = true, .request = job->request, .context = job_context(arena, job, own_variable)};
        finish_note();
    }
    if (client != CLIENT_SBATCH && submission.site != NULL)
        await_session(submission.book, job);
    if (submission.site != NULL && submission.site->mode != MODE_OFF && job->component + 1 >= job->components)
        conclude(&(struct log_source){plugin.syslog, PHASE_SUBMISSION, 0});
    submission.given_up = false;
}

void check_own_allocation(void)
{
    uint32_t job_id = 0;
    if (submission.given_up || submission.site == NULL || submission.calls != 1 ||
        spank_get_item(plugin.spank, S_JOB_ID, &job_id) != ESPANK_SUCCESS)
        return;
    note_session_start(job_id);
    const struct grant grant = {.variable = own_variable, .suffix = "", .only_nodes = true};
    judge_allocation(&plugin.arena, submission.book, &submission.job, &submission.note, &grant,
                     &submission.verdict);
    conclude(&(struct log_source){plugin.syslog, PHASE_ALLOCATION, job_id});
}

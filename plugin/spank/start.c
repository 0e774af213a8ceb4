/* The check as a batch job starts. The hook runs in the job's own process, as its user, just before the
 * script. */
#include "base/child.h"
#include "base/escape.h"
#include "report/findings.h"
#include "request/directives.h"
#include "rules/allocation.h"
#include "spank/batch.h"
#include "spank/latch.h"
#include "spank/plugin.h"

#include <unistd.h>

enum { DEADLINE_MILLISECONDS = 2000 };

/* The first byte of the child's reply; the text for the user follows. */
enum { GO_ON = '+', END_JOB = '!' };

static void put_deferred(struct text *text, const char *deferred)
{
    const struct words lines = words_split(text->arena, deferred, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        put_for_terminal(text, lines.items[i]);
        text_char(text, '\n');
    }
}

/* The note describes the first component only, and says whether submission judged the others. */
static void judge_components(struct arena *arena, const struct rulebook *book, const struct batch *batch,
                             struct verdict *verdict)
{
    judge_allocation(arena, book, &batch->job, &batch->note, &batch->grant, verdict);
    const struct request first = noted_request(&batch->job.request, &batch->note);
    for (size_t component = 1; component < batch->job.components; component++) {
        const struct grant grant = {.variable = job_environment,
                                    .suffix = format(arena, "_HET_GROUP_%zu", component)};
        const uint32_t unjudged = batch->note.script_was_read ? 0 : ABOUT_WHOLE_NODES;
        struct job job = batch->job;
        job.component = component;
        job.request = (struct request){0};
        (void)read_directives(arena, job.script->source.text, component, &job.request);
        job.request.option[OPT_HYGIENE] = first.option[OPT_HYGIENE];
        job.request.option[OPT_HYGIENE_ALLOW] = first.option[OPT_HYGIENE_ALLOW];
        struct verdict own = {0};
        judge_allocation(arena, book, &job, &(struct note){0}, &grant, &own);
        for (size_t i = 0; i < own.shown.count; i++) {
            const struct finding finding = own.shown.items[i];
            const bool is_new = !batch->note.present || (unjudged & finding.rule->traits) != 0;
            const bool ends = own.rejects && finding.level == LEVEL_ERROR && (is_new || !finding.promoted);
            verdict->rejects |= ends;
            if (is_new || ends)
                findings_add(arena, &verdict->shown, finding);
        }
    }
}

static void silence_steps_if_told(struct arena *arena, const struct batch *batch, const struct job *job,
                                  const struct verdict *verdict)
{
    const struct rule *const rule = builtin_rule_with(ABOUT_STEPS);
    if (srun_forgets_cpus_per_task(plugin.release) &&
        (batch->is_later_array_task || words_have(batch->note.seen, rule->id) ||
         finding_of(verdict->shown, rule) != NULL || !wants_to_hear(arena, job, rule)))
        (void)latch_trip(LATCH_TOLD, batch_job_id());
}

static void check_in_child(struct arena *arena, const void *context, struct text *reply)
{
    const struct log_source *const source = context;
    struct batch batch;
    const char *failure = "the spooled script cannot be read";
    const bool has_script = read_batch(arena, &batch);
    const struct rulebook *const book = has_script ? load_rulebook(arena, &failure) : NULL;
    const struct site *const site = book != NULL ? book->site : NULL;
    text_char(reply, GO_ON);
    if (has_script && !batch.is_later_array_task)
        put_deferred(reply, batch.note.deferred);
    if (site == NULL)
        log_failure(source, getuid(), failure);
    if (site == NULL || site->mode == MODE_OFF)
        return;

    struct verdict verdict = {0};
    judge_components(arena, book, &batch, &verdict);
    const struct job granted = granted_job(arena, site, &batch);
    silence_steps_if_told(arena, &batch, &granted, &verdict);
    const bool ends = verdict.rejects && site->mode != MODE_AUDIT;
    if (batch.is_later_array_task && !ends)
        return;
    log_verdict(arena, source, site, &granted, &verdict);
    if (site->mode == MODE_AUDIT)
        return;
    const struct style style = {"hygiene: ", false, batch.job.components > 1};
    put_notices(reply, &style, verdict.notices);
    put_findings(reply, &style, verdict.shown);
    put_footer(reply, &style, site, verdict.shown, true);
    if (ends) {
        text_put(reply, "hygiene: the job was ended before its script ran\n");
        reply->bytes[0] = END_JOB;
    }
}

void check_job_start(void)
{
    const struct log_source source = {plugin.syslog, PHASE_ALLOCATION, batch_job_id()};
    if (source.job_id == 0)
        return;
    const struct child_task task = {
        .work = check_in_child, .context = &source, .milliseconds = DEADLINE_MILLISECONDS};
    const char *failure = NULL;
    const char *const reply = child_run(&plugin.arena, &task, &failure);
    /* The script's environment is then what it would be without the plugin. */
    (void)spank_unsetenv(plugin.spank, NOTE_VARIABLE);
    (void)spank_unsetenv(plugin.spank, "SLURM_SPANK_HYGIENE_NOTE");
    if (reply == NULL) {
        log_failure(&source, getuid(), failure);
        return;
    }
    print_to_stderr(reply + 1);
    if (reply[0] == END_JOB)
        _exit(1); /* fails the job, and neither drains the node nor requeues */
}

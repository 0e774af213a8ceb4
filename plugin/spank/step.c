/* An srun inside a job. It runs thousands of times under some tools, so it reads nothing unless it may
 * have something to say, and it never stops a step. */
#include "rules/step.h"
#include "job/gather.h"
#include "report/findings.h"
#include "request/arguments.h"
#include "request/lists.h"
#include "rules/allocation.h"
#include "spank/latch.h"
#include "spank/options.h"
#include "spank/plugin.h"
#include "spank/script.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char mpi_helpers[] = "orted prted hydra_pmi_proxy hydra_bstrap_proxy pmi_proxy mpispawn mpid";

/* srun changes its own environment as it goes, so these are taken first. */
static struct {
    bool inside_job, options_parsed, checked;
    int64_t promised_cpus, job_cpus;
    char hint[256];
} step_state;

static void give_hint(void *arena)
{
    const char *failure = NULL;
    const struct rulebook *const book = load_rulebook(arena, &failure);
    if (book != NULL && book->site->mode != MODE_OFF && book->site->mode != MODE_AUDIT)
        print_to_stderr(step_state.hint);
}

static void explain_fatal_error(int status, void *unused)
{
    (void)unused;
    struct arena arena = {0};
    if (status != 0 && !step_state.options_parsed)
        (void)arena_guard(&arena, give_hint, &arena);
    arena_free(&arena);
}

void watch_for_stale_variables(void)
{
    step_state.inside_job = getenv("SLURM_JOB_ID") != NULL || getenv("SLURM_JOBID") != NULL;
    step_state.promised_cpus = whole_number(getenv("SLURM_CPUS_PER_TASK"));
    step_state.job_cpus = parse_cpu_list(getenv("SLURM_JOB_CPUS_PER_NODE")).total;
    const int64_t tres_cpus = cpus_in_tres(getenv("SLURM_TRES_PER_TASK"));
    int memory_variables = 0;
    for (enum option_id id = OPT_MEM; id <= OPT_MEM_PER_GPU; id++)
        memory_variables += getenv(memory_variable(id)) != NULL;
    const bool cpus_clash =
        tres_cpus > 0 && step_state.promised_cpus > 0 && tres_cpus != step_state.promised_cpus;
    if (memory_variables < 2 && !cpus_clash)
        return;
    /* Slurm dies of these before any later hook, and an option may still override them. */
    (void)snprintf(
        step_state.hint, sizeof step_state.hint, "srun: hygiene: hint: %s\n",
        memory_variables >= 2
            ? "one SLURM_MEM_PER_* variable is left over from the job that submitted this one; "
              "run \"unset SLURM_MEM_PER_CPU SLURM_MEM_PER_NODE SLURM_MEM_PER_GPU\" before sbatch"
            : "SLURM_TRES_PER_TASK is left over from the job that submitted this one, or the script changed "
              "SLURM_CPUS_PER_TASK; give srun its own -c, or \"unset SLURM_TRES_PER_TASK\"");
    (void)on_exit(explain_fatal_error, NULL);
}

void step_options_are_parsed(void)
{
    step_state.options_parsed = true;
    step_state.inside_job |= option_is_set("jobid");
}

bool is_step(void)
{
    return step_state.inside_job;
}

static bool is_mpi_helper(void)
{
    int count = 0;
    char **arguments = NULL;
    return option_is_set("external-launcher") ||
           (spank_get_item(plugin.spank, S_JOB_ARGV, &count, &arguments) == ESPANK_SUCCESS && count > 0 &&
            listed(mpi_helpers, base_name(arguments[0])));
}

/* srun has turned the words into flags by now, and its getter no longer has them. */
static const char *typed_binding(struct arena *arena)
{
    const char *binding = or_else(getenv("SLURM_CPU_BIND"), "");
    struct arguments arguments = {.dialect = FOR_SRUN, .words = own_arguments(arena), .next = 1};
    while (arguments_next(&arguments) != ARGUMENT_END)
        if (listed("cpu-bind cpu_bind", arguments.name) && arguments.value != NULL)
            binding = arguments.value;
    return binding;
}

static struct step this_step(struct arena *arena)
{
    uint32_t tasks = 0;
    uint32_t nodes = 0;
    (void)spank_get_item(plugin.spank, S_JOB_TOTAL_TASK_COUNT, &tasks);
    (void)spank_get_item(plugin.spank, S_JOB_NNODES, &nodes);
    const char *const binding =
        option_is_set("cpu-bind") || option_is_set("cpu_bind") ? typed_binding(arena) : NULL;
    const bool binds = binds_to_cores(binding);
    return (struct step){.release = plugin.release,
                         .promised_cpus =
                             option_is_set("cpus-per-task") || is_mpi_helper() ? 0 : step_state.promised_cpus,
                         .job_cpus = step_state.job_cpus,
                         .tasks = tasks,
                         .nodes = nodes,
                         .exact = option_is_set("exact") || option_is_set("exclusive"),
                         .binds = binds,
                         .never_binds = binding != NULL && !binds};
}

struct review {
    struct log_source source;
    uint32_t step_id;
    struct note note;
    struct job job;
    const struct rulebook *book;
    struct verdict verdict;
};

static bool load(struct arena *arena, struct review *review)
{
    const char *failure = NULL;
    if (review->book == NULL && (review->book = load_rulebook(arena, &failure)) == NULL)
        log_failure(&review->source, getuid(), failure);
    return review->book != NULL && review->book->site->mode != MODE_OFF;
}

/* salloc has no hook between the grant and the user's command. */
static void review_salloc_job(struct arena *arena, struct review *review)
{
    const struct grant grant = {.variable = own_variable, .suffix = "", .only_nodes = true};
    struct files files = {.arena = arena, .access = FILES_IN_CHILD};
    struct job job = review->job;
    if (review->note.command != NULL)
        set_script(arena, &job, "command", review->note.command, strlen(review->note.command));
    gather(&files, review->book->site, &job);
    judge_allocation(arena, review->book, &job, &review->note, &grant, &review->verdict);
    files_close(&files);
    review->verdict.rejects = false;
    for (size_t i = 0; i < review->verdict.shown.count; i++)
        if (review->verdict.shown.items[i].level == LEVEL_ERROR)
            review->verdict.shown.items[i] = as_warning(review->verdict.shown.items[i]);
}

static bool is_first_to_tell(const struct review *review)
{
    enum latch_result result = latch_trip(LATCH_TOLD, review->source.job_id);
    if (result == LATCH_MISSING && review->note.salloc > 0)
        result = latch_trip(LATCH_TOLD_SALLOC, review->note.salloc);
    return result == LATCH_FIRST || (result == LATCH_MISSING && review->step_id == 0);
}

static void review_cpus_per_task(struct arena *arena, struct review *review)
{
    const struct step step = this_step(arena);
    struct finding finding = {.rule = builtin_rule_with(ABOUT_STEPS)};
    if (!judge_step(arena, &step, NULL, &finding) || !wants_to_hear(arena, &review->job, finding.rule) ||
        words_have(review->note.seen, finding.rule->id) || !load(arena, review))
        return;
    const struct partition *const partition =
        site_partition(review->book->site, getenv("SLURM_JOB_PARTITION"));
    const struct policy *const policy = partition != NULL ? &partition->policy : &review->book->site->policy;
    finding.level = rule_level(policy, finding.rule);
    if (finding.level != LEVEL_OFF && judge_step(arena, &step, policy, &finding) &&
        !words_have(exempt_rules(review->book->site, &plugin.person, &review->job.request),
                    finding.rule->id) &&
        is_first_to_tell(review))
        findings_add(arena, &review->verdict.shown,
                     finding.level == LEVEL_ERROR ? as_warning(finding) : finding);
}

static struct request step_request(struct arena *arena, const struct note *note)
{
    struct request request = note->request;
    apply_job_names(arena, own_variable, &request);
    if (getenv("SLURM_JOB_PARTITION") != NULL)
        (void)request_set(arena, &request, OPT_PARTITION, getenv("SLURM_JOB_PARTITION"), 0);
    if (states(&plugin.own_options, OPT_HYGIENE))
        request.option[OPT_HYGIENE] = plugin.own_options.option[OPT_HYGIENE];
    add_waivers(arena, value_of(&plugin.own_options, OPT_HYGIENE_ALLOW), &request);
    add_waivers(arena, getenv("SLURM_HYGIENE_ALLOW"), &request);
    return request;
}

void check_step(void)
{
    struct arena *const arena = &plugin.arena;
    const bool may_lose_cpus = srun_forgets_cpus_per_task(plugin.release) && step_state.promised_cpus > 1;
    uint32_t job_id = 0;
    struct review review = {.source = {plugin.syslog, PHASE_STEP, 0}};
    if (step_state.checked || (!may_lose_cpus && getenv(NOTE_VARIABLE) == NULL) ||
        spank_get_item(plugin.spank, S_JOB_ID, &job_id) != ESPANK_SUCCESS ||
        spank_get_item(plugin.spank, S_JOB_STEPID, &review.step_id) != ESPANK_SUCCESS)
        return;
    step_state.checked = true;
    review.source.job_id = job_id;
    review.note = note_parse(arena, getenv(NOTE_VARIABLE));
    review.job = (struct job){.request = step_request(arena, &review.note),
                              .client = CLIENT_SALLOC,
                              .release = plugin.release,
                              .person = &plugin.person};
    /* A heterogeneous job's variables describe another component than the note does. */
    if (review.note.salloc > 0 && getenv("SLURM_HET_SIZE") == NULL &&
        (review.step_id == 0 || review.step_id == INTERACTIVE_STEP) && load(arena, &review))
        review_salloc_job(arena, &review);
    if (may_lose_cpus)
        review_cpus_per_task(arena, &review);
    if (review.book == NULL)
        return;
    const struct style style = {"srun: hygiene: ", wants_colour(STDERR_FILENO), false};
    struct text text = {.arena = arena};
    put_findings(&text, &style, review.verdict.shown);
    put_footer(&text, &style, review.book->site, review.verdict.shown, false);
    log_verdict(arena, &review.source, review.book->site, &review.job, &review.verdict);
    if (review.book->site->mode != MODE_AUDIT)
        print_to_stderr(text_string(&text));
    if (review.step_id == INTERACTIVE_STEP &&
        review.note.present) { /* so that the shell's first srun does not repeat it */
        add_rule_ids(arena, &review.note.seen, review.verdict.shown);
        add_rule_ids(arena, &review.note.seen, review.verdict.waived);
        (void)setenv(NOTE_VARIABLE, note_format(arena, &review.note), 1);
    }
}

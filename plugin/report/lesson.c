/* A report's advice is what the history rules say of the job, with this one run as its history. */
#include "report/lesson.h"

#include "rules/findings.h"

/* Accounting knows the grant, not how it was asked for. */
static struct request request_for(struct arena *arena, const struct measured *use)
{
    struct request request = {0};
    const int64_t nodes = most(use->nodes, 1);
    const int64_t tasks = most(use->tasks, nodes);
    const int64_t node_cpus = divide_up(use->cpus, nodes);
    request_set_number(arena, &request, OPT_NODES, nodes);
    if (tasks > nodes || nodes == 1)
        request_set_number(arena, &request, OPT_NTASKS, tasks);
    request_set_number(arena, &request, OPT_CPUS_PER_TASK, most(use->cpus / tasks, 1));
    if (use->memory_option == OPT_MEM_PER_CPU && use->node_megabytes > 0)
        request_set_number(arena, &request, OPT_MEM_PER_CPU, divide_up(use->node_megabytes, node_cpus));
    if (use->memory_option == OPT_MEM && use->node_megabytes > 0)
        request_set_number(arena, &request, OPT_MEM, use->node_megabytes);
    if (use->has_gpus || use->gpus > 0)
        request_set_number(arena, &request, OPT_GPUS, most(use->gpus, 1));
    if (use->whole_node)
        (void)request_set(arena, &request, OPT_EXCLUSIVE, "", 0);
    if (use->partition != NULL)
        (void)request_set(arena, &request, OPT_PARTITION, use->partition, 0);
    return request;
}

/* Each rule speaks whatever its level at the site, as the user or the site has asked for this report. */
static struct findings find_in_history(const struct subject *subject)
{
    struct findings findings = {0};
    for (size_t i = 0; i < subject->book->count; i++) {
        struct finding finding = {.rule = subject->book->rules[i], .job = subject->job};
        if ((finding.rule->traits & FROM_HISTORY) != 0 && finding.rule->check(subject, &finding))
            findings_add(subject->arena, &findings, finding);
    }
    return findings;
}

static bool yields(struct findings findings, const struct finding *finding)
{
    for (size_t i = 0; i < findings.count; i++)
        if (listed(finding->rule->yields_to, findings.items[i].rule->id))
            return true;
    return false;
}

/* Words are kept only where no option was found. */
static void take_fixes(struct arena *arena, const struct finding *finding, struct lesson *lesson)
{
    const struct fix *const fix = finding->fixes;
    if (fix->certainty == FIX_IN_WORDS)
        words_add(arena, &lesson->remarks, fix->title);
    for (size_t i = 0; i < fix->edit_count; i++)
        words_include(arena, &lesson->options,
                      format(arena, "--%s=%s", fix->edits[i].option, fix->edits[i].text));
}

struct lesson lesson_for(struct arena *arena, const struct rulebook *book, const struct measured *use,
                         const struct job *job)
{
    struct lesson lesson = {0};
    struct history history = {.key.format = FORMAT_2,
                              .own_threads_per_core = most(use->cpus / most(use->cores, 1), 1),
                              .runs = {run_of(use, &job->request)},
                              .count = 1};
    struct job again = *job;
    again.phase = PHASE_SUBMISSION;
    again.history = &history;
    if (!teaches(use))
        return lesson;
    if (use->limit_seconds > 0)
        request_set_number(arena, &again.request, OPT_TIME, divide_up(use->limit_seconds, 60));
    else
        request_clear(&again.request, OPT_TIME);
    const struct subject subject =
        subject_of(arena, book, site_partition(book->site, use->partition), &again);
    const struct findings findings = find_in_history(&subject);
    for (size_t i = 0; i < findings.count; i++)
        if (!yields(findings, &findings.items[i]))
            take_fixes(arena, &findings.items[i], &lesson);
    return lesson;
}

struct lesson lesson_of(struct arena *arena, const struct rulebook *book, const struct measured *use)
{
    struct person nobody = {.arena = arena, .name = "", .has_account = true, .has_groups = true};
    const struct job job = {.request = request_for(arena, use), .person = &nobody};
    const struct lesson found = lesson_for(arena, book, use, &job);
    /* The CPUs may have been asked for as tasks that were never started. */
    struct lesson lesson = {.remarks = found.remarks};
    for (size_t i = 0; i < found.options.count; i++) {
        if (use->tasks_unknown && starts_with(found.options.items[i], "--cpus-per-task="))
            words_include(arena, &lesson.options, "--ntasks=1");
        words_include(arena, &lesson.options, found.options.items[i]);
    }
    return lesson;
}

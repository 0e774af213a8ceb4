/* Puts a job into a partition, ready for the rules. */
#include "rules/rule.h"

struct subject subject_of(struct arena *arena, const struct site *site, const struct catalog *catalog,
                          const struct partition *partition, const struct job *job)
{
    struct subject subject = {
        .arena = arena,
        .site = site,
        .partition = partition,
        .policy = partition != NULL ? &partition->policy : &site->policy,
        .job = job,
        .request = &job->request,
        .catalog = catalog,
        .is_trial = job->skips_advice,
    };
    struct partition granted;
    if (partition != NULL && job->granted_kind != NULL) {
        const struct node_kind **const kinds = arena_alloc(arena, sizeof(const struct node_kind *));
        kinds[0] = job->granted_kind;
        granted = *partition;
        granted.kinds = kinds;
        granted.kind_count = 1;
        partition = &granted;
    }
    subject.fit = fit_request(arena, site, partition, &job->request);
    /* In a heterogeneous job, no line of the script belongs to one component. */
    if (job->script != NULL && job->components <= 1) {
        const struct surroundings surroundings = {&job->request,  &subject.fit,           catalog,
                                                  job->inherited, job_folder(arena, job), job->submit_folder,
                                                  job->home,      job->arguments,         job->sources};
        subject.work = script_evaluate(arena, job->script, &surroundings);
    }
    return subject;
}

bool rule_applies(const struct subject *subject, size_t index)
{
    const uint32_t traits = rule_table[index]->traits;
    return subject->policy->levels[index] != LEVEL_OFF &&
           ((traits & AT_SUBMISSION) == 0 || subject->job->phase == PHASE_SUBMISSION) &&
           ((traits & ABOUT_SCRIPT) == 0 || subject->work.understood) &&
           ((traits & ONCE_PER_SCRIPT) == 0 || subject->job->component == 0);
}

#include "rules/allocation.h"

struct review {
    struct arena *arena;
    const struct rulebook *book;
    const struct grant *grant;
};

struct request noted_request(const struct request *directives, const struct note *note)
{
    if (!note->present)
        return *directives;
    struct request request = note->request;
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        request_adopt_spelling(&request, directives, id);
    return request;
}

static struct verdict judge_view(const struct review *review, const struct job *job,
                                 enum request_source source, enum grant_view view)
{
    struct job updated = *job;
    struct verdict verdict = {0};
    updated.phase = PHASE_ALLOCATION;
    updated.granted =
        apply_grant(review->arena, review->book->site, review->grant, source, view, &updated.request);
    judge(review->arena, review->book, &updated, &verdict);
    return verdict;
}

/* An error stands only if the job would have drawn it wherever the scheduler had put it. */
static struct verdict judge_granted(const struct review *review, const struct job *job,
                                    enum request_source source)
{
    const struct verdict granted = judge_view(review, job, source, AS_GRANTED);
    if (!granted.rejects)
        return granted;
    const struct findings asked = judge_view(review, job, source, AS_ASKED).shown;
    for (size_t i = 0; i < granted.shown.count; i++) {
        struct finding *const finding = &granted.shown.items[i];
        const struct finding *const anywhere = finding_of(asked, finding->rule);
        if (finding->level == LEVEL_ERROR && (anywhere == NULL || anywhere->level != LEVEL_ERROR))
            *finding = as_warning(*finding);
    }
    return granted;
}

/* The note is the user's to forge, so the site's own errors are also looked for without it. It still supplies
 * the waivers, and the choices that the user left to the scheduler, which a directive could claim as well. */
static void add_enforced_errors(const struct review *review, const struct job *job, const struct note *note,
                                struct findings *findings)
{
    static const enum option_id kept[] = {OPT_HYGIENE_ALLOW, OPT_PARTITION, OPT_NODES, OPT_TIME_MIN};
    struct job plain = *job;
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        if (states(&note->request, kept[i]))
            plain.request.option[kept[i]] = note->request.option[kept[i]];
    (void)request_set(review->arena, &plain.request, OPT_HYGIENE, "off", 0);
    const struct findings errors = judge_granted(review, &plain, FROM_DIRECTIVES).shown;
    for (size_t i = 0; i < errors.count; i++) {
        size_t known = 0;
        while (known < findings->count && findings->items[known].rule != errors.items[i].rule)
            known++;
        if (errors.items[i].level == LEVEL_ERROR && known == findings->count)
            findings_add(review->arena, findings, errors.items[i]);
        else if (errors.items[i].level == LEVEL_ERROR)
            findings->items[known].level = LEVEL_ERROR;
    }
}

/* The same mistake may have been shown under the name of its cause or its effect. */
static bool was_seen(const struct rulebook *book, struct words seen, const struct rule *rule)
{
    for (size_t i = 0; i < seen.count; i++) {
        const struct rule *const other = rule_named(book, seen.items[i]);
        if (other != NULL &&
            (other == rule || listed(other->yields_to, rule->id) || listed(rule->yields_to, other->id)))
            return true;
    }
    return false;
}

void judge_allocation(struct arena *arena, const struct rulebook *book, const struct job *job,
                      const struct note *note, const struct grant *grant, struct verdict *verdict)
{
    const struct site *const site = book->site;
    const struct review review = {arena, book, grant};
    struct job informed = *job;
    informed.request = noted_request(&job->request, note);
    informed.read_at_submission = note->script_was_read;
    struct verdict now = judge_granted(&review, &informed, note->present ? FROM_CLIENT : FROM_DIRECTIVES);
    if (site->enforce_on_nodes && note->present && !grant->only_nodes)
        add_enforced_errors(&review, job, note, &now.shown);

    for (size_t i = 0; i < now.shown.count; i++) {
        struct finding finding = now.shown.items[i];
        const bool seen = was_seen(book, note->seen, finding.rule);
        /* A warning that submission showed and let pass does not end the job now. */
        const bool ends =
            finding.level == LEVEL_ERROR && (site->enforce_on_nodes || now.user_is_strict) &&
            (!seen || (site->enforce_on_nodes && !finding.promoted && site->mode != MODE_AUDIT));
        if (finding.level == LEVEL_ERROR && finding.promoted && !ends)
            finding = as_warning(finding);
        verdict->rejects |= ends;
        if (ends || !seen)
            findings_add(arena, &verdict->shown, finding);
    }
    for (size_t i = 0; i < now.waived.count; i++)
        if (!was_seen(book, note->seen, now.waived.items[i].rule))
            findings_add(arena, &verdict->waived, now.waived.items[i]);
    if (!note->script_was_read)
        verdict->notices = now.notices;
}

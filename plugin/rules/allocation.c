#include "rules/allocation.h"

struct review {
    struct arena *arena;
    const struct site *site;
    const struct catalog *catalog;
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
    apply_grant(review->arena, review->site, review->grant, source, view, &updated);
    judge(review->arena, review->site, review->catalog, &updated, &verdict);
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
    rule_set standing = 0;
    for (size_t i = 0; i < asked.count; i++)
        if (asked.items[i].level == LEVEL_ERROR)
            standing |= rule_bit(asked.items[i].rule);
    for (size_t i = 0; i < granted.shown.count; i++) {
        struct finding *const finding = &granted.shown.items[i];
        if (finding->level == LEVEL_ERROR && (standing & rule_bit(finding->rule)) == 0)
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
static bool was_seen(rule_set seen, size_t rule)
{
    for (size_t i = 0; i < rule_count; i++)
        if ((seen & rule_bit(i)) != 0 &&
            (i == rule || listed(rule_table[i]->yields_to, rule_table[rule]->id) ||
             listed(rule_table[rule]->yields_to, rule_table[i]->id)))
            return true;
    return false;
}

void judge_allocation(struct arena *arena, const struct site *site, const struct job *job,
                      const struct note *note, const struct grant *grant, struct verdict *verdict)
{
    const struct review review = {arena, site, catalog_new(arena, site->programs, site->program_count),
                                  grant};
    struct job informed = *job;
    informed.request = noted_request(&job->request, note);
    informed.read_at_submission = note->script_was_read;
    struct verdict now = judge_granted(&review, &informed, note->present ? FROM_CLIENT : FROM_DIRECTIVES);
    if (site->enforce_on_nodes && note->present && !grant->only_nodes)
        add_enforced_errors(&review, job, note, &now.shown);

    for (size_t i = 0; i < now.shown.count; i++) {
        struct finding finding = now.shown.items[i];
        const bool seen = was_seen(note->seen, finding.rule);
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
        if (!was_seen(note->seen, now.waived.items[i].rule))
            findings_add(arena, &verdict->waived, now.waived.items[i]);
    if (!note->script_was_read)
        verdict->notices = now.notices;
}

#include "rules/allocation.h"

#include "grant/asked.h"
#include "request/directives.h"

struct review {
    struct arena *arena;
    const struct rulebook *book;
    const struct note *note;
    struct grant grant; /* of the component at hand */
    bool has_asked;
    const char *record; /* the controller's answer */
};

/* One account of a job, before and after the grant has corrected it. */
struct account {
    struct job claimed, granted;
    enum request_source source;
};

static struct account account_of(struct arena *arena, const struct site *site, const struct grant *grant,
                                 const struct job *job, enum request_source source)
{
    struct account account = {*job, *job, source};
    account.granted.phase = PHASE_ALLOCATION;
    account.granted.granted = apply_grant(arena, site, grant, source, &account.granted.request);
    return account;
}

struct request noted_request(const struct request *directives, const struct note *note)
{
    if (!note->present)
        return *directives;
    struct request request = note->request;
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        request_adopt_spelling(&request, directives, id);
    return request;
}

static struct account best_account(struct arena *arena, const struct site *site, const struct grant *grant,
                                   const struct job *job, const struct note *note)
{
    struct job informed = *job;
    informed.read_at_submission = note->read_files && !grant->only_nodes;
    informed.request = noted_request(&job->request, note);
    return account_of(arena, site, grant, &informed, note->present ? FROM_CLIENT : FROM_DIRECTIVES);
}

struct job job_as_granted(struct arena *arena, const struct site *site, const struct job *job,
                          const struct note *note, const struct grant *grant)
{
    return best_account(arena, site, grant, job, note).granted;
}

/* salloc's shell is running by the time that its first step is judged. */
static bool may_end(const struct review *review, const struct job *job, const struct verdict *verdict)
{
    return job->client != CLIENT_SALLOC && (review->book->site->enforce_on_nodes || verdict->user_is_strict);
}

static const struct request *fetch_record(struct review *review)
{
    if (!review->has_asked)
        review->record = review->grant.ask_controller(review->arena);
    review->has_asked = true;
    return recorded_request(review->arena, review->record, review->grant.component);
}

/* What the job would have drawn wherever the scheduler had put it. The environment shows neither the command
 * line nor every update, so the controller has the last word, and nothing stands if it is silent. */
static struct findings findings_as_asked(struct review *review, const struct account *account,
                                         bool needs_record)
{
    struct evidence evidence = {&account->claimed.request, account->source, &account->granted.request, NULL};
    if (needs_record && review->grant.ask_controller != NULL &&
        (evidence.recorded = fetch_record(review)) == NULL)
        return (struct findings){0};
    struct job asked = account->granted;
    struct verdict verdict = {0};
    asked.request = request_as_asked(review->arena, review->book->site, &review->grant, &evidence);
    asked.granted = (struct granted){.inherited = account->granted.granted.inherited};
    judge(review->arena, review->book, &asked, &verdict);
    return verdict.shown;
}

/* An error stands only if it also holds for the job as it was asked for. A later component's environment is
 * so thin that the same goes for its other findings. */
static struct verdict judge_account(struct review *review, const struct account *account)
{
    struct verdict verdict = {0};
    judge(review->arena, review->book, &account->granted, &verdict);
    const bool is_later = review->grant.component > 0;
    if (is_later ? verdict.shown.count == 0 : !verdict.rejects)
        return verdict;
    const struct findings granted = verdict.shown;
    const struct findings asked =
        findings_as_asked(review, account, is_later || may_end(review, &account->granted, &verdict));
    verdict.shown = (struct findings){0};
    for (size_t i = 0; i < granted.count; i++) {
        const struct finding finding = granted.items[i];
        const struct finding *const anywhere = finding_of(asked, finding.rule);
        const bool stands =
            finding.level != LEVEL_ERROR || (anywhere != NULL && anywhere->level == LEVEL_ERROR);
        if (anywhere != NULL || !is_later)
            findings_add(review->arena, &verdict.shown, stands ? finding : as_warning(finding));
    }
    return verdict;
}

/* It saw the command line, and may have looked inside a program that is only counted from here. */
static bool client_knew_better(const struct note *note, const struct finding *finding)
{
    return (finding->rule->traits & CHANGES_REQUEST) != 0 ||
           (note->read_files && finding->counted_by_convention != NULL);
}

/* The note is the user's to forge, so the site's own errors are also looked for without it. It still supplies
 * the waivers, which a directive could claim as well. */
static void add_enforced_errors(struct review *review, const struct job *job, struct findings *findings)
{
    struct job plain = *job;
    add_waivers(review->arena, value_of(&review->note->request, OPT_HYGIENE_ALLOW), &plain.request);
    (void)request_set(review->arena, &plain.request, OPT_HYGIENE, "off", 0);
    const struct account account =
        account_of(review->arena, review->book->site, &review->grant, &plain, FROM_DIRECTIVES);
    const struct findings errors = judge_account(review, &account).shown;
    for (size_t i = 0; i < errors.count; i++) {
        struct finding *const known = finding_of(*findings, errors.items[i].rule);
        if (errors.items[i].level != LEVEL_ERROR || client_knew_better(review->note, &errors.items[i]))
            continue;
        if (known == NULL)
            findings_add(review->arena, findings, errors.items[i]);
        else
            known->level = LEVEL_ERROR;
    }
}

/* The same mistake may have been shown under the name of its cause or its effect. The note names only the
 * first component's findings, but submission judged the others too, as far as it could without the script. */
static bool was_seen(const struct review *review, const struct rule *rule)
{
    const struct note *const note = review->note;
    if (review->grant.component > 0)
        return note->present && (note->script_was_read || (rule->traits & ABOUT_WHOLE_NODES) == 0);
    for (size_t i = 0; i < note->seen.count; i++) {
        const struct rule *const other = rule_named(review->book, note->seen.items[i]);
        if (other != NULL &&
            (other == rule || listed(other->yields_to, rule->id) || listed(rule->yields_to, other->id)))
            return true;
    }
    return false;
}

static bool ends_job(const struct review *review, const struct finding *finding)
{
    const struct site *const site = review->book->site;
    /* Without a note, the command line may have said what a skipped directive does. */
    if ((finding->rule->traits & CHANGES_REQUEST) != 0 && !review->note->present)
        return false;
    /* A warning that submission showed and let pass does not end the job now. */
    return !was_seen(review, finding->rule) ||
           (site->enforce_on_nodes && !finding->promoted && site->mode != MODE_AUDIT);
}

static void judge_component(struct review *review, const struct job *job, const struct account *account,
                            struct verdict *verdict)
{
    struct verdict now = judge_account(review, account);
    if (review->book->site->enforce_on_nodes && account->source == FROM_CLIENT && !review->grant.only_nodes)
        add_enforced_errors(review, job, &now.shown);
    const bool can_end = may_end(review, job, &now);
    for (size_t i = 0; i < now.shown.count; i++) {
        const struct finding finding = now.shown.items[i];
        const bool is_error = finding.level == LEVEL_ERROR;
        const bool ends = is_error && can_end && ends_job(review, &finding);
        const bool is_spared =
            is_error && !ends && (finding.promoted || can_end || job->client == CLIENT_SALLOC);
        verdict->rejects |= ends;
        if (ends || !was_seen(review, finding.rule))
            findings_add(review->arena, &verdict->shown, is_spared ? as_warning(finding) : finding);
    }
    for (size_t i = 0; i < now.waived.count; i++)
        if (!was_seen(review, now.waived.items[i].rule))
            findings_add(review->arena, &verdict->waived, now.waived.items[i]);
    if (!review->note->script_was_read && job->component == 0)
        verdict->notices = now.notices;
}

static struct job later_component(struct arena *arena, const struct job *first, size_t component)
{
    struct job job = *first;
    job.component = component;
    job.request = (struct request){0};
    (void)read_directives(arena, job.script->source.text, component, &job.request);
    job.request.option[OPT_HYGIENE] = first->request.option[OPT_HYGIENE];
    job.request.option[OPT_HYGIENE_ALLOW] = first->request.option[OPT_HYGIENE_ALLOW];
    return job;
}

struct job judge_allocation(struct arena *arena, const struct rulebook *book, const struct job *job,
                            const struct note *note, const struct grant *grant, struct verdict *verdict)
{
    struct review review = {.arena = arena, .book = book, .note = note, .grant = *grant};
    const struct account first = best_account(arena, book->site, grant, job, note);
    judge_component(&review, job, &first, verdict);
    const bool all_were_judged = note->script_was_read && !book->site->enforce_on_nodes;
    for (size_t component = 1; component < job->components && !all_were_judged; component++) {
        review.grant = (struct grant){
            .variable = grant->variable, .ask_controller = grant->ask_controller, .component = component};
        const struct job later = later_component(arena, &first.claimed, component);
        const struct account account = account_of(arena, book->site, &review.grant, &later, FROM_DIRECTIVES);
        judge_component(&review, &later, &account, verdict);
    }
    return first.granted;
}

#include "rules/judge.h"

#include <strings.h>

void findings_add(struct arena *arena, struct findings *findings, struct finding finding)
{
    findings->items = arena_extend(arena, findings->items, findings->count, sizeof finding);
    findings->items[findings->count++] = finding;
}

rule_set rules_in(struct findings findings)
{
    rule_set rules = 0;
    for (size_t i = 0; i < findings.count; i++)
        rules |= rule_bit(findings.items[i].rule);
    return rules;
}

enum strictness parse_strictness(const char *value)
{
    static const char names[][8] = {[CHECK_WARN] = "warn", [CHECK_STRICT] = "strict", [CHECK_OFF] = "off"};
    for (enum strictness strictness = CHECK_WARN; value != NULL && strictness <= CHECK_OFF; strictness++)
        if (strcasecmp(names[strictness], value) == 0)
            return strictness;
    return CHECK_AS_SITE;
}

const char *check_own_options(struct arena *arena, const struct request *request)
{
    if (states(request, OPT_HYGIENE) && parse_strictness(value_of(request, OPT_HYGIENE)) == CHECK_AS_SITE)
        return format(arena, "--hygiene=%.60s is not valid; use warn, strict or off",
                      value_of(request, OPT_HYGIENE));
    const char *unknown = NULL;
    if (parse_rule_list(arena, value_of(request, OPT_HYGIENE_ALLOW), &unknown) == 0 &&
        states(request, OPT_HYGIENE_ALLOW))
        unknown = or_else(unknown, "");
    if (unknown == NULL)
        return NULL;
    const struct words ids = rule_ids(arena, ALL_RULES);
    return format(arena, "--hygiene-allow: no rule is named \"%.60s\"; did you mean %s? The rules are: %s",
                  unknown, nearest_word(ids, unknown), words_join(arena, ids, ", "));
}

struct trial {
    struct arena *arena;
    const struct site *site;
    const struct catalog *catalog;
    const char *limit;
};

static bool is_for_another_cluster(const struct site *site, const struct request *request)
{
    const char *const clusters = value_of(request, OPT_CLUSTERS);
    return clusters != NULL && (site->cluster == NULL || strcasecmp(clusters, site->cluster) != 0);
}

static bool may_lift_limits(const struct site *site, const struct request *request)
{
    return states(request, OPT_RESERVATION) ||
           (states(request, OPT_QOS) && !words_have(site->plain_qos, value_of(request, OPT_QOS)));
}

static struct findings run_rules(struct trial *trial, const struct job *job,
                                 const struct partition *partition, rule_set rules)
{
    const struct subject subject = subject_of(trial->arena, trial->site, trial->catalog, partition, job);
    const uint32_t doubtful = (partition == NULL && trial->site->partition_count > 0 ? RESTS_ON_SITE : 0U) |
                              (may_lift_limits(trial->site, &job->request) ? LIFTABLE : 0U);
    struct findings findings = {0};
    trial->limit = or_else(trial->limit, subject.work.limit);
    for (size_t i = 0; i < rule_count; i++) {
        struct finding finding = {.rule = i,
                                  .level = (enum level)subject.policy->levels[i],
                                  .component = job->component,
                                  .partition = partition != NULL ? partition->name : NULL};
        if ((rules & rule_bit(i)) == 0 || !rule_applies(&subject, i) ||
            !rule_table[i]->check(&subject, &finding))
            continue;
        finding.unvouched |= (rule_table[i]->traits & doubtful) != 0;
        findings_add(trial->arena, &findings, finding);
    }
    return findings;
}

/* Keeps what `others` also found, at the milder of the two levels. */
static void keep_common(struct findings *findings, struct findings others)
{
    size_t kept = 0;
    for (size_t i = 0; i < findings->count; i++) {
        struct finding finding = findings->items[i];
        for (size_t k = 0; k < others.count; k++) {
            if (others.items[k].rule != finding.rule)
                continue;
            finding.level = others.items[k].level < finding.level ? others.items[k].level : finding.level;
            finding.unvouched |= others.items[k].unvouched;
            findings->items[kept++] = finding;
        }
    }
    findings->count = kept;
}

static struct words partition_names(struct arena *arena, const struct site *site,
                                    const struct request *request)
{
    struct words names = words_split(arena, value_of(request, OPT_PARTITION), ",");
    if (names.count > 0)
        return names;
    for (size_t i = 0; i < site->partition_count; i++)
        if (site->partitions[i].is_default)
            words_add(arena, &names, site->partitions[i].name);
    if (names.count > 0)
        return names;
    for (size_t i = 0; i < site->partition_count; i++) /* with no default, the job may end up in any */
        words_add(arena, &names, site->partitions[i].name);
    return names;
}

/* A rule speaks only if it holds in every partition that the job may run in. */
static struct findings run_everywhere(struct trial *trial, const struct job *job, rule_set rules)
{
    const struct words names = partition_names(trial->arena, trial->site, &job->request);
    if (names.count == 0 || is_for_another_cluster(trial->site, &job->request))
        return run_rules(trial, job, NULL, rules);
    struct findings findings = run_rules(trial, job, site_partition(trial->site, names.items[0]), rules);
    for (size_t i = 1; i < names.count && findings.count > 0; i++)
        if (!words_have((struct words){names.items, i}, names.items[i]))
            keep_common(&findings, run_rules(trial, job, site_partition(trial->site, names.items[i]),
                                             rules_in(findings)));
    return findings;
}

/* The rules whose findings would go if the skipped directives were obeyed. */
static rule_set effects_of_ignored_lines(struct trial *trial, const struct job *job, struct findings findings)
{
    const rule_set cause = rule_bit(rule_index("directive-ignored"));
    const rule_set others = rules_in(findings) & ~cause;
    if (others == 0 || (rules_in(findings) & cause) == 0)
        return 0;
    const struct ignored_directives ignored = find_ignored_directives(trial->arena, job);
    if (ignored.has_invalid_value)
        return others; /* what was meant cannot be known */
    struct job intended = *job;
    intended.request = ignored.intended;
    return others & ~rules_in(run_everywhere(trial, &intended, others));
}

static rule_set waivers_in_script(struct arena *arena, const struct job *job, struct verdict *verdict)
{
    static const char marker[] = "#HYGIENE";
    const char *const text = job->script != NULL ? job->script->text : "";
    rule_set rules = 0;
    for (const char *at = text; (at = strcasestr(at, marker)) != NULL; at = strchrnul(at, '\n')) {
        const char *const setting = at + strlen(marker) + strspn(at + strlen(marker), " \t-");
        if (strncasecmp(setting, "allow=", strlen("allow=")) != 0 ||
            (at > text && !is_one_of(at[-1], " \t\n;")))
            continue;
        const char *list = setting + strlen("allow=");
        const char *end = list + strcspn(list, " \t\r\n\"'");
        while (end[-1] == ',' && *end == ' ')
            end += 1 + strcspn(end + 1, " \t\r\n\"'");
        const char *unknown = NULL;
        rules |= parse_rule_list(arena, arena_copy(arena, list, (size_t)(end - list)), &unknown);
        if (unknown != NULL && verdict->notices.count == 0)
            words_add(
                arena, &verdict->notices,
                format(arena,
                       "%s: #HYGIENE allow=%.60s waives nothing, as no rule has that name; did you mean %s?",
                       job->script_name, unknown, nearest_word(rule_ids(arena, ALL_RULES), unknown)));
    }
    return rules;
}

static rule_set waived_rules(struct arena *arena, const struct job *job, struct verdict *verdict)
{
    return parse_rule_list(arena, value_of(&job->request, OPT_HYGIENE_ALLOW), NULL) |
           waivers_in_script(arena, job, verdict);
}

bool wants_to_hear(struct arena *arena, const struct job *job, size_t rule)
{
    return parse_strictness(value_of(&job->request, OPT_HYGIENE)) != CHECK_OFF &&
           (waived_rules(arena, job, &(struct verdict){0}) & rule_bit(rule)) == 0;
}

static bool binds(const struct site *site, const struct finding *finding, rule_set waived)
{
    return finding->level == LEVEL_ERROR && !finding->unvouched &&
           (waived & site->waivable & rule_bit(finding->rule)) == 0;
}

/* One cause, one finding; but a milder cause never hides an error. */
static bool is_explained(const struct site *site, struct findings findings, const struct finding *effect,
                         rule_set waived, rule_set by_ignored_lines)
{
    for (size_t i = 0; i < findings.count; i++) {
        const struct finding *const cause = &findings.items[i];
        const char *const id = rule_table[cause->rule]->id;
        const bool explains =
            listed(rule_table[effect->rule]->yields_to, id) ||
            ((by_ignored_lines & rule_bit(effect->rule)) != 0 && same(id, "directive-ignored"));
        if (explains && cause->level >= (effect->level < LEVEL_WARNING ? LEVEL_NOTE : LEVEL_WARNING) &&
            (binds(site, cause, waived) || !binds(site, effect, waived)))
            return true;
    }
    return false;
}

void judge(struct arena *arena, const struct site *site, const struct catalog *catalog, const struct job *job,
           struct verdict *verdict)
{
    const enum strictness chosen = parse_strictness(value_of(&job->request, OPT_HYGIENE));
    const bool strict = chosen == CHECK_STRICT || (chosen == CHECK_AS_SITE && site->mode == MODE_STRICT);
    verdict->user_is_strict |= chosen == CHECK_STRICT;
    if (site->mode == MODE_OFF)
        return;
    struct trial trial = {arena, site, catalog, NULL};
    struct findings findings = run_everywhere(&trial, job, ALL_RULES);
    if (trial.limit != NULL && chosen != CHECK_OFF)
        words_add(arena, &verdict->notices,
                  format(arena, "%s: only the options were checked, not the commands: %s", job->script_name,
                         trial.limit));
    if (findings.count == 0)
        return;

    const rule_set exempt = exempt_rules(site, job->person, &job->request);
    const rule_set waived = waived_rules(arena, job, verdict);
    const rule_set by_ignored_lines = effects_of_ignored_lines(&trial, job, findings);
    for (size_t i = 0; i < findings.count; i++) {
        struct finding finding = findings.items[i];
        if ((exempt & rule_bit(finding.rule)) != 0 ||
            is_explained(site, findings, &finding, waived | exempt, by_ignored_lines))
            continue;
        const bool is_error = binds(site, &finding, waived);
        if (finding.place.file == NULL && finding.place.line > 0)
            finding.place = (struct place){finding.place.line, job->script_name,
                                           job_line(arena, job, finding.place.line)};
        if (!is_error && (chosen == CHECK_OFF || (waived & rule_bit(finding.rule)) != 0)) {
            findings_add(arena, &verdict->waived, finding);
            continue;
        }
        finding.promoted = strict && finding.level == LEVEL_WARNING && !finding.unvouched;
        if (finding.level >= LEVEL_WARNING)
            finding.level = is_error || finding.promoted ? LEVEL_ERROR : LEVEL_WARNING;
        verdict->rejects |= finding.level == LEVEL_ERROR;
        findings_add(arena, &verdict->shown, finding);
    }
}

/* The site file's keys, and the checks that span several of them. */
#include "base/number.h"
#include "site/fields.h"
#include "site/site.h"
#include "site/syntax.h"

#include <stdlib.h>

#define FIELD(owner, member, type)                                                                           \
    {                                                                                                        \
#member, type, offsetof(struct owner, member), false                                                 \
    }
#define NEEDED(owner, member, type)                                                                          \
    {                                                                                                        \
#member, type, offsetof(struct owner, member), true                                                  \
    }
#define RENAMED(key, owner, member, type)                                                                    \
    {                                                                                                        \
        key, type, offsetof(struct owner, member), false                                                     \
    }
#define END                                                                                                  \
    {                                                                                                        \
        "", FIELD_STRING, 0, false                                                                           \
    }

enum { MOST_CPUS = 65533 /* Slurm counts a node's CPUs in 16 bits */ };

/* Settings that need more than a table row. */
struct nested {
    const config_setting_t *mode, *nodes, *partitions, *exempt, *usage, *programs, *gpus, *role;
};

static const struct field policy_fields[] = {
    RENAMED("rules", policy, levels, FIELD_LEVELS),
    FIELD(policy, min_time, FIELD_MINUTES),
    FIELD(policy, max_time, FIELD_MINUTES),
    FIELD(policy, time_required, FIELD_BOOL),
    FIELD(policy, min_node_use, FIELD_PERCENT),
    FIELD(policy, narrow_margin, FIELD_PERCENT),
    FIELD(policy, strand_factor, FIELD_COUNT),
    FIELD(policy, max_array_tasks, FIELD_LIMIT),
    FIELD(policy, default_memory_per_cpu, FIELD_SIZE),
    FIELD(policy, default_memory_per_node, FIELD_SIZE),
    FIELD(policy, max_memory_per_cpu, FIELD_SIZE),
    FIELD(policy, memory_limit_per_node, FIELD_SIZE),
    FIELD(policy, memory_limit_per_core, FIELD_SIZE),
    FIELD(policy, memory_limit_per_gpu, FIELD_SIZE),
    FIELD(policy, cores_per_gpu, FIELD_LIMIT),
    FIELD(policy, memory_per_gpu, FIELD_SIZE),
    FIELD(policy, ignores_memory, FIELD_BOOL),
    FIELD(policy, binds_tasks, FIELD_BOOL),
    FIELD(policy, cpus_come_with_gpus, FIELD_BOOL),
    FIELD(policy, read_only_paths, FIELD_WORDS),
    END,
};

static const config_setting_t *entry_of(const config_setting_t *list, size_t index)
{
    return config_setting_get_elem(list, (unsigned)index);
}

static void check_policy(struct site_reader *reader, const config_setting_t *group,
                         const struct policy *policy)
{
    if (policy->max_time > 0 && policy->min_time > policy->max_time)
        reject_setting(reader, group, "min_time is above max_time (note that \"24:00\" is 24 minutes)");
    for (size_t i = 0; i < policy->read_only_paths.count; i++)
        if (policy->read_only_paths.items[i][0] != '/')
            reject_setting(reader, config_setting_get_member(group, "read_only_paths"),
                           "each of \"read_only_paths\" must start with /");
}

static void read_gpus(struct site_reader *reader, const config_setting_t *setting, struct node_kind *kind)
{
    struct words sets = {0};
    if (config_setting_type(setting) != CONFIG_TYPE_INT)
        sets = read_words(reader, setting);
    else if (config_setting_get_int(setting) != 0)
        words_add(reader->arena, &sets, format(reader->arena, "%d", config_setting_get_int(setting)));
    kind->gpu_sets = arena_alloc(reader->arena, sets.count * sizeof *kind->gpu_sets);
    kind->gpu_set_count = sets.count;
    for (size_t i = 0; i < sets.count; i++) {
        const struct words parts = words_split(reader->arena, sets.items[i], ":");
        const int64_t count =
            parts.count == 1 || parts.count == 2 ? whole_number(parts.items[parts.count - 1]) : -1;
        if (count < 1 || count > MOST_CPUS)
            reject_setting(reader, setting,
                           "\"gpus\" must be a count or a list such as [\"a100:4\"], not \"%.60s\"",
                           sets.items[i]);
        kind->gpu_sets[i] = (struct gpu_set){parts.count == 2 ? parts.items[0] : NULL, count};
        kind->gpus += count;
    }
}

static const struct node_kind *find_kind(const struct site *site, const char *name)
{
    for (size_t i = 0; i < site->kind_count; i++)
        if (same(site->kinds[i].name, name))
            return &site->kinds[i];
    return NULL;
}

static void read_kind(struct site_reader *reader, const config_setting_t *group, struct site *site)
{
    static const struct field fields[] = {
        NEEDED(node_kind, name, FIELD_STRING),           NEEDED(node_kind, count, FIELD_COUNT),
        NEEDED(node_kind, cores, FIELD_COUNT),           NEEDED(node_kind, memory, FIELD_SIZE),
        FIELD(node_kind, threads_per_core, FIELD_COUNT), FIELD(node_kind, largest_memory, FIELD_SIZE),
        FIELD(node_kind, features, FIELD_WORDS),         END,
    };
    static const struct field more[] = {FIELD(nested, gpus, FIELD_SETTING), END};
    struct node_kind kind = {.threads_per_core = 1};
    struct nested nested = {0};
    read_group(reader, group, (struct field_target[]){{fields, &kind}, {more, &nested}}, 2);
    if (find_kind(site, kind.name) != NULL)
        reject_setting(reader, group, "two node kinds are named \"%.60s\"", kind.name);
    if (node_cpus(&kind) > MOST_CPUS)
        reject_setting(reader, group, "no node can have more than %d CPUs", MOST_CPUS);
    if (kind.largest_memory > 0 && kind.largest_memory < kind.memory)
        reject_setting(reader, group, "largest_memory is below memory");
    kind.largest_memory = most(kind.largest_memory, kind.memory);
    if (nested.gpus != NULL)
        read_gpus(reader, nested.gpus, &kind);
    site->describes_gpus |= nested.gpus != NULL;
    site->kinds[site->kind_count++] = kind;
}

static void link_kinds(struct site_reader *reader, const config_setting_t *setting, const struct site *site,
                       struct partition *partition)
{
    const struct words names = read_words(reader, setting);
    if (names.count == 0)
        reject_setting(reader, setting, "\"nodes\" must name at least one node kind");
    partition->kinds = arena_alloc(reader->arena, names.count * sizeof(const struct node_kind *));
    for (size_t i = 0; i < names.count; i++) {
        const struct node_kind *const kind = find_kind(site, names.items[i]);
        if (kind == NULL) {
            struct words known = {0};
            for (size_t k = 0; k < site->kind_count; k++)
                words_add(reader->arena, &known, site->kinds[k].name);
            reject_setting(reader, setting, "no node kind is named \"%.60s\"; did you mean \"%s\"?",
                           names.items[i], nearest_word(known, names.items[i]));
        }
        if (!words_have((struct words){names.items, i}, kind->name))
            partition->kinds[partition->kind_count++] = kind;
    }
}

static void read_partition(struct site_reader *reader, const config_setting_t *group, struct site *site)
{
    static const struct field fields[] = {
        NEEDED(partition, name, FIELD_STRING),
        RENAMED("default", partition, is_default, FIELD_BOOL),
        FIELD(partition, whole_node, FIELD_BOOL),
        END,
    };
    static const struct field more[] = {NEEDED(nested, nodes, FIELD_SETTING), END};
    struct partition partition = {.policy = site->policy};
    struct nested nested = {0};
    read_group(
        reader, group,
        (struct field_target[]){{fields, &partition}, {more, &nested}, {policy_fields, &partition.policy}},
        3);
    if (site_partition(site, partition.name) != NULL)
        reject_setting(reader, group, "two partitions are named \"%.60s\"", partition.name);
    /* A short test partition need not repeat the cluster's minimum away. */
    if (config_setting_get_member(group, "min_time") == NULL && partition.policy.max_time > 0 &&
        partition.policy.min_time > partition.policy.max_time)
        partition.policy.min_time = 0;
    check_policy(reader, group, &partition.policy);
    link_kinds(reader, nested.nodes, site, &partition);
    site->partitions[site->partition_count++] = partition;
}

static void read_exemption(struct site_reader *reader, const config_setting_t *group, struct site *site)
{
    static const struct field fields[] = {
        FIELD(exemption, users, FIELD_WORDS),
        FIELD(exemption, groups, FIELD_WORDS),
        FIELD(exemption, accounts, FIELD_WORDS),
        FIELD(exemption, qos, FIELD_WORDS),
        FIELD(exemption, reservations, FIELD_WORDS),
        FIELD(exemption, rules, FIELD_RULES),
        END,
    };
    struct exemption entry = {.rules = reader->rule_ids};
    read_group(reader, group, &(struct field_target){fields, &entry}, 1);
    if (entry.users.count + entry.groups.count + entry.accounts.count + entry.qos.count +
            entry.reservations.count ==
        0)
        reject_setting(reader, group, "an exemption must name users, groups, accounts, qos or reservations");
    site->exemptions[site->exemption_count++] = entry;
}

static void read_program(struct site_reader *reader, const config_setting_t *group, struct site *site)
{
    struct entry {
        struct words names, count_flags, value_flags;
    } entry = {0};
    static const struct field fields[] = {
        NEEDED(entry, names, FIELD_WORDS),
        FIELD(entry, count_flags, FIELD_WORDS),
        FIELD(entry, value_flags, FIELD_WORDS),
        END,
    };
    static const struct field more[] = {NEEDED(nested, role, FIELD_SETTING), END};
    static const enum role roles[] = {ROLE_HOUSEKEEPING, ROLE_SERIAL,   ROLE_THREADED,
                                      ROLE_WRAPPER,      ROLE_LAUNCHER, ROLE_SPREADER};
    struct nested nested = {0};
    read_group(reader, group, (struct field_target[]){{fields, &entry}, {more, &nested}}, 2);
    site->programs[site->program_count++] = (struct program){
        .names = words_join(reader->arena, entry.names, " "),
        .role =
            roles[read_choice(reader, nested.role, "housekeeping serial threaded wrapper launcher spreader")],
        .traits = ANY_FOLDER,
        .count_flags = words_join(reader->arena, entry.count_flags, " "),
        .value_flags = words_join(reader->arena, entry.value_flags, " "),
    };
}

static void read_usage(struct site_reader *reader, const config_setting_t *group,
                       struct usage_settings *usage)
{
    static const struct field fields[] = {
        FIELD(usage_settings, report, FIELD_BOOL),
        FIELD(usage_settings, min_runtime, FIELD_SECONDS),
        FIELD(usage_settings, history, FIELD_STRING),
        END,
    };
    read_group(reader, group, &(struct field_target){fields, usage}, 1);
    const char *const folder = usage->history;
    if (folder == NULL)
        return;
    const config_setting_t *const setting = config_setting_get_member(group, "history");
    if (folder[0] != '/' && !starts_with(folder, "%h"))
        reject_setting(reader, setting, "\"history\" must start with / or %%h");
    for (const char *at = strchr(folder, '%'); at != NULL; at = strchr(at + 2, '%'))
        if (!is_one_of(at[1], "uh%"))
            reject_setting(reader, setting, "\"history\" knows only %%u (the user), %%h (the home) and %%%%");
}

static void read_list(struct site_reader *reader, const config_setting_t *list, struct site *site,
                      void (*read_one)(struct site_reader *, const config_setting_t *, struct site *))
{
    const size_t count = count_groups(reader, list);
    for (size_t i = 0; i < count; i++)
        read_one(reader, entry_of(list, i), site);
}

static void read_site(struct site_reader *reader, const config_setting_t *root, struct site *site)
{
    static const struct field fields[] = {
        FIELD(site, cluster, FIELD_STRING),         FIELD(site, contact, FIELD_STRING),
        FIELD(site, edition, FIELD_COUNT),          FIELD(site, enforce_on_nodes, FIELD_BOOL),
        FIELD(site, defer_when_merged, FIELD_BOOL), FIELD(site, waivable, FIELD_RULES),
        FIELD(site, plain_qos, FIELD_WORDS),        END,
    };
    static const struct field more[] = {
        NEEDED(nested, nodes, FIELD_SETTING),
        NEEDED(nested, partitions, FIELD_SETTING),
        FIELD(nested, mode, FIELD_SETTING),
        FIELD(nested, exempt, FIELD_SETTING),
        FIELD(nested, usage, FIELD_SETTING),
        FIELD(nested, programs, FIELD_SETTING),
        END,
    };
    struct arena *const arena = reader->arena;
    struct nested nested = {0};
    read_group(reader, root,
               (struct field_target[]){{fields, site}, {more, &nested}, {policy_fields, &site->policy}}, 3);
    check_policy(reader, root, &site->policy);
    if (site->edition > LATEST_EDITION)
        reject_setting(reader, config_setting_get_member(root, "edition"),
                       "this release knows editions up to %d", LATEST_EDITION);
    if (nested.mode != NULL)
        site->mode = (enum mode)read_choice(reader, nested.mode, "warn strict audit off");
    if (nested.usage != NULL)
        read_usage(reader, nested.usage, &site->usage);

    site->kinds = arena_alloc(arena, count_groups(reader, nested.nodes) * sizeof *site->kinds);
    site->partitions = arena_alloc(arena, count_groups(reader, nested.partitions) * sizeof *site->partitions);
    site->exemptions = arena_alloc(arena, count_groups(reader, nested.exempt) * sizeof *site->exemptions);
    site->programs = arena_alloc(arena, count_groups(reader, nested.programs) * sizeof *site->programs);
    read_list(reader, nested.nodes, site, read_kind);
    if (site->kind_count == 0)
        reject_setting(reader, nested.nodes, "\"nodes\" lists no node kind");
    read_list(reader, nested.partitions, site, read_partition);
    if (site->partition_count == 0)
        reject_setting(reader, nested.partitions, "\"partitions\" lists no partition");
    read_list(reader, nested.exempt, site, read_exemption);
    read_list(reader, nested.programs, site, read_program);
}

struct site *site_empty(struct arena *arena)
{
    struct site *const site = arena_alloc(arena, sizeof *site);
    site->policy =
        (struct policy){.min_node_use = 90, .narrow_margin = 10, .strand_factor = 4, .binds_tasks = true};
    site->edition = FIRST_EDITION;
    words_add(arena, &site->plain_qos, "normal");
    return site;
}

struct parse {
    struct site_reader reader;
    struct site_text source;
    struct site *site;
    config_t config;
};

static void parse_text(void *context)
{
    struct parse *const parse = context;
    if (config_read_string(&parse->config, parse->source.text) == CONFIG_TRUE) {
        read_site(&parse->reader, config_root_setting(&parse->config), parse->site);
        return;
    }
    const uint32_t line = (uint32_t)config_error_line(&parse->config);
    const bool at_end = line > parse->source.line;
    parse->reader.cause = at_end
                              ? "syntax error: the file ends inside a setting; is a closing bracket missing?"
                              : arena_string(parse->reader.arena, config_error_text(&parse->config));
    parse->reader.line = at_end ? parse->source.line : line;
}

/* libconfig does not survive a failed malloc, so see first that the memory it needs can be had. */
static void check_headroom(struct arena *arena, size_t text_length)
{
    void *volatile const headroom = malloc(32 * text_length + 32768);
    if (headroom == NULL)
        arena_fail(arena);
    free(headroom);
}

struct site *site_parse(struct arena *arena, struct words rule_ids, const char *name, const char *bytes,
                        size_t length, const char **error)
{
    struct parse parse = {.site = site_empty(arena), .source = prepare_site_text(arena, bytes, length)};
    parse.reader = (struct site_reader){arena, parse.source.cause, parse.source.line, rule_ids};
    if (parse.source.text != NULL) {
        check_headroom(arena, strlen(parse.source.text));
        config_init(&parse.config);
        const bool finished = arena_guard(arena, parse_text, &parse);
        config_destroy(&parse.config);
        if (!finished && parse.reader.cause == NULL)
            arena_fail(arena);
    }
    if (parse.reader.cause == NULL)
        return parse.site;
    *error = format(arena, "%s:%u: %s", name, parse.reader.line, parse.reader.cause);
    return NULL;
}

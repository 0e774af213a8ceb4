/* Variables and functions, with a trail that lets a branch be undone and merged. */
#include "workload/shell.h"

enum { FIRST_BUCKETS = 64, LONGEST_VALUE = 4096 };

struct variable {
    struct variable *next;
    const char *name;
    struct value value;
    const struct node *function;
    uint64_t hash, stamp;
    const struct value *other_side; /* during a merge */
};

static void grow(struct shell *shell)
{
    struct variables *const table = &shell->variables;
    const size_t count = table->bucket_count > 0 ? 4 * table->bucket_count : FIRST_BUCKETS;
    struct variable **const buckets = arena_alloc(&shell->heap, count * sizeof(struct variable *));
    for (size_t i = 0; i < table->bucket_count; i++) {
        for (struct variable *variable = table->buckets[i], *next = NULL; variable != NULL; variable = next) {
            next = variable->next;
            variable->next = buckets[variable->hash & (count - 1)];
            buckets[variable->hash & (count - 1)] = variable;
        }
    }
    table->buckets = buckets;
    table->bucket_count = count;
}

static struct variable *find(struct shell *shell, const char *name)
{
    const struct variables *const table = &shell->variables;
    if (table->count == 0)
        return NULL;
    const uint64_t hash = hash_string(HASH_SEED, name);
    struct variable *variable = table->buckets[hash & (table->bucket_count - 1)];
    for (; variable != NULL && (variable->hash != hash || !same(variable->name, name));
         variable = variable->next)
        shell->steps++; /* names chosen to collide must not buy free time */
    return variable;
}

static struct variable *find_or_add(struct shell *shell, const char *name)
{
    struct variables *const table = &shell->variables;
    struct variable *variable = find(shell, name);
    if (variable != NULL)
        return variable;
    if (table->count >= table->bucket_count)
        grow(shell);
    variable = arena_alloc(&shell->heap, sizeof *variable);
    variable->name = arena_string(&shell->heap, name);
    variable->hash = hash_string(HASH_SEED, name);
    variable->value = job_variable(shell, name);
    if (variable->value.text != NULL)
        variable->value.text = arena_string(&shell->heap, variable->value.text);
    variable->next = table->buckets[variable->hash & (table->bucket_count - 1)];
    table->buckets[variable->hash & (table->bucket_count - 1)] = variable;
    table->count++;
    shell->sets_threads |= listed(thread_variables, name);
    return variable;
}

static void change(struct shell *shell, struct variable *variable, struct value value)
{
    struct variables *const table = &shell->variables;
    if (table->open_branches > 0) {
        if (table->trail.count == table->trail_room)
            table->trail.items =
                arena_extend(&shell->heap, table->trail.items, table->trail_room++, sizeof(struct change));
        table->trail.items[table->trail.count++] = (struct change){variable, variable->value};
    }
    variable->value = value;
}

struct value variable_get(struct shell *shell, const char *name)
{
    if (name[0] == 'S' && strstr(name, "NODELIST") != NULL)
        shell->mentioned_hosts = true;
    const struct variable *const variable = find(shell, name);
    return variable != NULL ? variable->value : job_variable(shell, name);
}

void variable_set(struct shell *shell, const char *name, struct value value)
{
    struct variable *const variable = find_or_add(shell, name);
    if (same(value.text, variable->value.text))
        value.text = variable->value.text;
    else if (value.text != NULL)
        value.text = strnlen(value.text, LONGEST_VALUE) < LONGEST_VALUE && !same(value.text, UNKNOWN)
                         ? arena_string(&shell->heap, value.text)
                         : UNKNOWN;
    change(shell, variable, value);
}

void variable_assign(struct shell *shell, const char *name, const char *text)
{
    const struct value before = find_or_add(shell, name)->value;
    variable_set(
        shell, name,
        (struct value){text, shell->line, before.exported || shell->exports_all, shell->context.conditional});
}

static void add_change(struct shell *shell, struct changes *changes, struct arena *arena,
                       struct variable *variable)
{
    spend(shell, 1);
    changes->items = arena_extend(arena, changes->items, changes->count, sizeof *changes->items);
    changes->items[changes->count++] = (struct change){variable, variable->value};
}

void variable_save(struct shell *shell, struct changes *saved, const char *name)
{
    /* A function's locals outlive the command that declares them. */
    add_change(shell, saved, saved == shell->locals ? &shell->heap : &shell->scratch,
               find_or_add(shell, name));
}

void variables_restore(struct shell *shell, struct changes saved)
{
    while (saved.count-- > 0)
        change(shell, saved.items[saved.count].variable, saved.items[saved.count].value);
}

const char *variable_name(const struct variable *variable)
{
    return variable->name;
}

void function_define(struct shell *shell, const char *name, const struct node *body)
{
    /* Two bodies may come from two branches, so neither can be trusted. */
    static const struct word unknown_word = {UNKNOWN, 1, 0};
    static const struct node unknown_body = {.kind = NODE_COMMAND, .words = &unknown_word, .word_count = 1};
    struct variable *const variable = find_or_add(shell, name);
    variable->function = variable->function == NULL || variable->function == body ? body : &unknown_body;
    shell->has_functions = true;
}

const struct node *function_find(struct shell *shell, const char *name)
{
    const struct variable *const variable = shell->has_functions ? find(shell, name) : NULL;
    return variable != NULL ? variable->function : NULL;
}

size_t branch_open(struct shell *shell)
{
    shell->variables.open_branches++;
    return shell->variables.trail.count;
}

struct changes branch_close(struct shell *shell, size_t mark)
{
    struct variables *const table = &shell->variables;
    struct changes changes = {0};
    table->stamp++;
    while (table->trail.count > mark) {
        const struct change old = table->trail.items[--table->trail.count];
        if (old.variable->stamp != table->stamp)
            add_change(shell, &changes, &shell->scratch, old.variable);
        old.variable->stamp = table->stamp;
        old.variable->value = old.value;
    }
    table->open_branches--;
    return changes;
}

/* The whole words that both texts start with stay known, as in a list of options that a branch adds to. */
static const char *common_start(struct shell *shell, const char *one, const char *other)
{
    size_t words = 0;
    for (size_t i = 0; one != NULL && other != NULL && one[i] != UNKNOWN[0]; i++) {
        if ((one[i] == ' ' || one[i] == '\0') && (other[i] == ' ' || other[i] == '\0') &&
            memchr(one, ' ', i) != NULL)
            words = i;
        if (one[i] != other[i] || one[i] == '\0')
            break;
    }
    spend(shell, words / 16);
    return words > 0 ? format(&shell->heap, "%.*s " UNKNOWN, (int)words, one) : UNKNOWN;
}

static bool merge_one(struct shell *shell, struct variable *variable, struct value one, struct value other)
{
    const bool agree = one.text == other.text || same(one.text, other.text);
    const struct value merged = {agree ? one.text : common_start(shell, one.text, other.text),
                                 one.line > other.line ? one.line : other.line,
                                 one.exported || other.exported, one.conditional || other.conditional};
    const bool changed = merged.text != variable->value.text && !same(merged.text, variable->value.text);
    change(shell, variable, merged);
    return changed;
}

bool branches_merge(struct shell *shell, struct changes one, struct changes other)
{
    bool changed = false;
    for (size_t i = 0; i < other.count; i++)
        other.items[i].variable->other_side = &other.items[i].value;
    for (size_t i = 0; i < one.count; i++) {
        struct variable *const variable = one.items[i].variable;
        changed |= merge_one(shell, variable, one.items[i].value,
                             variable->other_side != NULL ? *variable->other_side : variable->value);
        variable->other_side = NULL;
    }
    for (size_t i = 0; i < other.count; i++) {
        struct variable *const variable = other.items[i].variable;
        if (variable->other_side != NULL)
            changed |= merge_one(shell, variable, variable->value, other.items[i].value);
        variable->other_side = NULL;
    }
    return changed;
}

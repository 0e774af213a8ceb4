#include "table.h"

#include <stdlib.h>

enum { FIRST_BUCKETS = 64, ENTRIES_PER_BUCKET = 2, GROWTH = 4 };

static struct table_entry **bucket_of(const struct table *table, const char *key)
{
    return &table->buckets[hash_string(HASH_SEED, key) % table->bucket_count];
}

static void link_entry(struct table *table, struct table_entry *entry)
{
    struct table_entry **const bucket = bucket_of(table, entry->key);
    entry->next = *bucket;
    *bucket = entry;
}

static void grow(struct table *table)
{
    const struct table old = *table;
    table->bucket_count = old.bucket_count > 0 ? old.bucket_count * GROWTH : FIRST_BUCKETS;
    table->buckets = arena_alloc(table->arena, table->bucket_count * sizeof(struct table_entry *));
    for (size_t i = 0; i < old.bucket_count; i++)
        for (struct table_entry *entry = old.buckets[i], *next; entry != NULL; entry = next) {
            next = entry->next;
            link_entry(table, entry);
        }
}

void *table_find(const struct table *table, const char *key)
{
    for (struct table_entry *entry = table->count > 0 ? *bucket_of(table, key) : NULL; entry != NULL;
         entry = entry->next)
        if (same(entry->key, key))
            return entry->value;
    return NULL;
}

void *table_get(struct table *table, const char *key)
{
    void *const found = table_find(table, key);
    if (found != NULL)
        return found;
    if (table->count >= table->bucket_count * ENTRIES_PER_BUCKET)
        grow(table);
    struct table_entry *const entry = arena_alloc(table->arena, sizeof *entry + table->value_size);
    entry->key = arena_string(table->arena, key);
    link_entry(table, entry);
    table->count++;
    return entry->value;
}

struct ranking {
    double (*weight)(const void *value);
};

static int by_weight(const void *one, const void *other, void *context)
{
    const struct ranking *const ranking = context;
    const struct table_entry *const a = *(struct table_entry *const *)one;
    const struct table_entry *const b = *(struct table_entry *const *)other;
    const double lead = ranking->weight(a->value) - ranking->weight(b->value);
    return lead > 0 ? -1 : lead < 0 ? 1 : strcmp(a->key, b->key);
}

struct table_entry **table_ranked(struct arena *arena, const struct table *table,
                                  double (*weight)(const void *value))
{
    struct table_entry **const entries = arena_alloc(arena, table->count * sizeof(struct table_entry *));
    size_t count = 0;
    for (size_t i = 0; i < table->bucket_count; i++)
        for (struct table_entry *entry = table->buckets[i]; entry != NULL; entry = entry->next)
            entries[count++] = entry;
    qsort_r(entries, count, sizeof(struct table_entry *), by_weight, &(struct ranking){weight});
    return entries;
}

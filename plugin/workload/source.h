/* A few certain patterns in the Python, R or Julia file that a script runs. */
#pragma once
#include "base/files.h"

enum language { PYTHON, R_LANGUAGE, JULIA };

enum pool_size { NO_POOL, POOL_UNKNOWN, POOL_LITERAL, POOL_WHOLE_MACHINE, POOL_FROM_SLURM };

struct source_facts {
    enum pool_size pool;
    int64_t workers; /* for POOL_LITERAL */
    struct place pool_place;

    bool reads_cpus_per_task; /* as a count, and with no guard */
    int64_t fallback;         /* 0: none */
    struct place read_place;
    bool more_parallelism; /* beyond its pools */
    bool may_spread;
};

struct source_facts scan_source(struct arena *arena, enum language language, const struct source *source);

enum { MOST_SOURCES = 8 };

/* Start with the arena and the reader. */
struct source_cache {
    struct arena *arena;
    struct files *files;
    struct {
        const char *path;
        const struct source_facts *facts;
    } entries[MOST_SOURCES];
    size_t count;
};

/* NULL if the file cannot be read. `name` is how messages call it. */
const struct source_facts *source_facts(struct source_cache *cache, enum language language, const char *path,
                                        const char *name);

/* What is known about programs, as data. */
#pragma once
#include "base/text.h"

enum role {
    ROLE_UNKNOWN,
    ROLE_BUILTIN,      /* changes the shell's own state */
    ROLE_HOUSEKEEPING, /* does no computing worth a core */
    ROLE_SERIAL,       /* computes on one core */
    ROLE_THREADED,     /* stays on its node; `count_flags` set its threads */
    ROLE_BUILD,        /* make and its kin */
    ROLE_INTERPRETER,  /* runs a file in some language */
    ROLE_SHELL,
    ROLE_WRAPPER,  /* runs the command that follows its own options */
    ROLE_PARALLEL, /* GNU parallel */
    ROLE_XARGS,
    ROLE_SRUN,
    ROLE_MPIRUN,
    ROLE_LAUNCHER, /* starts the job's tasks; `count_flags` set how many */
    ROLE_SPREADER  /* may use any CPU of any node in its own way */
};

enum trait {
    SERIAL_BY_DEFAULT = 1 << 0, /* without its flag, one thread */
    GREEDY_BY_DEFAULT = 1 << 1, /* without its flag, every core */
    ONE_MORE = 1 << 2,          /* the count leaves out the main thread */
    AT_MOST = 1 << 3,           /* the count is a ceiling that it seldom reaches */
    FAMILY = 1 << 4,            /* also NAME_anything, as in lmp_mpi */
    ANY_FOLDER = 1 << 5,        /* a file of this name is this program, wherever it lies */
    TAKES_OPERAND = 1 << 6,     /* wrappers: one word stands before the command */
    CONTAINER = 1 << 7,
    USES_THREAD_VARIABLES = 1 << 8,
    MAY_SPREAD = 1 << 9 /* can reach other nodes, whatever its thread count */
};

/* Lists are separated by spaces. "conda:run" names a subcommand. */
struct program {
    const char *names;
    enum role role;
    uint32_t traits;
    const char *count_flags;
    /* Other options that take a value. For ROLE_THREADED, those that count processes; for ROLE_SPREADER,
     * those with which the count is not of this node's cores. */
    const char *value_flags;
};

enum { MOST_KNOWN_NAMES = 512 };

extern const struct program known_programs[];
extern const size_t known_program_count;

/* What an unknown program's options and the environment say about its threads. */
extern const char plain_thread_flags[], plain_core_flags[], plain_worker_flags[], worker_hints[],
    thread_variables[];

struct catalog;

/* An index of the built-in table and a site's own entries, which win. */
const struct catalog *catalog_new(struct arena *arena, const struct program *extra, size_t extra_count);
/* `subcommand` may be NULL. Sets *uses_subcommand if the entry is for it. NULL for an unknown program. */
const struct program *catalog_find(const struct catalog *catalog, const char *path, const char *subcommand,
                                   bool *uses_subcommand);

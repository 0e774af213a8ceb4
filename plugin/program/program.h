/* What is known about a program, as one row. The built-in table and a site's "programs" fill the same struct.
 */
#pragma once
#include "base/text.h"

enum role {
    ROLE_HOUSEKEEPING, /* does no computing worth a core */
    ROLE_COMPUTES,     /* see program_behaviour */
    /* The rest start another command, which the workload follows. */
    ROLE_WRAPPER,  /* runs the command that follows its own options */
    ROLE_SHELL,    /* runs a script, or the text after -c */
    ROLE_PARALLEL, /* GNU parallel */
    ROLE_XARGS,
    ROLE_SRUN,
    ROLE_MPIRUN,
    ROLE_LAUNCHER /* starts the job's tasks */
};

enum program_trait {
    ANY_FOLDER = 1 << 0,      /* a file of this name is this program, wherever it lies */
    FAMILY = 1 << 1,          /* also NAME_anything, as in lmp_mpi */
    TAKES_OPERAND = 1 << 2,   /* wrappers: one word stands before the command */
    CONTAINER = 1 << 3,       /* wrappers: the command runs in an image */
    HIDES_COMMAND = 1 << 4,   /* containers: the words after the image go to a program inside it */
    WRITES_OPERANDS = 1 << 5, /* it may create or change the files that its words name, as cp and gcc do */
    WRITES_ANYTHING = 1 << 6, /* it may create or change any file in its folder, as make, git and tar do */
    PREPARES_SHELL =
        1 << 7,           /* what it prints for eval only sets up its own environment, as conda's hook does */
    NAMES_HOSTS = 1 << 8, /* it lists or reaches the job's other nodes */
    RUNS_FOREVER = 1 << 9 /* a monitor or a server, which is meant to end with the job */
};

/* Lists are separated by spaces, and NULL is empty. "conda:run" names a subcommand. */
struct program {
    const char *names;
    enum role role;
    uint32_t traits;
    const char *thread_flags;  /* set the threads of each process */
    const char *process_flags; /* set the processes, ranks or copies */
    const char *value_flags;   /* any other options that take a value */
    const char *clean_flags;   /* wrappers: start the command without the job's environment */
    const char *folder_flags;  /* wrappers: name the folder that the command runs in */
};

struct programs {
    const struct program *items;
    size_t count;
};

struct known_program {
    const struct program *program; /* NULL: none */
    bool uses_subcommand;
};

/* A site's own rows win. `subcommand` may be NULL. */
struct known_program find_program(struct programs own, const char *path, const char *subcommand);
/* Whether sourcing this path is known only to set up a tool, as a virtual environment's bin/activate does. */
bool is_set_up_script(const char *path);

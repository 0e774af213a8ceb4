/* What a job script will run, worked out without running it. */
#pragma once
#include "grant/granted.h"
#include "shell/syntax.h"
#include "workload/source.h"

/* A count as it was written, so that advice can rewrite it. */
struct setting {
    const char *spelling; /* what stands before the number, such as "OMP_NUM_THREADS="; NULL: none */
    int64_t value;        /* -1: not known */
    struct place place;
};

/* One srun, mpirun or site launcher. */
struct launch {
    uint32_t line;
    enum role role;
    const char *name;
    struct range ranks;
    struct setting tasks;         /* its own -n */
    int64_t nodes, cpus_per_task; /* its own -N and -c; 0 if it has none, -1 if not known */
    bool exact, binds, never_binds;
    bool overcommits;
    bool uncertain; /* it has options that could not be read, or runs only in some cases */
    bool counts_slots;
    bool side_by_side;
    bool names_memory, names_tasks, names_ranks_per_node;
    /* Variables of an enclosing job that still reach it. */
    bool sees_old_tasks, sees_old_memory, sees_old_tres, sees_old_srun_cpus;
};

enum thread_source {
    THREADS_ASSUMED, /* from how it was started, or not known at all */
    THREADS_SERIAL,
    THREADS_SET,          /* by a flag, a variable or a pool's size */
    THREADS_WHOLE_MACHINE /* a pool as large as the node, whatever the job was given */
};

/* One command that computes. */
struct run {
    uint32_t line;
    const char *program;
    struct range threads; /* of each process */
    int64_t processes;    /* that `threads` is spread over, where the program counts both */
    enum thread_source source;
    struct setting setting;
    struct setting fan; /* the width of the parallel or xargs around it */
    const struct launch *launch;
    bool by_variable; /* its threads come from OMP_NUM_THREADS or the like */
    bool waits_often; /* compilers and data loaders, of which a CPU can carry two */
    bool conditional, builds;
    bool stays_local; /* it cannot start anything on another node */
};

/* Busy cores at one moment. */
struct load {
    int64_t cores;
    int64_t commands; /* running side by side through & */
    const struct run *run;
};

/* A worker count taken from SLURM_CPUS_PER_TASK in a job that does not set it. */
struct unset_use {
    struct place place;
    int64_t fallback; /* 0: none */
    const struct launch *launch;
    bool breaks_command; /* an empty value is an error here, not just a default */
    bool shares_cpus;    /* it runs beside copies of itself, or may start them */
};

struct workload {
    bool understood;
    const char *limit;    /* the limit that stopped the reading, if one did */
    struct load peak;     /* never exceeded; UNBOUNDED if a command is opaque */
    struct load floor;    /* certainly reached on the first node, launchers aside */
    int64_t most_counted; /* the peak among the stretches in which no command is opaque */
    bool computes;
    bool may_fill;         /* something is parallel to an unknown degree */
    bool may_spread;       /* something might start work on other nodes */
    bool names_hosts;      /* the script handles the job's node list, or calls ssh and the like */
    bool leaves_processes; /* it may end without waiting for all that it started */
    bool reads_task_count; /* from SLURM_NTASKS or the like, so that changing the tasks changes more */
    bool traps_signals;
    bool hides_source;        /* a Python, R or Julia file could not be looked at here */
    struct setting overwrite; /* of SLURM_CPUS_PER_TASK */
    /* The first few hundred of each; the figures above cover them all. */
    const struct run **runs;
    const struct launch **launches;
    struct unset_use *unset_uses;
    size_t run_count, launch_count, unset_use_count;
};

struct script {
    struct source source;
    struct syntax syntax;
    bool is_shell;
    const char *limit;
};

enum { LARGEST_SCRIPT = 8 << 20 };

/* The text must outlive the result. */
const struct script *script_parse(struct arena *arena, struct source source);

/* The job that the script will run in. */
struct surroundings {
    const struct request *request;
    const struct fit *fit;
    const struct catalog *catalog;
    const struct inherited *inherited;         /* may be NULL */
    const char *folder, *submit_folder, *home; /* NULL: not known */
    struct words arguments;                    /* none: not known */
    struct source_cache *sources;              /* NULL: read no file */
};

struct workload script_evaluate(struct arena *arena, const struct script *script,
                                const struct surroundings *job);

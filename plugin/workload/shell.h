/* The state of a shell that is followed without running anything. Private to script/. */
#pragma once
#include "workload/workload.h"

/* Marks inside expanded text. They travel with a value through assignments and arguments. */
#define UNKNOWN "\1"       /* stands for any text */
#define FROM_UNSET "\2"    /* no text: SLURM_CPUS_PER_TASK was expanded here, and is unset */
#define FROM_FALLBACK "\3" /* no text: a default for SLURM_CPUS_PER_TASK follows */
#define NEXT_ELEMENT "\4"  /* between the elements of an array */
#define MARKS UNKNOWN FROM_UNSET FROM_FALLBACK NEXT_ELEMENT

/* Kept as a variable so that branches merge it; no script can name it. */
#define OPEN_MPI_LOADED " openmpi"

enum truth { NO, YES, MAYBE };
enum flow { FLOW_ON, FLOW_CONTINUE, FLOW_BREAK, FLOW_RETURN, FLOW_EXIT };

struct value {
    const char *text; /* NULL: unset */
    uint32_t line;    /* 0: the script did not assign it */
    bool exported;
    bool conditional; /* assigned in a branch that may not be taken */
};

struct variable;
struct change {
    struct variable *variable;
    struct value value;
};
struct changes {
    struct change *items;
    size_t count;
};

struct variables {
    struct variable **buckets;
    size_t bucket_count, count;
    struct changes trail; /* old values, while a branch is open */
    size_t trail_room, open_branches;
    uint64_t stamp;
};

/* How busy a stretch of the script keeps the machine. */
struct activity {
    struct load high, low;
    int64_t guesses; /* commands taken to be serial only because they run beside others */
};

struct timeline {
    struct activity background, peak;
};

/* How the current command is being started. */
struct context {
    const struct launch *launch;
    bool launch_is_kept; /* it is in the results, so a run may point at it */
    int64_t task_cpus;   /* what the launcher gives each task; 0: not known */
    struct setting fan;
    bool side_by_side, conditional, in_container, clean_environment;
    bool captured; /* inside $( ), where commands are seldom the job's main work */
};

struct shell {
    struct arena *results; /* outlives the evaluation */
    struct arena heap;     /* variables and text parsed on the way */
    struct arena scratch;  /* released after each command */
    const struct surroundings *job;
    struct workload *work;
    struct variables variables;
    struct words arguments;
    struct changes *locals; /* of the function being run */
    struct timeline timeline;
    struct context context;
    enum flow flow;
    const struct word *document; /* the current command's here-document, or NULL */
    const char *output;          /* of the last builtin, where it is known */
    uint32_t line, pinned_line;
    int64_t steps, step_limit;
    int depth;
    uint64_t pauses;       /* how often background work may have ended */
    bool rehearsing;       /* a loop is being run only to see which variables it changes */
    bool compared_unknown; /* the last condition hung on a value that is not known */
    bool mentioned_hosts;
    bool sourced_unknown; /* a file that is the job's work, unless a launcher follows */
    bool exports_all;
    bool has_functions, sets_threads;
};

/* evaluate.c */
enum truth evaluate(struct shell *shell, const struct node *node);
enum truth evaluate_list(struct shell *shell, const struct node *list);
/* Runs text as shell code: in this shell for eval, or in one of its own. */
void evaluate_text(struct shell *shell, const char *text, bool in_subshell);
/* Runs a command substitution and returns its output. */
const char *capture_output(struct shell *shell, const char *text);

/* script.c: both unwind when a limit is passed. After descend, the caller lowers shell->depth again. */
void spend(struct shell *shell, size_t steps);
void descend(struct shell *shell);

/* branches.c */
void evaluate_if(struct shell *shell, const struct node *node);
void evaluate_case(struct shell *shell, const struct node *node);
enum truth evaluate_chain(struct shell *shell, const struct node *node);

/* loops.c */
void evaluate_loop(struct shell *shell, const struct node *loop);

/* variables.c */
struct value variable_get(struct shell *shell, const char *name);
void variable_set(struct shell *shell, const char *name, struct value value);
void variable_assign(struct shell *shell, const char *name, const char *text);
/* Notes a variable's value in `saved`, for variables_restore. */
void variable_save(struct shell *shell, struct changes *saved, const char *name);
void variables_restore(struct shell *shell, struct changes saved);
const char *variable_name(const struct variable *variable);
void function_define(struct shell *shell, const char *name, const struct node *body);
const struct node *function_find(struct shell *shell, const char *name);
size_t branch_open(struct shell *shell);
/* Undoes the branch and returns what it had set, in the scratch arena. */
struct changes branch_close(struct shell *shell, size_t mark);
/* Sets what both sides agree on; the rest becomes unknown. Returns whether anything changed. */
bool branches_merge(struct shell *shell, struct changes one, struct changes other);

/* environment.c: what the job's environment holds before the script runs. */
struct value job_variable(struct shell *shell, const char *name);
const char *cpus_on_node(struct shell *shell);

/* expand.c. Results live in the scratch arena. */
void expand_fields(struct shell *shell, struct word word, struct words *fields);
struct words expand_words(struct shell *shell, const struct word *words, size_t count);
const char *expand_string(struct shell *shell, const char *start, size_t length);
const char *without_marks(struct shell *shell, const char *text);
/* The count that the text spells, or -1. */
int64_t count_in(struct shell *shell, const char *text);

static inline bool is_unknown(const char *text)
{
    return strchr(text, UNKNOWN[0]) != NULL;
}

/* arithmetic.c: returns the result as text, with marks. */
const char *evaluate_arithmetic(struct shell *shell, const char *expression);
enum truth truth_of_number(struct shell *shell, const char *number);

/* conditions.c */
enum truth evaluate_test(struct shell *shell, struct words words, bool matches_patterns);
enum truth match_pattern(struct shell *shell, const char *subject, const char *pattern);
enum truth negate(enum truth truth);

/* commands.c */
enum truth evaluate_command(struct shell *shell, const struct node *command);
enum truth run_words(struct shell *shell, struct words words);
/* Runs the here-document as shell code, or else an opaque command. */
void run_input(struct shell *shell, const char *name);
/* If the text is NAME=VALUE, assigns and exports it until variables_restore(saved). */
bool assign_for_command(struct shell *shell, const char *text, struct changes *saved);

/* builtins.c */
enum truth run_builtin(struct shell *shell, struct words words);
/* The length of NAME in NAME=, NAME+= or NAME[..]=, or 0. */
size_t assigned_name_length(const char *text, size_t length);
void assign_word(struct shell *shell, struct word word);
/* export, local and their kin, whose words are not split. Returns false for any other command. */
bool run_declaration(struct shell *shell, const struct word *words, size_t count);

/* launchers.c: `words` starts with the program's name. */
void run_launcher(struct shell *shell, const struct program *program, struct words words);

/* fanout.c */
void run_fanout(struct shell *shell, const struct program *program, struct words words);

/* compute.c: `program` is NULL for an unknown one. */
void run_computation(struct shell *shell, const struct program *program, struct words words);
void run_opaque(struct shell *shell, const char *name);

/* flags.c: the last of `flags` among the words, with its count; its spelling is NULL if there is none. */
struct setting find_count(struct shell *shell, struct words words, const char *flags);

/* counts.c */
void note_unset_arguments(struct shell *shell, struct words words, bool shares_cpus);
void note_unused_thread_variable(struct shell *shell);

/* timeline.c */
void timeline_add(struct shell *shell, struct activity activity);
void timeline_add_background(struct shell *shell, struct activity activity);
/* Background work has certainly ended, or only may have. */
void timeline_wait(struct shell *shell, bool for_all);
/* Measures a stretch apart: returns the outer timeline, which timeline_leave takes back. */
struct timeline timeline_enter(struct shell *shell);
struct activity timeline_leave(struct shell *shell, struct timeline outer);
struct activity activity_times(struct activity activity, struct range copies);
struct activity activity_beside(struct activity one, struct activity other);
struct activity activity_either(struct activity one, struct activity other);

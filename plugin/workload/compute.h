/* Shared by the files that work out a command's threads. */
#pragma once
#include "workload/shell.h"

/* A run while its threads are being worked out. */
struct estimate {
    struct run run;
    bool open_ended; /* parallel to an unknown degree */
    bool is_script;  /* a shell script or an unknown command line, which may launch anything */
};

/* compute.c */
void set_threads(struct estimate *estimate, struct setting setting);
void estimate_unknown(struct shell *shell, struct words words, struct estimate *estimate);

/* interpreters.c */
bool language_of(const char *file, enum language *language);
void estimate_interpreted(struct shell *shell, const struct program *program, struct words words,
                          struct estimate *estimate);

/* flags.c */
const char *joined_value(const char *flags, const char *word);
struct setting find_plain_count(struct shell *shell, struct words words, const char *flags);
bool hints_at_workers(const char *option);
bool hides_options(struct words words);

/* counts.c */
void note_unset_use(struct shell *shell, struct unset_use use);
struct setting read_thread_variables(struct shell *shell, const char *program, int64_t *low,
                                     bool shares_cpus);

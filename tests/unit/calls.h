/* A stand-in for the shell, to ask what one command does. */
#pragma once
#include "program/behaviour.h"
#include "support.h"

enum { TEST_MACHINE_CPUS = 40, TEST_USABLE_CPUS = 8, TEST_GPUS = 4 };

struct scene {
    /* One line: NAME=VALUE words, the command, and "< FILE". Single quotes group words, and "?" is UNKNOWN.
     * A variable that is not named here is not set. */
    const char *command;
    struct scene_file {
        const char *name, *text; /* relative to the temporary folder, in which the command runs */
    } files[4];
    const char *document;
    bool launched, in_container, out_of_reach;
};

/* The home folder is the temporary folder too, and PATH is its "bin". */
struct call *test_call(const struct scene *scene);
/* The command or the file with a count changed to `number`, as a fix would write it; NULL if it cannot be. */
const char *rewritten(const struct scene *scene, struct count count, int64_t number);

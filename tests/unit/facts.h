/* A behaviour in words, so that a table row can say what must hold of a command. */
#pragma once
#include "calls.h"

struct behaviour behaviour_of(const struct scene *scene);
/* Each word must be among the behaviour's facts, and each "!word" must not. Counts read "cores=8",
 * "cores=1..8" and "cores=4.."; "!memory" stands for any value. */
void assert_facts(const struct scene *scene, const char *expected);

/* A row for RUN_TABLE(rows, test_facts). */
struct facts_row {
    struct scene scene;
    const char *facts;
};

void test_facts(const void *row);

#define ROW(text, expected)                                                                                  \
    {                                                                                                        \
        {.command = (text)}, (expected)                                                                      \
    }
#define LAUNCHED(text, expected)                                                                             \
    {                                                                                                        \
        {.command = (text), .launched = true}, (expected)                                                    \
    }

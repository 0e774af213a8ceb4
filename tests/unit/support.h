#pragma once
/* cmocka 1.1 needs these first. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "rules/judge.h"

/* Emptied after each test. */
extern struct arena arena;

/* Runs one named test for each row of a table whose rows start with their name. */
#define RUN_TABLE(rows, test) run_table(#rows, rows, COUNT_OF(rows), sizeof(rows)[0], test)
int run_table(const char *title, const void *rows, size_t count, size_t row_size,
              void (*test)(const void *row));

struct named_test {
    const char *name;
    void (*run)(void);
};

#define NAMED(test)                                                                                          \
    {                                                                                                        \
#test, test                                                                                          \
    }
void run_named(const void *row);

/* Partitions: "shared" (the default), "whole" and "threaded" (whole, with hardware threads), and "gpu". */
struct site *test_site(const char *extra);
/* A batch job with these options. Any Python, R or Julia file that it runs holds `source`. */
struct job test_job(const char *options, const char *script, const char *source);
/* "warning[rule]: message | help: ..." for each finding, on lines of their own. */
const char *judge_to_text(const struct site *site, const struct job *job);

const char *temporary_folder(void);
void write_file(const char *path, const char *text);
void assert_contains(const char *text, const char *part);

/* Makes the nth malloc from now fail; 0 for none. Returns whether the last such failure happened. */
bool fail_allocation(long nth);

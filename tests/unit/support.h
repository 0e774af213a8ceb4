#pragma once
/* cmocka 1.1 needs these first. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/files.h"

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

/* Makes a file seem to exist, without touching the disk. */
void plant_file(struct files *files, const char *path, const char *text);
const char *temporary_folder(void);
void write_file(const char *path, const char *text);
void assert_contains(const char *text, const char *part);

/* Makes the nth malloc from now fail; 0 for none. Returns whether the last such failure happened. */
bool fail_allocation(long nth);

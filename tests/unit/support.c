#include "support.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

struct arena arena;
static char folder[32];
static long allocations_left;
static bool allocation_failed;
static void (*current_test)(const void *row);

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names for --wrap */
void *__real_malloc(size_t size);
void *__wrap_malloc(size_t size);

void *__wrap_malloc(size_t size)
{
    if (allocations_left == 0 || --allocations_left > 0)
        return __real_malloc(size);
    allocation_failed = true;
    return NULL;
}
/* NOLINTEND(bugprone-reserved-identifier) */

bool fail_allocation(long nth)
{
    const bool failed = allocation_failed;
    allocations_left = nth;
    allocation_failed = false;
    return failed;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)type;
    (void)walk;
    return remove(path);
}

static void run_guarded(void *state)
{
    current_test(*(const void **)state);
}

static void run_row(void **state)
{
    assert_true(arena_guard(&arena, run_guarded, *state));
}

static int clean_up(void **state)
{
    (void)state;
    arena_free(&arena);
    arena = (struct arena){0};
    const int result = *folder != '\0' ? nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS) : 0;
    *folder = '\0';
    return result;
}

int run_table(const char *title, const void *rows, size_t count, size_t row_size,
              void (*test)(const void *row))
{
    struct CMUnitTest *const tests = calloc(count, sizeof *tests);
    const void **const states = calloc(count, sizeof *states);
    for (size_t i = 0; tests != NULL && states != NULL && i < count; i++) {
        states[i] = (const char *)rows + i * row_size;
        tests[i] = (struct CMUnitTest){.name = *(const char *const *)states[i],
                                       .test_func = run_row,
                                       .teardown_func = clean_up,
                                       .initial_state = &states[i]};
    }
    current_test = test;
    const int failures =
        tests != NULL && states != NULL ? _cmocka_run_group_tests(title, tests, count, NULL, NULL) : 1;
    free(tests);
    free(states);
    return failures > 0;
}

void run_named(const void *row)
{
    ((const struct named_test *)row)->run();
}

void plant_file(struct files *files, const char *path, const char *text)
{
    struct source *const source = arena_alloc(&arena, sizeof *source);
    *source = (struct source){base_name(path), path, text, strlen(text)};
    files_substitute(files, source);
}

const char *temporary_folder(void)
{
    if (*folder == '\0')
        assert_non_null(
            mkdtemp(memcpy(folder, "/tmp/hygiene-unit-XXXXXX", sizeof "/tmp/hygiene-unit-XXXXXX")));
    return folder;
}

void write_file(const char *path, const char *text)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/')) != NULL;)
        (void)mkdir(arena_copy(&arena, path, (size_t)(slash - path)), 0700);
    FILE *const file = fopen(path, "we");
    assert_true(file != NULL && fputs(text, file) >= 0 && fclose(file) == 0);
}

void assert_contains(const char *text, const char *part)
{
    if (strstr(text, part) == NULL)
        fail_msg("\"%s\"\n  lacks \"%s\"", text, part);
}

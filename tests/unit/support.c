#include "support.h"

#include "job/directives.h"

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

struct site *test_site(const char *extra)
{
    const char *const text = format(
        &arena,
        "cluster = \"test\";\n"
        "nodes = ({ name = \"base\"; count = 900; cores = 32; memory = \"125G\"; features = [\"old\"]; },\n"
        "  { name = \"large\"; count = 50; cores = 48; memory = \"500G\"; features = [\"new\", \"fast\"]; },\n"
        "  { name = \"smt\"; count = 100; cores = 40; threads_per_core = 2; memory = \"188G\"; },\n"
        "  { name = \"gpu\"; count = 9; cores = 48; memory = \"250G\"; gpus = [\"a100:4\"]; });\n"
        "partitions = ({ name = \"shared\"; default = true; nodes = [\"base\", \"large\"]; },\n"
        "  { name = \"whole\"; whole_node = true; nodes = [\"base\"]; max_time = \"24:00:00\"; },\n"
        "  { name = \"threaded\"; whole_node = true; nodes = [\"smt\"]; }, { name = \"gpu\"; nodes = [\"gpu\"]; });\n%s",
        or_else(extra, ""));
    const char *error = NULL;
    struct site *const site = site_parse(&arena, "site", text, strlen(text), &error);
    assert_string_equal(or_else(error, ""), "");
    return site;
}

static const char *read_source(void *context, const char *path)
{
    return starts_with(path, "/work/") ? context : NULL;
}

struct job test_job(const char *options, const char *script, const char *source)
{
    const char *const text = starts_with(script, "#!") ? script : format(&arena, "#!/bin/bash\n%s\n", script);
    struct job job = {
        .release = RELEASE(24, 11, 5),
        .person = arena_alloc(&arena, sizeof *job.person),
        .script = script_parse(&arena, text, strlen(text)),
        .script_name = "job.sh",
        .submit_folder = "/work",
        .home = "/home/ada",
        .sources = arena_alloc(&arena, sizeof *job.sources),
    };
    *job.person = (struct person){.arena = &arena, .name = "ada", .has_account = true};
    *job.sources = (struct source_cache){.arena = &arena,
                                         .read = read_source,
                                         .context = source != NULL ? arena_string(&arena, source) : NULL};
    struct refusal refusal = read_directives(&arena, text, 0, &job.request).refusal;
    apply_arguments(&arena, words_split(&arena, options, " "), NULL, &job.request, &refusal);
    assert_string_equal(or_else(refusal.cause, ""), "");
    return job;
}

const char *judge_to_text(const struct site *site, const struct job *job)
{
    struct verdict verdict = {0};
    struct text text = {.arena = &arena};
    judge(&arena, site, catalog_new(&arena, site->programs, site->program_count), job, &verdict);
    for (size_t i = 0; i < verdict.shown.count; i++) {
        const struct finding *const finding = &verdict.shown.items[i];
        text_item(&text, "\n",
                  format(&arena, "%s[%s]: %s | help: %s", level_name(finding->level),
                         rule_table[finding->rule]->id, finding->message, finding->help));
    }
    return text_string(&text);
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

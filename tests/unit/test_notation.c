/* Slurm's notations, and text on its way out. */
#include "judging.h"

#include "accounting/sacct.h"
#include "base/escape.h"
#include "job/note.h"
#include "request/lists.h"

static int64_t array_tasks(const char *text)
{
    return count_array_tasks(&arena, text);
}

static int64_t total_cpus(const char *text)
{
    return parse_cpu_list(text).total;
}

static const struct row {
    const char *text;
    int64_t (*parse)(const char *text);
    int64_t expected;
} rows[] = {
    {"4096", parse_megabytes, 4096},
    {"4gb", parse_megabytes, 4096},
    {"1025K", parse_megabytes, 2},
    {"1.5G", parse_megabytes, -1},
    {"4GiB", parse_megabytes, -1},
    {"99999999999999999999T", parse_megabytes, -1},
    {"90", parse_minutes, 90},
    {"1:30", parse_minutes, 2},
    {"1:30:00", parse_minutes, 90},
    {"2-3", parse_minutes, 3060},
    {"2-3:04", parse_minutes, 3064},
    {"0", parse_minutes, NO_TIME_LIMIT},
    {"1-", parse_minutes, 1440},
    {"1-2:", parse_minutes, -1},
    {"1h", parse_minutes, -1},
    {"c[010-012,020],d1", count_hosts, 5},
    {"r[1-2]n[1-3]", count_hosts, 6},
    {"./hosts", count_hosts, 0},
    {"1-9:2,20%4", array_tasks, 6},
    {"1-10,5-12", array_tasks, 12},
    {"1-10%", array_tasks, 10},
    {"[1-3],,[7]", array_tasks, 4},
    {"1-10x", array_tasks, 0},
    {"3-1", array_tasks, 0},
    {"12,4(x2)", total_cpus, 20},
    {"4(x", total_cpus, 0},
    {"13-06:18:07", sacct_milliseconds, 1145887000},
    {"01:02.5", sacct_milliseconds, 62500},
    {"1.5G", sacct_kilobytes, 1572864},
    {"2048", sacct_kilobytes, 2},
    {"", sacct_kilobytes, -1},
};

static void test_row(const void *pointer)
{
    const struct row *const row = pointer;
    assert_int_equal(row->parse(row->text), row->expected);
}

static void hostile_text_stays_text(void)
{
    /* NOLINTNEXTLINE(misc-misleading-bidirectional): that is the point */
    static const char hostile[] = "\033[2J\"\\\r\xc2\x9b\xff\xe2\x80\xae\xc3\xa9";
    struct text json = {.arena = &arena};
    put_json(&json, hostile);
    assert_string_equal(json.bytes, "\"\\u001b[2J\\\"\\\\\\u000d\\u009b\\ufffd\\u202e\xc3\xa9\"");
    assert_string_equal(for_terminal(&arena, hostile),
                        "\\x1b[2J\"\\\\x0d\\xc2\\x9b\\xff\\xe2\\x80\\xae\xc3\xa9");
}

static void a_note_survives_the_journey(void)
{
    const struct note sent = {.context = UINT64_MAX,
                              .seen = words_split(&arena, "time-missing,cpus-unused", ","),
                              .deferred = "a b\n=%",
                              .request = test_job("-n4 --export=KEY=secret", "", NULL).request};
    const char *const text = note_format(&arena, &sent);
    const struct note got = note_parse(&arena, text);
    assert_true(got.context == UINT64_MAX &&
                same(words_join(&arena, got.seen, " "), "time-missing cpus-unused") &&
                number_of(&got.request, OPT_NTASKS) == 4);
    assert_string_equal(got.deferred, sent.deferred);
    assert_null(strstr(text, "secret"));
}

static void collect(void *text, const char *const *fields)
{
    text_printf(text, "<%s><%s>", fields[0], fields[1]);
}

static void records_keep_their_fields_in_any_pieces(void)
{
    static const char output[] = "a|b\nc|~~1\n|~~2\n";
    struct text seen = {.arena = &arena};
    struct sacct_reader reader = {"|~~", 2, collect, &seen, {.arena = &arena}};
    for (size_t i = 0; i < strlen(output); i++)
        assert_true(sacct_feed(&reader, output + i, 1));
    assert_string_equal(seen.bytes, "<a|b\nc><1><><2>");
}

int main(void)
{
    static const struct named_test others[] = {NAMED(hostile_text_stays_text),
                                               NAMED(a_note_survives_the_journey),
                                               NAMED(records_keep_their_fields_in_any_pieces)};
    return RUN_TABLE(rows, test_row) | RUN_TABLE(others, run_named);
}

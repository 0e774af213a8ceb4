/* What a site file may look like, and what is said about a bad one. */
#include "judging.h"

#define NODES "nodes = ({ name = \"cpu\"; count = 10; cores = 40; memory = \"188G\"; });\n"
#define PARTITIONS "partitions = ({ name = \"p\"; nodes = [\"cpu\"]; });\n"
#define GOOD NODES PARTITIONS

static const struct row {
    const char *name, *text, *error;
} rows[] = {
    {"plain", GOOD, ""},
    {"byte-order mark", "\xef\xbb\xbf" GOOD, ""},
    {"CRLF", "# a\r\nmode = \"Strict\";\r\n" GOOD, ""},
    {"last comment without a newline", GOOD "// \"end", ""},
    {"carried by a configless controller", "# a\r#> " NODES "#>\n#>" PARTITIONS, ""},
    {"a mark among settings is a comment", GOOD "#> mode = 3;", ""},
    {"trailing comma", GOOD "waivable = [\"nodes-unused\",];", ""},
    {"leading zero", "nodes = ({ name = \"cpu\"; count = 010; cores = 040; memory = \"188g\"; });" PARTITIONS,
     ""},
    {"share as a fraction", GOOD "min_node_use = 0.9;", ""},
    {"empty", "# nothing\n", "site:1: the file has no settings; \"nodes\" and \"partitions\" are needed"},
    {"UTF-16", "\xff\xfen", "site:1: the file is UTF-16; save it as UTF-8"},
    {"syntax", GOOD "mode == 1;", "site:3: syntax error"},
    {"cut short", NODES "partitions = (\n",
     "site:2: syntax error: the file ends inside a setting; is a closing bracket missing?"},
    {"unclosed comment", GOOD "/* a\nmode = \"off\";", "site:3: this comment is never closed"},
    {"unclosed quote", GOOD "contact = \"a;\n",
     "site:3: this quote is not closed on its line; to go on, close it and open another on the next"},
    {"no comma", GOOD "exempt = ({ users = [\"a\"]; }\n{ users = [\"b\"]; });",
     "site:4: a comma is missing before this {"},
    {"groups in square brackets", GOOD "exempt = [{ users = [\"a\"]; }];",
     "site:3: a list of { } groups goes in ( ), not in [ ]"},
    {"bare word", GOOD "mode = audit;", "site:3: a value is a number, true, false, or text in double quotes"},
    {"truth in capitals", GOOD "time_required = TRUE;", ""},
    {"include", "  @include \"/\"\n" GOOD, "site:1: @include is not supported; keep the site in one file"},
    {"bare size", GOOD "max_memory_per_cpu = 4G;",
     "site:3: sizes and times go in quotes, as in \"188G\" and \"24:00:00\""},
    {"huge number", GOOD "cores_per_gpu = 5000000000;", "site:3: this number is too large"},
    {"wrong type", GOOD "time_required = \"yes\";",
     "site:3: \"time_required\" must be true or false, without quotes, not \"yes\""},
    {"fraction for a count", GOOD "strand_factor = 1.5;",
     "site:3: \"strand_factor\" must be a whole number above 0"},
    {"impossible share", GOOD "min_node_use = 120;",
     "site:3: \"min_node_use\" must be a percentage from 0 to 100"},
    {"bad time", GOOD "max_time = \"1h\";",
     "site:3: \"max_time\" must be a time such as \"15:00\" or \"2-00:00:00\", not \"1h\""},
    {"bad level", GOOD "rules = { cpus-unused = \"warn\"; };",
     "site:3: \"cpus-unused\" must be one of \"off\", \"note\", \"warning\", \"error\", not \"warn\""},
    {"unknown rule", GOOD "rules = { node_underuse = \"off\"; };",
     "site:3: unknown rule \"node_underuse\"; did you mean \"node-underuse\"?"},
    {"unknown key", NODES "partitions = ({ name = \"p\";\nwholenode = true; });",
     "site:3: unknown key \"wholenode\"; did you mean \"whole_node\"?"},
    {"missing key", "nodes = ({ name = \"cpu\"; count = 1; cores = 4; });\n" PARTITIONS,
     "site:1: \"memory\" is missing"},
    {"no such kind", NODES "partitions = ({ name = \"p\"; nodes = [\"cpus\"]; });",
     "site:2: no node kind is named \"cpus\"; did you mean \"cpu\"?"},
    {"relative history", GOOD "usage = { history = \"h\"; };", "site:3: \"history\" must start with / or %h"},
    {"exemption of nobody", GOOD "exempt = ({ rules = [\"cpus-unused\"]; });",
     "site:3: an exemption must name users, groups, accounts, qos or reservations"},
};

static void test_row(const void *pointer)
{
    const struct row *const row = pointer;
    const char *error = "";
    const struct site *const site =
        site_parse(&arena, builtin_rule_ids(&arena), "site", row->text, strlen(row->text), &error);
    assert_string_equal(error, row->error);
    assert_true(site == NULL || (site->kinds[0].count == 10 && site->kinds[0].cores == 40 &&
                                 site->kinds[0].memory == 188 * GIGABYTE && site->policy.min_node_use == 90));
}

int main(void)
{
    return RUN_TABLE(rows, test_row);
}

/* Word expansion: quotes, parameters, substitutions, braces and field splitting. */
#include "shell/lexer.h"
#include "workload/shell.h"

#include <inttypes.h>

enum { BYTES_PER_STEP = 16, LONGEST_SEQUENCE = 1024 };

struct expansion {
    struct shell *shell;
    struct words *fields; /* NULL: one string, with no splitting */
    struct text field;
    bool started;
};

static void expand_span(struct expansion *expansion, const char *at, const char *end, bool quoted);

const char *without_marks(struct shell *shell, const char *text)
{
    if (text[strcspn(text, FROM_UNSET FROM_FALLBACK)] == '\0')
        return text;
    struct text plain = {.arena = &shell->scratch};
    for (; *text != '\0'; text++)
        if (!is_one_of(*text, FROM_UNSET FROM_FALLBACK))
            text_char(&plain, *text);
    return text_string(&plain);
}

int64_t count_in(struct shell *shell, const char *text)
{
    const int64_t count = text != NULL ? whole_number(without_marks(shell, text)) : -1;
    return count <= INT32_MAX ? count : -1;
}

static void end_field(struct expansion *expansion)
{
    if (expansion->started || expansion->field.length > 0)
        words_add(&expansion->shell->scratch, expansion->fields, text_string(&expansion->field));
    expansion->field = (struct text){.arena = &expansion->shell->scratch};
    expansion->started = false;
}

static void add_value(struct expansion *expansion, const char *value, bool quoted)
{
    const char *const separators =
        quoted || expansion->fields == NULL ? NEXT_ELEMENT : NEXT_ELEMENT " \t\n*?";
    for (;;) {
        const size_t length = strcspn(value, separators);
        spend(expansion->shell, 1 + length / BYTES_PER_STEP);
        text_add(&expansion->field, value, length);
        value += length;
        if (*value == '\0')
            return;
        if (expansion->fields == NULL)
            text_char(&expansion->field, ' ');
        else if (*value == '*' || *value == '?')
            text_put(&expansion->field, UNKNOWN);
        else
            end_field(expansion);
        value++;
    }
}

static const char *parameter(struct shell *shell, const char *name)
{
    if (is_name_char(*name) && !is_digit(*name))
        return variable_get(shell, name).text;
    const struct words arguments = shell->arguments;
    const int64_t position = whole_number(name);
    if (arguments.items == NULL)
        return UNKNOWN;
    if (is_one_of(*name, "@*"))
        return words_join(&shell->scratch, arguments, NEXT_ELEMENT);
    spend(shell, position < 0 ? arguments.count : (size_t)least(position, (int64_t)arguments.count));
    /* An unknown word may have been any number of words. */
    for (size_t i = 0; i < arguments.count && (position < 0 || i + 1 < (size_t)position); i++)
        if (same(arguments.items[i], UNKNOWN))
            return UNKNOWN;
    if (*name == '#')
        return format(&shell->scratch, "%zu", arguments.count);
    if (position < 1)
        return UNKNOWN;
    return (size_t)position <= arguments.count ? arguments.items[position - 1] : NULL;
}

static const char *element(struct shell *shell, const char *array, const char *subscript)
{
    if (array == NULL || same(subscript, "@") || same(subscript, "*"))
        return array;
    const int64_t index = count_in(shell, evaluate_arithmetic(shell, subscript));
    if (index < 0 || is_unknown(array))
        return UNKNOWN;
    const struct words elements = words_split(&shell->scratch, array, NEXT_ELEMENT);
    return (size_t)index < elements.count ? elements.items[index] : NULL;
}

static const char *first_element(struct shell *shell, const char *name)
{
    const char *const value = parameter(shell, name);
    const char *const next = value != NULL && is_name_char(*name) ? strchr(value, NEXT_ELEMENT[0]) : NULL;
    return next != NULL ? arena_copy(&shell->scratch, value, (size_t)(next - value)) : value;
}

static size_t parameter_length(const char *at, bool braced)
{
    size_t length = 0;
    if (is_one_of(*at, "@*#?$!-") || (is_digit(*at) && !braced))
        return 1;
    while (is_name_char(at[length]))
        length++;
    return length;
}

/* ${name:-word} and its kin. `at` is on the operator. */
static void expand_operator(struct expansion *expansion, const char *name, const char *value, const char *at,
                            const char *end, bool quoted)
{
    struct shell *const shell = expansion->shell;
    const bool tests_empty = *at == ':';
    const char sign = at[tests_empty];
    const char *const word = at + tests_empty + 1;
    const bool from_slurm = same(value, FROM_UNSET);
    const bool missing = value == NULL || from_slurm || (tests_empty && *without_marks(shell, value) == '\0');
    if (word > end || !is_one_of(sign, "-=+?") || same(value, UNKNOWN)) {
        add_value(expansion, UNKNOWN, quoted);
    } else if (sign == '?' || missing == (sign == '+')) {
        add_value(expansion, sign == '+' ? "" : or_else(value, ""), quoted);
    } else if (sign == '=') {
        value = format(&shell->scratch, "%s%s", from_slurm ? FROM_FALLBACK : "",
                       expand_string(shell, word, (size_t)(end - word)));
        variable_assign(shell, name, value);
        add_value(expansion, value, quoted);
    } else if (quoted) {
        add_value(expansion, from_slurm ? FROM_FALLBACK : "", true);
        expand_span(expansion, word, end, true);
    } else {
        add_value(expansion, from_slurm ? FROM_FALLBACK : "", true);
        add_value(expansion, expand_string(shell, word, (size_t)(end - word)), false);
    }
}

/* What stands inside ${ }. */
static void expand_braced(struct expansion *expansion, const char *at, const char *end, bool quoted)
{
    struct shell *const shell = expansion->shell;
    const bool counts = *at == '#' && at + 1 < end;
    at += counts;
    const size_t length = at < end ? parameter_length(at, true) : 0;
    const char *const name = arena_copy(&shell->scratch, at, length);
    at += length;
    const char *const bracket = *at == '[' ? memchr(at, ']', (size_t)(end - at)) : NULL;
    const char *value = UNKNOWN;
    if (bracket != NULL)
        value =
            element(shell, parameter(shell, name), expand_string(shell, at + 1, (size_t)(bracket - at - 1)));
    else if (length > 0)
        value = first_element(shell, name);
    if (counts && (!starts_with(at, "[@]") || value == NULL || is_unknown(value)))
        value = UNKNOWN;
    else if (counts)
        value = format(&shell->scratch, "%zu", words_split(&shell->scratch, value, NEXT_ELEMENT).count);
    at = bracket != NULL ? bracket + 1 : at;
    if (at < end)
        expand_operator(expansion, name, value, at, end, quoted);
    else
        add_value(expansion, or_else(value, ""), quoted);
}

static void substitute(struct expansion *expansion, const char *at, const char *end, bool quoted)
{
    struct shell *const shell = expansion->shell;
    const bool was_captured = shell->context.captured;
    shell->context.captured = true;
    const char *const output = capture_output(shell, arena_copy(&shell->scratch, at, (size_t)(end - at)));
    shell->context.captured = was_captured;
    add_value(expansion, output, quoted);
}

/* Returns where the construct at `at` ends, or NULL. */
static const char *expand_dollar(struct expansion *expansion, const char *at, const char *end, bool quoted)
{
    struct shell *const shell = expansion->shell;
    if (!is_one_of(at[1], quoted ? "({[" : "({['")) {
        const size_t length = at + 1 < end ? parameter_length(at + 1, false) : 0;
        add_value(expansion,
                  length > 0 ? or_else(first_element(shell, arena_copy(&shell->scratch, at + 1, length)), "")
                             : "$",
                  quoted);
        return at + 1 + length;
    }
    const char *const after = skip_construct(at);
    if (after == NULL || after > end)
        return NULL;
    const size_t brackets = at[1] == '(' && at[2] == '(' && skip_construct(at + 2) == after - 1 ? 2 : 1;
    const char *const inside = at + 1 + brackets;
    spend(shell, (size_t)(after - at) / BYTES_PER_STEP);
    if (brackets == 2 || at[1] == '[')
        add_value(
            expansion,
            evaluate_arithmetic(shell, expand_string(shell, inside, (size_t)(after - brackets - inside))),
            true);
    else if (at[1] == '(')
        substitute(expansion, inside, after - 1, quoted);
    else if (at[1] == '{')
        expand_braced(expansion, inside, after - 1, quoted);
    else
        add_value(expansion, UNKNOWN, true);
    return after;
}

static const char *expand_enclosed(struct expansion *expansion, const char *at, const char *end, bool quoted)
{
    const bool is_process = *at == '<' || *at == '>';
    const char *const after = skip_construct(at + is_process);
    if (after == NULL || after > end)
        return NULL;
    expansion->started |= *at != '`';
    if (*at == '\'') {
        text_add(&expansion->field, at + 1, (size_t)(after - at - 2));
    } else if (*at == '"') {
        expand_span(expansion, at + 1, after - 1, true);
    } else {
        substitute(expansion, at + 1 + is_process, after - 1, quoted || is_process);
        text_put(&expansion->field, is_process ? UNKNOWN : "");
    }
    return after;
}

/* Patterns and brace lists become any number of words. */
static bool multiplies(const char *at, const char *end)
{
    const char *const close = *at == '{' ? memchr(at, '}', (size_t)least(end - at, 256)) : NULL;
    return *at == '*' || *at == '?' ||
           (*at == '[' && memchr(at, ']', (size_t)least(end - at, 256)) != NULL && end - at > 2) ||
           (close != NULL && (memchr(at, ',', (size_t)(close - at)) != NULL ||
                              memmem(at, (size_t)(close - at), "..", 2) != NULL));
}

static void expand_span(struct expansion *expansion, const char *at, const char *end, bool quoted)
{
    descend(expansion->shell);
    while (at != NULL && at < end) {
        if (*at == '\\' && at + 1 < end && (!quoted || is_one_of(at[1], "$`\"\\\n"))) {
            text_add(&expansion->field, at + 1, at[1] != '\n');
            at += 2;
        } else if (*at == '$') {
            at = expand_dollar(expansion, at, end, quoted);
        } else if (*at == '`' || *at == '"' ||
                   (!quoted && (*at == '\'' || ((*at == '<' || *at == '>') && at[1] == '(')))) {
            at = expand_enclosed(expansion, at, end, quoted);
        } else if (!quoted && expansion->fields != NULL && multiplies(at, end)) {
            text_put(&expansion->field, UNKNOWN);
            at++;
        } else {
            const char *const start = at++;
            while (at < end && (is_name_char(*at) || *at == '/' || *at == ' ' || *at == '-' || *at == '.'))
                at++;
            text_add(&expansion->field, start, (size_t)(at - start));
        }
    }
    if (at == NULL)
        text_put(&expansion->field, UNKNOWN);
    expansion->shell->depth--;
}

static void expand_word(struct expansion *expansion, const char *start, size_t length)
{
    spend(expansion->shell, length / BYTES_PER_STEP);
    const bool at_home = length > 0 && *start == '~';
    if (at_home)
        add_value(expansion,
                  length == 1 || start[1] == '/' ? or_else(parameter(expansion->shell, "HOME"), "") : UNKNOWN,
                  true);
    expand_span(expansion, start + at_home, start + length, false);
}

const char *expand_string(struct shell *shell, const char *start, size_t length)
{
    struct expansion expansion = {.shell = shell, .field = {.arena = &shell->scratch}};
    expand_word(&expansion, start, length);
    return text_string(&expansion.field);
}

/* {1..40} */
static bool expand_sequence(struct shell *shell, struct word word, struct words *fields)
{
    const char *at = word.start + 1;
    struct range span = {0};
    if (!read_digits(&at, &span.low) || !starts_with(at, "..") || (at += 2, !read_digits(&at, &span.high)) ||
        *at != '}' || at + 1 != word.start + word.length || span.high < span.low ||
        span.high - span.low >= LONGEST_SEQUENCE)
        return false;
    spend(shell, (size_t)(span.high - span.low));
    for (int64_t number = span.low; number <= span.high; number++)
        words_add(&shell->scratch, fields, format(&shell->scratch, "%" PRId64, number));
    return true;
}

void expand_fields(struct shell *shell, struct word word, struct words *fields)
{
    const size_t plain = (size_t)least((int64_t)strcspn(word.start, "$\"'\\`*?[{~<> \n;"), word.length);
    if (plain == word.length) {
        spend(shell, 1 + plain / BYTES_PER_STEP);
        words_add(&shell->scratch, fields, arena_copy(&shell->scratch, word.start, plain));
    } else if (word.start[0] != '{' || !expand_sequence(shell, word, fields)) {
        struct expansion expansion = {.shell = shell, .fields = fields, .field = {.arena = &shell->scratch}};
        expand_word(&expansion, word.start, word.length);
        /* "$@" with nothing in it is no word at all. */
        expansion.started &= memchr(word.start, '@', word.length) == NULL;
        end_field(&expansion);
    }
}

struct words expand_words(struct shell *shell, const struct word *words, size_t count)
{
    struct words fields = {0};
    for (size_t i = 0; i < count; i++)
        expand_fields(shell, words[i], &fields);
    return fields;
}

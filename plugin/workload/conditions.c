/* test, [ and [[, where the answer may be "maybe". */
#include "workload/shell.h"

#include <fnmatch.h>

enum { LONGEST_MATCH = 128, MOST_STARS = 3 };

enum truth negate(enum truth truth)
{
    return truth == MAYBE ? MAYBE : truth == YES ? NO : YES;
}

static enum truth undecided(struct shell *shell)
{
    shell->compared_unknown = true;
    return MAYBE;
}

enum truth match_pattern(struct shell *shell, const char *subject, const char *pattern)
{
    if (same(pattern, "*"))
        return YES;
    size_t stars = 0;
    for (const char *at = pattern; *at != '\0'; at++)
        stars += *at == '*';
    /* Many stars make fnmatch slow. */
    if (is_unknown(subject) || strpbrk(pattern, UNKNOWN "(") != NULL || stars > MOST_STARS ||
        strlen(subject) + strlen(pattern) > LONGEST_MATCH)
        return undecided(shell);
    spend(shell, stars * strlen(subject));
    return fnmatch(without_marks(shell, pattern), without_marks(shell, subject), 0) == 0 ? YES : NO;
}

static enum truth has_text(struct shell *shell, const char *text)
{
    if (text[strspn(text, MARKS)] != '\0')
        return YES;
    return is_unknown(text) ? undecided(shell) : NO;
}

static enum truth test_one(struct shell *shell, const char *sign, const char *operand)
{
    if (same(sign, "-n") || same(sign, "-z"))
        return same(sign, "-n") ? has_text(shell, operand) : negate(has_text(shell, operand));
    if (!same(sign, "-v"))
        return MAYBE; /* about a file */
    const char *const value = variable_get(shell, operand).text;
    return value == NULL || same(value, FROM_UNSET) ? NO : same(value, UNKNOWN) ? undecided(shell) : YES;
}

static enum truth test_two(struct shell *shell, const char *left, const char *sign, const char *right,
                           bool matches_patterns)
{
    if (listed("= == !=", sign)) {
        enum truth equal = same(without_marks(shell, left), without_marks(shell, right)) ? YES : NO;
        if (matches_patterns)
            equal = match_pattern(shell, left, right);
        else if (is_unknown(left) || is_unknown(right))
            equal = undecided(shell);
        return *sign == '!' ? negate(equal) : equal;
    }
    const int64_t a = count_in(shell, left);
    const int64_t b = count_in(shell, right);
    if (a < 0 || b < 0 || !listed("-eq -ne -lt -le -gt -ge", sign))
        return undecided(shell);
    return listed(a == b ? "-eq -le -ge" : a < b ? "-ne -lt -le" : "-ne -gt -ge", sign) ? YES : NO;
}

static enum truth test_joined(struct shell *shell, struct words words, size_t joiner, bool matches_patterns)
{
    const enum truth decisive = listed("|| -o", words.items[joiner]) ? YES : NO;
    descend(shell);
    const enum truth left = evaluate_test(shell, (struct words){words.items, joiner}, matches_patterns);
    const enum truth right = evaluate_test(shell, words_from(words, joiner + 1), matches_patterns);
    shell->depth--;
    return left == decisive || right == decisive ? decisive : left == right ? left : MAYBE;
}

enum truth evaluate_test(struct shell *shell, struct words words, bool matches_patterns)
{
    spend(shell, words.count);
    if (words_have(words, "("))
        return undecided(shell);
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 1; i + 1 < words.count; i++)
            if (listed(pass == 0 ? "|| -o" : "&& -a", words.items[i]))
                return test_joined(shell, words, i, matches_patterns);
    const bool negated = words.count > 1 && same(words.items[0], "!");
    words = words_from(words, negated);
    const char *const *const word = words.items;
    const enum truth result = words.count == 1   ? has_text(shell, word[0])
                              : words.count == 2 ? test_one(shell, word[0], word[1])
                              : words.count == 3
                                  ? test_two(shell, word[0], word[1], word[2], matches_patterns)
                                  : undecided(shell);
    return negated ? negate(result) : result;
}

/* Shell arithmetic, in which any number may be unknown. */
#include "workload/shell.h"

#include <inttypes.h>

struct number {
    int64_t value;
    bool known;
};

struct calculation {
    struct shell *shell;
    const char *at;
    const char *mark; /* what the result inherits from its operands */
    bool failed;
};

static const struct number unknown = {0, false};

/* Longer signs come before their prefixes. */
static const struct {
    char sign[3];
    int precedence;
} operators[] = {{"||", 1}, {"&&", 2}, {"==", 4}, {"!=", 4}, {"<=", 5}, {">=", 5}, {"<<", 6},
                 {">>", 6}, {"**", 9}, {"|", 3},  {"&", 3},  {"^", 3},  {"<", 5},  {">", 5},
                 {"+", 7},  {"-", 7},  {"*", 8},  {"/", 8},  {"%", 8}};

static struct number parse_expression(struct calculation *calculation);

static struct number known(int64_t value)
{
    return (struct number){value, value > -UNBOUNDED && value < UNBOUNDED};
}

static void note_marks(struct calculation *calculation, const char *text)
{
    if (strchr(text, FROM_UNSET[0]) != NULL)
        calculation->mark = FROM_UNSET;
    else if (strchr(text, FROM_FALLBACK[0]) != NULL && *calculation->mark == '\0')
        calculation->mark = FROM_FALLBACK;
}

static bool accept(struct calculation *calculation, const char *sign)
{
    calculation->at += strspn(calculation->at, " \t\n");
    if (!starts_with(calculation->at, sign))
        return false;
    calculation->at += strlen(sign);
    return true;
}

static struct number apply(const char *sign, struct number left, struct number right)
{
    const int64_t a = left.value;
    const int64_t b = right.value;
    int64_t product = 0;
    if (!left.known || !right.known)
        return unknown;
    if (sign[1] == '\0' && is_one_of(*sign, "/%"))
        return b == 0 ? unknown : known(*sign == '/' ? a / b : a % b);
    if (same(sign, "*"))
        return __builtin_mul_overflow(a, b, &product) ? unknown : known(product);
    if (same(sign, "+") || same(sign, "-"))
        return known(*sign == '+' ? a + b : a - b);
    if (same(sign, "||") || same(sign, "&&"))
        return known(*sign == '|' ? a != 0 || b != 0 : a != 0 && b != 0);
    if (!listed("== != <= >= < >", sign))
        return unknown;
    return known(a == b ? sign[1] == '=' && *sign != '!' : *sign == '!' || *sign == (a < b ? '<' : '>'));
}

static const char *as_text(const struct calculation *calculation, struct number number)
{
    return number.known ? format(&calculation->shell->scratch, "%s%" PRId64, calculation->mark, number.value)
           : same(calculation->mark, FROM_UNSET) ? FROM_UNSET UNKNOWN
                                                 : UNKNOWN;
}

static struct number value_of_name(struct calculation *calculation, const char *name)
{
    const char *text = or_else(variable_get(calculation->shell, name).text, "");
    note_marks(calculation, text);
    text = without_marks(calculation->shell, text);
    const int64_t magnitude = *text == '\0' ? 0 : whole_number(text + (*text == '-'));
    return magnitude < 0 ? unknown : known(*text == '-' ? -magnitude : magnitude);
}

static struct number store(struct calculation *calculation, const char *name, struct number number)
{
    variable_assign(calculation->shell, name, as_text(calculation, number));
    return number;
}

static struct number parse_name(struct calculation *calculation, const char *step_before)
{
    size_t length = 0;
    while (is_name_char(calculation->at[length]))
        length++;
    const char *const name = arena_copy(&calculation->shell->scratch, calculation->at, length);
    calculation->at += length + strspn(calculation->at + length, " \t");
    calculation->failed |= length == 0;
    const char *const at = calculation->at;
    if (at[0] == '=' && at[1] != '=') {
        calculation->at++;
        return store(calculation, name, parse_expression(calculation));
    }
    const struct number value = value_of_name(calculation, name);
    const char sign[] = {at[0], '\0'};
    if (step_before != NULL)
        return store(calculation, name, apply(step_before, value, known(1)));
    if (accept(calculation, "++") || accept(calculation, "--"))
        (void)store(calculation, name, apply(sign, value, known(1)));
    else if (is_one_of(at[0], "+-*/%") && at[1] == '=' && (calculation->at += 2) != NULL)
        return store(calculation, name, apply(sign, value, parse_expression(calculation)));
    return value;
}

static struct number parse_operand(struct calculation *calculation)
{
    struct number result = unknown;
    descend(calculation->shell);
    if (accept(calculation, "++") || accept(calculation, "--")) {
        result = parse_name(calculation, calculation->at[-1] == '+' ? "+" : "-");
    } else if (accept(calculation, "-") || accept(calculation, "+") || accept(calculation, "!")) {
        const char last = calculation->at[-1];
        result = apply(last == '!' ? "==" : last == '-' ? "-" : "+", known(0), parse_operand(calculation));
    } else if (accept(calculation, "(")) {
        result = parse_expression(calculation);
        calculation->failed |= !accept(calculation, ")");
    } else if (is_digit(*calculation->at)) {
        const bool octal = calculation->at[0] == '0' && is_digit(calculation->at[1]);
        calculation->failed |= !read_digits(&calculation->at, &result.value);
        result.known = !octal;
    } else if (!accept(calculation, UNKNOWN)) {
        result = parse_name(calculation, NULL);
    }
    calculation->shell->depth--;
    return result;
}

static struct number parse_binary(struct calculation *calculation, int weakest)
{
    struct number left = parse_operand(calculation);
    while (!calculation->failed) {
        const char *const before = calculation->at;
        size_t i = 0;
        while (i < COUNT_OF(operators) && !accept(calculation, operators[i].sign))
            i++;
        if (i == COUNT_OF(operators) || operators[i].precedence < weakest) {
            calculation->at = before;
            break;
        }
        left = apply(operators[i].sign, left, parse_binary(calculation, operators[i].precedence + 1));
    }
    return left;
}

static struct number parse_expression(struct calculation *calculation)
{
    descend(calculation->shell);
    struct number result = parse_binary(calculation, 1);
    if (!calculation->failed && accept(calculation, "?")) {
        const struct number if_true = parse_expression(calculation);
        calculation->failed |= !accept(calculation, ":");
        const struct number if_false = parse_expression(calculation);
        result = !result.known ? unknown : result.value != 0 ? if_true : if_false;
        calculation->mark = ""; /* a test is a guard */
    }
    calculation->shell->depth--;
    return result;
}

const char *evaluate_arithmetic(struct shell *shell, const char *expression)
{
    struct calculation calculation = {shell, without_marks(shell, expression), "", false};
    note_marks(&calculation, expression);
    struct number result = unknown;
    do
        result = parse_expression(&calculation);
    while (!calculation.failed && accept(&calculation, ","));
    if (!calculation.failed && calculation.at[strspn(calculation.at, " \t\n")] == '\0')
        return as_text(&calculation, result);
    return same(calculation.mark, FROM_UNSET) && !is_unknown(expression) ? FROM_UNSET : UNKNOWN;
}

enum truth truth_of_number(struct shell *shell, const char *number)
{
    number = without_marks(shell, number);
    const bool is_known = *number != '\0' && !is_unknown(number);
    shell->compared_unknown |= !is_known;
    return !is_known ? MAYBE : same(number, "0") ? NO : YES;
}

#include "program/memory.h"

#include <ctype.h>

static int64_t in_megabytes(int64_t thousandths, enum size_unit unit)
{
    const int64_t kilobytes =
        unit == BYTES ? thousandths >> 10 : times(thousandths, INT64_C(1) << (10 * (unit - 1)));
    return kilobytes / (1024 * 1000);
}

/* Megabytes in "1.5G", "24GB" or a bare number; 0 if it is no size. */
static int64_t size_in(const char *text, enum size_unit bare_unit)
{
    int64_t number = 0;
    if (!read_digits(&text, &number))
        return 0;
    number = times(number, 1000);
    if (*text == '.')
        for (int64_t weight = 100; is_digit(*++text); weight /= 10)
            number += weight * (*text - '0');
    if (*text == '\0')
        return in_megabytes(number, bare_unit);
    if (text[1] != '\0' && !listed("b B iB", text + 1))
        return 0;
    switch (tolower((unsigned char)*text)) {
    case 'k':
        return in_megabytes(number, KILOBYTES);
    case 'm':
        return in_megabytes(number, MEGABYTES);
    case 'g':
        return in_megabytes(number, GIGABYTES);
    case 't':
        return in_megabytes(times(number, 1024), GIGABYTES);
    default:
        return 0;
    }
}

void take_memory(struct behaviour *behaviour, const struct memory_option *option, struct count written,
                 const char *size)
{
    const int64_t megabytes = size_in(size, option->bare_unit);
    const bool in_gigabytes =
        option->suffix != NULL ? is_one_of(*option->suffix, "gG") : option->bare_unit == GIGABYTES;
    written.range = megabytes > 0 ? exactly(megabytes) : ANY_COUNT;
    written.suffix = option->suffix;
    written.takes_variable = false;
    behaviour->memory = written;
    behaviour->memory_unit = in_gigabytes ? 1024 : 1;
}

void read_memory_option(struct options options, struct behaviour *behaviour)
{
    const struct memory_option *const memory = options.program->memory;
    const struct option_value option = find_option(options, memory != NULL ? memory->flags : NULL);
    if (memory == NULL || option.spelling == NULL)
        return;
    take_memory(behaviour, memory, count_of(option.value, BY_OPTION, option.spelling), option.value.text);
    if (memory->for_each_thread)
        behaviour->memory_shares = behaviour->width.range.low;
}

/* The last heap size among the options that a word or a variable holds. */
static void find_heap(struct arena *arena, struct field text, enum basis basis, struct behaviour *behaviour)
{
    static const struct memory_option heap = {.bare_unit = BYTES, .suffix = "m"};
    for (const char *at = text.text; at != NULL && (at = strstr(at, "-X")) != NULL; at++) {
        const char *const spelling = starts_with(at, "-Xmx")               ? "-Xmx"
                                     : starts_with(at, "-XX:MaxHeapSize=") ? "-XX:MaxHeapSize="
                                                                           : NULL;
        if (spelling == NULL || (at > text.text && !is_one_of(at[-1], " ='\"")))
            continue;
        const char *const start = at + strlen(spelling);
        const struct field size =
            field_slice(arena, text, (size_t)(start - text.text), strcspn(start, " '\""));
        take_memory(behaviour, &heap, count_of(size, basis, spelling), size.text);
    }
}

/* Each source overrides those before it. A script around Java may add a heap of its own, which then hides
 * the first two. */
void read_java_heap(const struct call *call, struct options options, struct behaviour *behaviour)
{
    if ((options.program->traits & ON_JAVA) == 0) {
        find_heap(call->arena, stated_variable(call, "JAVA_TOOL_OPTIONS"), BY_VARIABLE, behaviour);
        find_heap(call->arena, stated_variable(call, "JDK_JAVA_OPTIONS"), BY_VARIABLE, behaviour);
    }
    for (size_t i = 0; i < options.words.count; i++)
        find_heap(call->arena, options.words.items[i], BY_OPTION, behaviour);
    find_heap(call->arena, stated_variable(call, "_JAVA_OPTIONS"), BY_VARIABLE, behaviour);
}

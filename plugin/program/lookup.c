/* Finds a command's row. The table is compiled into one string of all its names as well as into rows, so that
 * a look-up is one strstr and needs no index to be built. */
#include "program/program.h"

#include "program/table/shorthand.h"

#pragma GCC diagnostic ignored "-Woverlength-strings"

#define PROGRAM(list, ...) {.names = (list), __VA_ARGS__},
static const struct program rows[] = {
#include "program/table/all.def"
};
#undef PROGRAM

#define PROGRAM(list, ...) " " list
static const char all_names[] =
#include "program/table/all.def"
    " ";
#undef PROGRAM

#define PROGRAM(list, ...) sizeof(list),
static const uint16_t name_lengths[] = {
#include "program/table/all.def"
};
#undef PROGRAM

enum { LONGEST_NAME = 64 };

struct programs built_in_programs(void)
{
    return (struct programs){rows, COUNT_OF(rows)};
}

static const struct program *row_at(size_t offset)
{
    size_t row = 0;
    while (offset >= name_lengths[row])
        offset -= name_lengths[row++];
    return &rows[row];
}

static bool is_next_word(const char *list, const char *word)
{
    const size_t length = strcspn(list, " ");
    return word != NULL && strncmp(list, word, length) == 0 && word[length] == '\0';
}

/* Where a list has " name " or " name:subcommand ". The first wins, so a subcommand's row stands first. */
static const char *find_listed(const char *list, const char *name, size_t length, const char *subcommand)
{
    char needle[LONGEST_NAME + 2] = " ";
    memcpy(needle + 1, name, length);
    for (const char *at = list; (at = strstr(at, needle)) != NULL; at++) {
        const char *const rest = at + 1 + length;
        if (*rest == ' ' || (*rest == ':' && is_next_word(rest + 1, subcommand)))
            return at;
    }
    return NULL;
}

static struct known_program find_own(struct programs own, const char *name, size_t length,
                                     const char *subcommand)
{
    char both[2 * LONGEST_NAME + 1];
    const size_t extra = own.count > 0 && subcommand != NULL ? strnlen(subcommand, LONGEST_NAME) : 0;
    memcpy(both, name, length);
    both[length] = ':';
    memcpy(both + length + 1, or_else(subcommand, ""), extra);
    struct known_program found = {0};
    for (size_t i = 0; i < own.count; i++) {
        if (extra > 0 && listed_span(own.items[i].names, both, length + 1 + extra))
            found = (struct known_program){&own.items[i], true};
        else if (!found.uses_subcommand && listed_span(own.items[i].names, name, length))
            found.program = &own.items[i];
    }
    return found;
}

/* The row for the first `length` bytes of the name, if it has all of the traits. */
static struct known_program find_stem(struct programs own, const char *name, size_t length,
                                      const char *subcommand, uint32_t traits)
{
    struct known_program found = find_own(own, name, length, subcommand);
    const char *const at = found.program == NULL ? find_listed(all_names, name, length, subcommand) : NULL;
    if (at != NULL)
        found = (struct known_program){row_at((size_t)(at - all_names)), at[1 + length] == ':'};
    return found.program != NULL && (found.program->traits & traits) == traits ? found
                                                                               : (struct known_program){0};
}

static size_t length_without_version(const char *name, size_t length)
{
    while (length > 1 && (is_digit(name[length - 1]) || name[length - 1] == '.'))
        length--;
    return length;
}

static bool has_script_suffix(const char *name)
{
    return listed(".sh .bash .py .pl .R .r .jl .slurm .sbatch", strrchr(name, '.'));
}

struct known_program find_program(struct programs own, const char *path, const char *subcommand)
{
    const char *const name = base_name(path);
    const size_t length = strlen(name);
    if (length == 0 || length > LONGEST_NAME || name[strcspn(name, " :")] != '\0')
        return (struct known_program){0};
    /* The user's own ./test or ./sort is not the system's. */
    const bool is_system = name == path || listed_span("/usr/bin/ /bin/", path, (size_t)(name - path));
    const uint32_t needed = is_system ? 0 : ANY_FOLDER;
    struct known_program found = find_stem(own, name, length, subcommand, needed);
    const size_t unversioned = length_without_version(name, length); /* python3.11, namd2 */
    if (found.program == NULL && unversioned < length)
        found = find_stem(own, name, unversioned, subcommand, ANY_FOLDER);
    const size_t family = strcspn(name, "_.");
    if (found.program == NULL && family > 0 && family < length && !has_script_suffix(name))
        found = find_stem(own, name, family, subcommand, needed | FAMILY);
    return found;
}

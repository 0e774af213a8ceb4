/* Finds a command in the program table. */
#include "program/programs.h"

struct entry {
    const char *name;
    const struct program *program;
};

struct catalog {
    size_t mask;
    struct entry entries[];
};

enum { LONGEST_NAME = 48 };

static size_t slot_of(const struct catalog *catalog, const char *name, size_t length)
{
    size_t slot = (size_t)hash_bytes(HASH_SEED, name, length) & catalog->mask;
    for (;; slot = (slot + 1) & catalog->mask) {
        const char *const held = catalog->entries[slot].name;
        if (held == NULL ||
            (strncmp(held, name, length) == 0 && (held[length] == ' ' || held[length] == '\0')))
            return slot;
    }
}

static void add_programs(struct catalog *catalog, const struct program *programs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        for (const char *name = programs[i].names; *name != '\0'; name += *name == ' ') {
            const size_t length = (size_t)(strchrnul(name, ' ') - name);
            catalog->entries[slot_of(catalog, name, length)] = (struct entry){name, &programs[i]};
            name += length;
        }
    }
}

const struct catalog *catalog_new(struct arena *arena, const struct program *extra, size_t extra_count)
{
    size_t most_names = MOST_KNOWN_NAMES;
    for (size_t i = 0; i < extra_count; i++)
        most_names += strlen(extra[i].names);
    size_t slots = 1;
    while (slots < 2 * most_names)
        slots *= 2;
    struct catalog *const catalog = arena_alloc(arena, sizeof *catalog + slots * sizeof *catalog->entries);
    catalog->mask = slots - 1;
    add_programs(catalog, known_programs, known_program_count);
    add_programs(catalog, extra, extra_count);
    return catalog;
}

static const struct program *find_name(const struct catalog *catalog, const char *name, size_t length,
                                       const char *subcommand, bool *uses_subcommand)
{
    const size_t extra = subcommand != NULL ? strnlen(subcommand, LONGEST_NAME) : 0;
    const struct program *program = NULL;
    if (extra > 0 && length + 1 + extra <= LONGEST_NAME && memchr(subcommand, ' ', extra) == NULL) {
        char both[LONGEST_NAME];
        memcpy(both, name, length);
        both[length] = ':';
        memcpy(both + length + 1, subcommand, extra);
        program = catalog->entries[slot_of(catalog, both, length + 1 + extra)].program;
    }
    *uses_subcommand = program != NULL;
    return program != NULL ? program : catalog->entries[slot_of(catalog, name, length)].program;
}

const struct program *catalog_find(const struct catalog *catalog, const char *path, const char *subcommand,
                                   bool *uses_subcommand)
{
    const char *const name = base_name(path);
    size_t length = strlen(name);
    if (length == 0 || strchr(name, ' ') != NULL)
        return NULL;
    const struct program *program = find_name(catalog, name, length, subcommand, uses_subcommand);
    if (program == NULL) { /* python3.11, namd2 */
        while (length > 1 && (is_digit(name[length - 1]) || name[length - 1] == '.'))
            length--;
        program = name[length] != '\0' ? find_name(catalog, name, length, subcommand, uses_subcommand) : NULL;
        if (program != NULL && (program->traits & ANY_FOLDER) == 0)
            program = NULL;
    }
    if (program == NULL && name[length = strcspn(name, "_.")] != '\0' && length > 0) {
        program = find_name(catalog, name, length, subcommand, uses_subcommand);
        if (program != NULL &&
            ((program->traits & FAMILY) == 0 || ends_with(name, ".sh") || ends_with(name, ".py")))
            program = NULL;
    }
    /* The user's own ./test or ./sort is not the system's. */
    const bool is_system = name == path || starts_with(path, "/usr/bin/") || starts_with(path, "/bin/");
    if (program != NULL && !is_system && (program->traits & ANY_FOLDER) == 0)
        program = NULL;
    *uses_subcommand = *uses_subcommand && program != NULL;
    return program;
}

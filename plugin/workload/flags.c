/* Reads counts out of a command's options. */
#include "workload/compute.h"

/* The value of "-t8", "+p8" or "--threads=8", if the word starts with one of the flags. */
const char *joined_value(const char *flags, const char *word)
{
    const size_t name = strcspn(word, "=");
    if (word[name] == '=' && listed_span(flags, word, name))
        return word + name + 1;
    const size_t letters = strcspn(word, "0123456789" MARKS);
    return word[letters] != '\0' && word[1] != '-' && listed_span(flags, word, letters) ? word + letters
                                                                                        : NULL;
}

/* As in LAMMPS's "-pk omp 4", but not its "-v t 100", which sets a variable. */
static bool is_keyword_with_count(struct words words, size_t index)
{
    return index + 1 < words.count && is_one_of(words.items[index + 1][0], "0123456789" MARKS) &&
           !listed("-v -var", words.items[index - 1]);
}

struct setting find_count(struct shell *shell, struct words words, const char *flags)
{
    struct setting found = {.value = -1, .place = {.line = shell->line}};
    for (size_t i = 1; i < words.count && flags != NULL; i++) {
        const char *const word = words.items[i];
        if (*word != '-' && *word != '+' && !(is_name_char(*flags) && is_keyword_with_count(words, i)))
            continue;
        const char *const joined = joined_value(flags, word);
        if (joined != NULL) {
            found.spelling = arena_copy(&shell->scratch, word, (size_t)(joined - word));
            found.value = count_in(shell, joined);
        } else if (listed(flags, word)) {
            found.spelling = format(&shell->scratch, "%s ", word);
            found.value = i + 1 < words.count ? count_in(shell, words.items[i + 1]) : -1;
        }
    }
    return found;
}

bool hints_at_workers(const char *option)
{
    const size_t length = strcspn(option, "=");
    if ((*option != '-' && option[length] != '=') || length > 40)
        return false;
    if (listed_span("-j -np -nt -T", option, length) || (starts_with(option, "-j") && is_digit(option[2])))
        return true;
    char name[41];
    for (size_t i = 0; i < length; i++)
        name[i] = (char)(option[i] | 0x20);
    for (const char *hint = worker_hints; *hint != '\0'; hint += *hint == ' ') {
        const size_t size = strcspn(hint, " ");
        const char *const found = memmem(name, length, hint, size);
        /* At the start of a word or after "n", "num" or "max"; not in --score, --compile or -nodesktop. */
        if (found != NULL &&
            (found == name || !is_name_char(option[found - name - 1]) ||
             is_one_of(option[found - name - 1], "_nmx") || option[found - name] < 'a') &&
            !same(option, "-nodesktop"))
            return true;
        hint += size;
    }
    return false;
}

/* An unknown word after an option is taken to be its value. */
bool hides_options(struct words words)
{
    for (size_t i = 1; i < words.count; i++)
        if (same(words.items[i], UNKNOWN) && !starts_with(words.items[i - 1], "--"))
            return true;
    return false;
}

/* A plain flag counts only with a value that may be a number. */
struct setting find_plain_count(struct shell *shell, struct words words, const char *flags)
{
    const struct setting found = find_count(shell, words, flags);
    for (size_t i = 1; i < words.count && found.spelling != NULL && found.value < 0; i++)
        if (listed(flags, words.items[i]) &&
            (i + 1 == words.count || strpbrk(words.items[i + 1], MARKS) == NULL))
            return (struct setting){.value = -1};
    return found;
}

/* Finds the lines that were meant as directives and that sbatch skips. */
#include "request/arguments.h"
#include "request/directives.h"
#include "rules/rule.h"

#include <strings.h>

enum { MOST_IGNORED = 64 };

/* "#SBTACH", "#BATCH" and "#sbatch" are slips; "#xSBATCH" and "#SBATCHx" are deliberate. */
static bool is_misspelling(const char *word)
{
    return strcasecmp(word, "SBATCH") == 0 ? !same(word, "SBATCH")
                                           : strlen(word) >= 5 && strcasestr(word, "SBATCH") == NULL &&
                                                 edit_distance(word, "SBATCH") == 1;
}

/* Whether the words are options only, and would change something. A usage comment names a script too. */
static bool would_matter(struct arena *arena, struct words words, const struct job *job,
                         struct words in_force, bool overridable)
{
    struct arguments arguments = {.dialect = FOR_SBATCH, .words = words};
    bool matters = false;
    for (enum argument_kind kind; (kind = arguments_next(&arguments)) != ARGUMENT_END;) {
        const enum option_id id = kind == ARGUMENT_OPTION ? option_named(arguments.name) : OPTION_COUNT;
        const enum option_id rival =
            id >= OPT_MEM && id <= OPT_MEM_PER_GPU ? memory_option(&job->request) : id;
        if (kind != ARGUMENT_OPTION)
            return false;
        if (rival == OPTION_COUNT || !states(&job->request, rival)) {
            matters |= !words_have(in_force, arguments.name);
            continue;
        }
        struct request alone = {0};
        const struct stated *const stated = &job->request.option[rival];
        const bool repeats = rival == id && request_set(arena, &alone, id, arguments.value, 0) &&
                             (same(value_of(&alone, id), stated->typed) ||
                              (stated->number > 0 && number_of(&alone, id) == stated->number));
        /* The command line would win anyway, and a second name or path is an old one kept for reference. */
        matters |= !repeats && !overridable && stated->line > 0 && stated->number > 0;
    }
    return matters && arguments.next == words.count;
}

/* Adds the long names of the options on a directive that sbatch obeys. */
static void note_in_force(struct arena *arena, const struct comment *comment, struct words *names)
{
    struct arguments arguments = {.dialect = FOR_SBATCH};
    (void)split_directive(arena, comment->start + strlen("#SBATCH"), &arguments.words);
    while (arguments_next(&arguments) != ARGUMENT_END)
        words_add(arena, names, arena_string(arena, arguments.name));
}

/* Among commands, "#sbatch ..." is a command that was commented out, and a line in a branch or with
 * a variable could not work at the top either. */
static bool is_parked(const struct comment *comment, const char *options)
{
    return comment->start[1] == 's' || comment->indented || options[strcspn(options, "$\n")] == '$';
}

struct ignored_directives find_ignored_directives(struct arena *arena, const struct job *job)
{
    struct ignored_directives found = {0};
    if (job->script == NULL || job->client != CLIENT_SBATCH || states(&job->request, OPT_WRAP) ||
        job->script->syntax.status != PARSED || job->script->syntax.first_command_line == 1 /* no #! line */)
        return found;
    const struct syntax *const syntax = &job->script->syntax;
    found.first_command = syntax->commands != NULL ? syntax->first_command_line : UINT32_MAX;
    struct words in_force = {0};
    size_t noted = 0;
    for (size_t i = 0; i < syntax->comment_count && found.count < MOST_IGNORED; i++) {
        const struct comment *const comment = &syntax->comments[i];
        const bool in_header = comment->line < found.first_command;
        const bool spelt_right = starts_with(comment->start, "#SBATCH");
        if (in_header ? spelt_right && !comment->indented : comment->line > syntax->last_command_line)
            continue;
        const size_t length = spelt_right ? strlen("SBATCH") : strcspn(comment->start + 1, " \t\n");
        const char *const word = arena_copy(arena, comment->start + 1, length < 16 ? length : 0);
        const char *const options = comment->start + 1 + length;
        struct words words = {0};
        if ((!spelt_right && !is_misspelling(word)) || (!in_header && is_parked(comment, options)) ||
            !split_directive(arena, options, &words))
            continue;
        for (; noted < syntax->comment_count && syntax->comments[noted].line < found.first_command; noted++)
            if (starts_with(syntax->comments[noted].start, "#SBATCH") && !syntax->comments[noted].indented)
                note_in_force(arena, &syntax->comments[noted], &in_force);
        if (!would_matter(arena, words, job, in_force, !spelt_right))
            continue;
        if (found.count == 0)
            found.intended = job->request;
        struct refusal refusal = {0};
        apply_arguments(arena, words, NULL, &found.intended, &refusal);
        found.has_invalid_value |= refusal.changes_request;
        found.items = arena_extend(arena, found.items, found.count, sizeof *found.items);
        found.items[found.count++] = (struct ignored_directive){
            comment->line, spelt_right ? NULL : word, comment->indented, words_join(arena, words, " ")};
    }
    return found;
}

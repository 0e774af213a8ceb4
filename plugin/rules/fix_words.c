/* Puts fixes into words. */
#include "rules/rule.h"

static const char *edit_in_words(struct arena *arena, const struct edit *edit, const struct source *script)
{
    const struct place *const place = &edit->place;
    const char *const line = place->source != NULL && place->source != script
                                 ? format(arena, "line %u of %s", place->line, place->source->name)
                                 : format(arena, "line %u", place->line);
    if (edit->kind == EDIT_ADD_LINE)
        return format(arena, "add \"%s\" %s %s", edit->text, edit->above ? "above" : "below", line);
    if (edit->kind == EDIT_DELETE_LINE)
        return format(arena, "delete %s", line);
    return format(arena, "write \"%s\" on %s", edit->text, line);
}

const char *fix_in_words(struct arena *arena, const struct fix *fix, const struct source *script)
{
    struct text set = {.arena = arena};
    struct text rest = {.arena = arena};
    for (size_t i = 0; i < fix->edit_count; i++) {
        const struct edit *const edit = &fix->edits[i];
        if (edit->kind == EDIT_SET_OPTION)
            text_item(&set, " ",
                      format(arena, "--%s%s%s", edit->option, *edit->text != '\0' ? "=" : "", edit->text));
        else if (edit->kind == EDIT_CLEAR_OPTION)
            text_item(&rest, " and ", format(arena, "remove \"--%s\"", edit->option));
        else if (edit->kind == EDIT_OTHER_PARTITION)
            text_item(&rest, " and ", "use another partition");
        else
            text_item(&rest, " and ", edit_in_words(arena, edit, script));
    }
    struct text words = {.arena = arena};
    if (set.length > 0)
        text_printf(&words, "use \"%s\"", set.bytes);
    if (rest.length > 0)
        text_item(&words, " and ", rest.bytes);
    const char *const advice = or_else(fix->title, text_string(&words));
    return fix->condition != NULL ? format(arena, "%s %s", advice, fix->condition) : advice;
}

const char *help_in_words(struct arena *arena, const struct finding *finding)
{
    struct text help = {.arena = arena};
    for (const struct fix *fix = finding->fixes; fix != NULL; fix = fix->next)
        text_item(&help, "; or ", fix_in_words(arena, fix, NULL));
    return or_else(finding->help, text_string(&help));
}

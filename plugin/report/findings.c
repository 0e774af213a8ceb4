#include "report/findings.h"

#include "base/escape.h"

#include <stdlib.h>
#include <unistd.h>

enum { LONGEST_QUOTE = 100 };

bool wants_colour(int descriptor)
{
    const char *const refusal = getenv("NO_COLOR");
    return (refusal == NULL || *refusal == '\0') && !same(getenv("TERM"), "dumb") && isatty(descriptor) == 1;
}

static void put_line(struct text *text, const char *label, const char *content)
{
    text_put(text, label);
    put_for_terminal(text, content);
    text_char(text, '\n');
}

static const char *shortened(struct arena *arena, const char *quote)
{
    quote += strspn(quote, " \t");
    size_t length = strnlen(quote, LONGEST_QUOTE);
    while (length > 0 && ((unsigned char)quote[length] & 0xc0) == 0x80)
        length--;
    return quote[length] == '\0' ? quote : format(arena, "%.*s ...", (int)length, quote);
}

void put_findings(struct text *text, const struct style *style, struct findings findings)
{
    static const char colours[][8] = {
        [LEVEL_NOTE] = "\033[1;36m", [LEVEL_WARNING] = "\033[1;33m", [LEVEL_ERROR] = "\033[1;31m"};
    for (size_t i = 0; i < findings.count; i++) {
        const struct finding *const finding = &findings.items[i];
        const struct place *const place = &finding->place;
        put_for_terminal(text, style->prefix);
        text_printf(text, "%s%s[%s]%s: ", style->colour ? colours[finding->level] : "",
                    level_name(finding->level), finding->rule->id, style->colour ? "\033[0m" : "");
        put_line(text,
                 style->names_components ? format(text->arena, "component %zu: ", finding->component) : "",
                 finding->message);
        const char *const quote = source_line(text->arena, place->source, place->line);
        if (quote != NULL)
            put_line(text, "  --> ",
                     format(text->arena, "%s:%u: %s", place->source->name, place->line,
                            shortened(text->arena, quote)));
        if (finding->cost != NULL)
            put_line(text, "  cost: ", finding->cost);
        put_line(text,
                 style->colour ? "  \033[1mhelp\033[0m: " : "  help: ", help_in_words(text->arena, finding));
    }
}

void put_footer(struct text *text, const struct style *style, const struct site *site,
                struct findings findings, bool in_script)
{
    if (findings.count == 0)
        return;
    struct words ids = {0};
    struct words waivable = {0};
    add_rule_ids(text->arena, &ids, findings);
    for (size_t i = 0; i < findings.count; i++) {
        const struct finding *const finding = &findings.items[i];
        if (finding->promoted ||
            (finding->level == LEVEL_ERROR && words_have(site->waivable, finding->rule->id)))
            words_include(text->arena, &waivable, finding->rule->id);
    }
    if (waivable.count > 0)
        put_line(text, style->prefix,
                 format(text->arena, "if this is deliberate, add \"%s%s\"%s",
                        in_script ? "#HYGIENE allow=" : "--hygiene-allow=",
                        words_join(text->arena, waivable, ","), in_script ? " to the script" : ""));
    put_line(text, style->prefix,
             format(text->arena, "details: slurm-hygiene explain %s%s%s", words_join(text->arena, ids, " "),
                    site->contact != NULL ? "; questions: " : "", or_else(site->contact, "")));
}

void put_notices(struct text *text, const struct style *style, struct words notices)
{
    for (size_t i = 0; i < notices.count; i++)
        put_line(text, format(text->arena, "%snote: ", style->prefix), notices.items[i]);
}

void put_finding_json(struct text *text, const struct finding *finding, const char *file)
{
    text_printf(text, "{\"rule\":\"%s\",\"level\":\"%s\",\"file\":", finding->rule->id,
                level_name(finding->level));
    put_json(text, finding->place.source != NULL ? finding->place.source->name : file);
    text_printf(text, ",\"line\":%u,\"message\":", finding->place.line);
    put_json(text, finding->message);
    text_put(text, ",\"cost\":");
    put_json(text, finding->cost);
    text_put(text, ",\"help\":");
    put_json(text, help_in_words(text->arena, finding));
    text_printf(text, ",\"component\":%zu}\n", finding->component);
}

void put_finding_gcc(struct text *text, const struct finding *finding, const char *file)
{
    put_line(text, "",
             format(text->arena, "%s:%u:1: %s: %s; help: %s [%s]",
                    finding->place.source != NULL ? finding->place.source->name : file,
                    finding->place.line > 0 ? finding->place.line : 1, level_name(finding->level),
                    finding->message, help_in_words(text->arena, finding), finding->rule->id));
}

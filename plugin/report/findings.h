/* Findings as text for people, and as lines for programs. */
#pragma once
#include "rules/judge.h"

struct style {
    const char *prefix; /* "sbatch: hygiene: " */
    bool colour;
    bool names_components;
};

/* Colour is for terminals, and never under NO_COLOR. */
bool wants_colour(int descriptor);

void put_findings(struct text *text, const struct style *style, struct findings findings);
/* Where to read more, how to waive, and whom to ask. Adds nothing if there are no findings. */
void put_footer(struct text *text, const struct style *style, const struct site *site,
                struct findings findings, bool in_script);
void put_notices(struct text *text, const struct style *style, struct words notices);

/* `file` stands in where the finding has no place of its own. */
void put_finding_json(struct text *text, const struct finding *finding, const char *file);
void put_finding_gcc(struct text *text, const struct finding *finding, const char *file);

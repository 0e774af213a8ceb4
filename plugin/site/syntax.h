/* Makes a site file's text safe to hand to libconfig, and the same to every release of it. */
#pragma once
#include "base/text.h"

struct site_text {
    const char *text; /* without comments, on the same lines; NULL on error */
    const char *cause;
    uint32_t line; /* of the error, or else the last one that holds a setting */
};

struct site_text prepare_site_text(struct arena *arena, const char *bytes, size_t length);

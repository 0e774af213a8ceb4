/* The efficiency report, at the end of a job and from accounting. */
#pragma once
#include "report/lesson.h"

void put_usage(struct text *text, const char *prefix, const struct measured *use,
               const struct lesson *lesson);
void put_usage_json(struct text *text, const struct measured *use, const struct lesson *lesson);

/* The efficiency report, at the end of a job and from accounting. */
#pragma once
#include "usage/efficiency.h"

void put_usage(struct text *text, const char *prefix, const struct measured *use);
void put_usage_json(struct text *text, const struct measured *use);

#pragma once
#include "survey.h"

/* One sentence for each way in which the site file differs from the live cluster. */
struct words find_drift(struct arena *arena, const struct site *file, const struct survey *survey);

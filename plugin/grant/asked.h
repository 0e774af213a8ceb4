/* A running job's request without what the scheduler chose for it: the node, the partition among several,
 * the count in a range and the time above --time-min. */
#pragma once
#include "grant/granted.h"

struct evidence {
    const struct request *claimed; /* by the source */
    enum request_source source;
    const struct request *granted;  /* the same after apply_grant */
    const struct request *recorded; /* by the controller; NULL if it was not asked */
};

struct request request_as_asked(struct arena *arena, const struct site *site, const struct grant *grant,
                                const struct evidence *evidence);
/* One component of what `ask_controller` returned; NULL if it is not there. */
const struct request *recorded_request(struct arena *arena, const char *record, size_t component);

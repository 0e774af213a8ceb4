/* A past submission, rebuilt from what accounting kept of it. */
#pragma once
#include "accounting/record.h"
#include "job/job.h"

struct past_job {
    struct job job;
    bool lacks_script;
    uint32_t unjudged; /* the traits of rules that need something that was not kept */
};

/* `script` is NULL if it was not stored. The job points into `record`. */
void rebuild_job(struct arena *arena, const struct site *site, const struct record *record,
                 const char *script, struct past_job *past);

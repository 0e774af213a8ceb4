/* Everything that a check reads besides the script and the site file. It may all lie on a shared file
 * system, so inside a client it is read in a child process, within one small allowance of time. */
#pragma once
#include "job/job.h"

struct gatherer {
    struct arena *arena;
    bool has_deadline;
    int64_t spent_milliseconds;
    struct source_cache sources;
};

/* Fills in the job's folders, program files, history and inherited variables. The gatherer must outlive it.
 */
void gather(struct gatherer *gatherer, const struct site *site, struct job *job);
/* getenv, in the form that job_context takes. */
const char *own_variable(const char *name);
/* Adds the rules in SLURM_HYGIENE_ALLOW to the request's own waivers. Returns an unknown id, or NULL. */
const char *add_waivers(struct arena *arena, const char *list, struct request *request);

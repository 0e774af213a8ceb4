/* Whether a job's input is newer than an earlier run. */
#pragma once
#include "job/job.h"

/* The files that were read are part of the job already. Of others that its commands name, such as a
 * configuration, only the date tells. */
bool input_may_have_changed(struct arena *arena, const struct job *job, const struct workload *work,
                            int64_t since);

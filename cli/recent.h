/* slurm-hygiene report with no job id: a user's recent jobs, by name. */
#pragma once
#include "accounting/group.h"
#include "cli.h"

enum exit_status report_recent(const struct invocation *invocation, const struct site *site);
/* "CPU 5-7%, memory 1.1G-1.4G, time 00:10:00-00:35:00" */
const char *spread_in_words(struct arena *arena, const struct job_group *group);

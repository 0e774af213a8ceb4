/* A past submission, rebuilt from what accounting kept of it. */
#pragma once
#include "job/job.h"

/* SubmitLine exists from 21.08; before, JobName fills its place and is ignored. */
#define PAST_JOB_FIELDS                                                                                      \
    "User,Account,Partition,QOS,Reservation,ReqTRES,NNodes,AllocCPUS,TimelimitRaw,ElapsedRaw,Eligible,WorkDir,%s,JobID"
enum past_field {
    PAST_USER,
    PAST_ACCOUNT,
    PAST_PARTITION,
    PAST_QOS,
    PAST_RESERVATION,
    PAST_RESOURCES,
    PAST_NODES,
    PAST_CPUS,
    PAST_LIMIT,
    PAST_ELAPSED,
    PAST_ELIGIBLE,
    PAST_FOLDER,
    PAST_COMMAND,
    PAST_ID,
    PAST_FIELD_COUNT
};

struct past_job {
    struct job job;
    bool lacks_script;
    uint32_t unjudged; /* the traits of rules that need something that was not kept */
};

/* `script` is NULL if it was not stored. The job points into `fields`. */
void rebuild_job(struct arena *arena, const struct site *site, const char *const *fields, const char *script,
                 struct past_job *past);

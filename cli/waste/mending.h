/* Which rules fired, and whether the user's next submission of the same job name was free of them. The log
 * has only the submissions that drew something; accounting has the clean ones. */
#pragma once
#include "accounting/record.h"
#include "accounting/table.h"

struct logged_finding {
    const char *user, *name, *rule; /* old lines have no name */
    int64_t time;                   /* -1: not known */
    bool at_submission, is_waived, was_shown, was_rejected;
};

struct rule_record {
    int64_t fired, rejected;
    int64_t followed, mended; /* of those that were shown at submission */
};

struct mending {
    struct table rules; /* of struct rule_record */
    struct table trails, faulty_jobs;
};

struct mending mending_new(struct arena *arena);
/* First all of the log, */
void mending_add_finding(struct mending *mending, const struct logged_finding *finding);
void mending_add_faulty_job(struct mending *mending, const char *raw_id);
/* then the runs in accounting, */
void mending_add_run(struct mending *mending, const struct record *run);
/* and last this, which returns the rules with those that fired most first. */
struct table_entry **mending_finish(struct mending *mending);

/* What the site's mode means for a verdict. */
#pragma once
#include "rules/judge.h"

/* NULL stands for a site file that could not be loaded. */
static inline bool checks_jobs(const struct rulebook *book)
{
    return book != NULL && book->site->mode != MODE_OFF;
}

static inline bool tells_users(const struct rulebook *book)
{
    return checks_jobs(book) && book->site->mode != MODE_AUDIT;
}

static inline bool stops_job(const struct rulebook *book, const struct verdict *verdict)
{
    return verdict->rejects && tells_users(book);
}

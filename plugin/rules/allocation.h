/* Judges a job once it has its nodes, and decides whether that ends it. */
#pragma once
#include "grant/granted.h"
#include "job/note.h"
#include "rules/judge.h"

/* `job->request` holds the script's own directives. The verdict leaves out what the user has seen already,
 * and rejects only where the job is to be ended. */
void judge_allocation(struct arena *arena, const struct rulebook *book, const struct job *job,
                      const struct note *note, const struct grant *grant, struct verdict *verdict);
/* The request as the client saw it, with the lines of the directives that agree. */
struct request noted_request(const struct request *directives, const struct note *note);

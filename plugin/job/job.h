/* One job, or one component of a heterogeneous job, as plain data. */
#pragma once
#include "base/files.h"
#include "site/person.h"
#include "usage/history.h"
#include "workload/workload.h"

enum phase { PHASE_SUBMISSION, PHASE_ALLOCATION, PHASE_STEP, PHASE_END };
enum client { CLIENT_SBATCH, CLIENT_SALLOC, CLIENT_SRUN };

/* Zero and NULL mean "not known" or "none" throughout. */
struct job {
    struct request request;
    enum phase phase;
    enum client client;
    int32_t release;
    size_t component, components;
    struct person *person;

    const struct script *script;
    const char *script_name;
    struct words arguments;
    bool skips_advice;  /* only whether rules fire matters, as in a replay */
    bool script_unseen; /* there is one, but it came on a pipe or could not be read */
    const char *submit_folder, *home;

    struct files *files; /* NULL: none can be read */
    struct source_cache *sources;
    const struct history *history;
    bool folder_missing[2]; /* of --output and --error */

    struct granted granted;  /* at submission, only what it will inherit */
    bool read_at_submission; /* at allocation: the script and its files were judged before */
};

/* Whether the script was typed on the command line, as for srun and --wrap. */
static inline bool is_command_line(const struct job *job)
{
    return job->client != CLIENT_SBATCH || states(&job->request, OPT_WRAP);
}

/* Lets this copy of a job see another text in one of its files, until `files->answers` is restored. */
void job_substitute(struct arena *arena, struct job *job, const struct source *source);
/* The folder that the script starts in, or NULL. */
const char *job_folder(struct arena *arena, const struct job *job);
/* The text of a line of the script; NULL if there is none. */
const char *job_line(struct arena *arena, const struct job *job, uint32_t line);
/* What makes two submissions "the same job", apart from the script and its arguments. */
uint64_t job_context(struct arena *arena, const struct job *job, const char *(*variable)(const char *name));
/* The key of a job's history. The job must have a script. */
uint64_t job_identity(const struct job *job, uint64_t context);
/* The text given to --wrap if sbatch built the script from it, or else NULL. */
const char *unwrap_script(const char *script);
/* The folder of an --output or --error path, where no % pattern stands in it; else NULL. */
const char *log_folder(struct arena *arena, const struct job *job, enum option_id id);

#include "base/file.h"
#include "rules/rule.h"

static const char *read_only_root(const struct subject *subject, const char *path)
{
    const struct words roots = subject->policy->read_only_paths;
    for (size_t i = 0; path != NULL && strstr(path, "..") == NULL && i < roots.count; i++) {
        const size_t length = strlen(roots.items[i]) - ends_with(roots.items[i], "/");
        if (strncmp(path, roots.items[i], length) == 0 && path[length] == '/')
            return roots.items[i];
    }
    return NULL;
}

/* Only in the folder part: in a file's name it is odd, but harmless. */
static bool has_shell_syntax(const char *path)
{
    const char *const dollar = strchr(path, '$');
    const bool variable = dollar != NULL && (is_name_char(dollar[1]) || is_one_of(dollar[1], "{("));
    return (path[0] == '~' && strchr(path, '/') != NULL) || strstr(path, "/~/") != NULL ||
           (variable && strchr(dollar, '/') != NULL);
}

static bool check_path(const struct subject *subject, enum option_id id, struct finding *finding)
{
    const struct job *const job = subject->job;
    const char *const option = option_name(id);
    const char *const path =
        or_else(subject->request->option[id].typed, or_else(value_of(subject->request, id), "slurm-%j.out"));
    const char *const root =
        read_only_root(subject, path_from(subject->arena, job_folder(subject->arena, job), path));
    const char *const here = format(subject->arena, "--%s=%s", option,
                                    strchr(base_name(path), '$') == NULL ? base_name(path) : "%x-%j.log");
    const bool may_create = job->release == 0 || job->release >= RELEASE(23, 2, 0);
    point_at(subject, finding, id);
    finding->cost = "the job fails as it starts, and leaves no log";
    if (has_shell_syntax(path)) {
        finding->message = format(
            subject->arena, "Slurm expands no %s in --%s, so it will look for a folder with that very name",
            strchr(path, '$') == NULL ? "~" : "shell variable", option);
        finding->help = format(subject->arena,
                               "use \"%s\", or write the folder out in full (%%u is your user name)", here);
        if (may_create)
            finding->cost = "the log lands in a wrongly named folder, or the job fails without one";
    } else if (root != NULL) {
        const bool from_there =
            read_only_root(subject, path_from(subject->arena, job_folder(subject->arena, job), "log")) !=
            NULL;
        finding->message =
            format(subject->arena, "this job's log goes under %s, which compute nodes of %s cannot write to",
                   root, cluster_name(subject));
        finding->help = from_there
                            ? "submit it from a folder that they can write to, such as your scratch space"
                            : format(subject->arena, "use \"%s\"", here);
        finding->unvouched = subject->partition == NULL;
    } else if (job->folder_missing[id == OPT_ERROR]) {
        const char *const folder = log_folder(subject->arena, job, id);
        finding->message =
            format(subject->arena,
                   "the folder %s does not exist, and this release of Slurm will not create it", folder);
        finding->help = format(subject->arena, "run \"mkdir -p %s\" first, or use \"%s\"", folder, here);
    }
    return finding->message != NULL;
}

static bool check(const struct subject *subject, struct finding *finding)
{
    return subject->job->client == CLIENT_SBATCH && subject->job->component == 0 &&
           (check_path(subject, OPT_OUTPUT, finding) ||
            (states(subject->request, OPT_ERROR) && check_path(subject, OPT_ERROR, finding)));
}

const struct rule rule_output_path = {
    .id = "output-path",
    .level = LEVEL_WARNING,
    .traits = AT_SUBMISSION,
    .check = check,
    .summary = "Slurm will not be able to write the job's log.",
    .why = "The job then fails as it starts and leaves no trace of why. Slurm expands patterns such as "
           "%j and %u in --output and --error, but no shell variable and no ~. Before release 23.02 it "
           "does not create a missing folder. Some sites also mount home read-only on the compute nodes.",
    .wrong = "#SBATCH --output=$SCRATCH/merge-%j.log\n"
             "./merge_tables\n",
    .right = "#SBATCH --output=merge-%j.log\n"
             "./merge_tables\n",
};

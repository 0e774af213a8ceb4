#include "job/inputs.h"

#include "base/file.h"

#include <sys/stat.h>

enum { MOST_INPUTS = 32 };

/* The question is a time and some paths, one on each line. */
static void find_newer_file(struct arena *arena, const char *question, struct text *reply)
{
    const struct words lines = words_split(arena, question, "\n");
    for (size_t i = 1; i < lines.count; i++) {
        struct stat status;
        if (stat(lines.items[i], &status) == 0 && S_ISREG(status.st_mode) &&
            status.st_mtime > whole_number(lines.items[0]))
            text_put(reply, lines.items[i]);
    }
}

static bool was_read(const struct files *files, const char *path)
{
    const struct remembered *cursor = NULL;
    for (const struct source *source; (source = files_next_source(files, &cursor)) != NULL;)
        if (same(base_name(source->path), base_name(path)))
            return true;
    return false;
}

bool input_may_have_changed(struct arena *arena, const struct job *job, const struct workload *work,
                            int64_t since)
{
    if (job->files == NULL)
        return false;
    const char *const folder = job_folder(arena, job);
    struct words paths = {0};
    for (size_t i = 0; i < work->run_count; i++) {
        const struct fields words = work->runs[i]->words;
        for (size_t k = 1; k < words.count && paths.count < MOST_INPUTS; k++) {
            const char *const equals = strchr(words.items[k].text, '=');
            const char *const name = equals != NULL ? equals + 1 : words.items[k].text;
            const char *const path = *name != '-' ? path_from(arena, folder, name) : NULL;
            if (path != NULL && !was_read(job->files, path))
                words_include(arena, &paths, path);
        }
    }
    if (paths.count == 0)
        return false;
    const struct answer newer = files_ask(job->files, find_newer_file,
                                          format(arena, I64 "\n%s", since, words_join(arena, paths, "\n")));
    return newer.state != FILE_READ || *newer.text != '\0';
}

/* Each job has a folder of records. A writer merges the records that it finds with its own run, writes
 * the result under a new name, and only then removes those it merged. No figure is ever lost and no lock
 * is needed, however many tasks end at once. */
#include "usage/store.h"

#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

enum {
    NAME_DIGITS = 16,
    LARGEST_RECORD = 2048,
    MOST_NAMES = 4096,
    MOST_ROUNDS = 8,
    ABANDONED_SECONDS = 3600
};

#define RECORD_SUFFIX ".txt"
#define DRAFT_SUFFIX ".new"

const char *history_folder(struct arena *arena, const struct site *site, struct person *person)
{
    struct text folder = {.arena = arena};
    for (const char *at = site->usage.history; at != NULL && *at != '\0'; at++) {
        if (*at != '%' || *++at == '%') {
            text_char(&folder, *at);
            continue;
        }
        const char *const value = *at == 'u' ? person_name(person) : person_home(person);
        if (value == NULL)
            return NULL;
        text_put(&folder, value);
    }
    while (folder.length > 1 && folder.bytes[folder.length - 1] == '/')
        folder.bytes[--folder.length] = '\0'; /* a trailing slash would make open follow a link */
    return folder.length > 0 ? folder.bytes : NULL;
}

/* Opens a folder only if it is the user's own, no link, and closed to other writers. */
static int open_own(int parent, const char *name)
{
    const int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    if (folder < 0 ||
        (fstat(folder, &status) == 0 && status.st_uid == geteuid() && (status.st_mode & S_IWOTH) == 0))
        return folder;
    close(folder);
    errno = EPERM;
    return -1;
}

/* Only names that this program makes: nothing else in the folder is ever read or removed. */
static struct words list_names(struct arena *arena, int folder, const char *suffix)
{
    struct words names = {0};
    const int own = openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *const listing = own >= 0 ? fdopendir(own) : NULL;
    if (listing == NULL) {
        close(own);
        return names;
    }
    for (const struct dirent *entry; names.count < MOST_NAMES && (entry = readdir(listing)) != NULL;)
        if (strspn(entry->d_name, "0123456789abcdef") == NAME_DIGITS &&
            strcmp(entry->d_name + NAME_DIGITS, suffix) == 0)
            words_add(arena, &names, arena_string(arena, entry->d_name));
    closedir(listing);
    return names;
}

/* Returns the names of the records that `history` now covers, or that are beyond repair. */
static struct words read_records(struct arena *arena, int folder, struct history *history)
{
    const struct words names = list_names(arena, folder, RECORD_SUFFIX);
    struct words covered = {0};
    for (size_t i = 0; i < names.count; i++) {
        const struct file file = file_read_at(arena, folder, names.items[i], LARGEST_RECORD);
        const bool later_format = file.bytes != NULL && starts_with(file.bytes, "slurm-hygiene history ") &&
                                  !starts_with(file.bytes, "slurm-hygiene history 1\n");
        if (file.bytes != NULL && (history_parse(history, file.bytes) || !later_format))
            words_add(arena, &covered, names.items[i]);
    }
    return covered;
}

static const char *hex_name(struct arena *arena, uint64_t number, const char *suffix)
{
    return format(arena, "%016" PRIx64 "%s", number, suffix);
}

struct history history_load(struct arena *arena, const char *folder, uint64_t identity)
{
    struct history history = {0};
    const char *const name = hex_name(arena, identity, "");
    const int top = open_own(AT_FDCWD, folder);
    if (top < 0)
        return history;
    const int job = open_own(top, name);
    close(top);
    if (job >= 0) {
        (void)read_records(arena, job, &history);
        close(job);
    }
    return history;
}

static bool write_record(struct arena *arena, int folder, const struct history *history)
{
    uint64_t unique = 0;
    if (getrandom(&unique, sizeof unique, GRND_NONBLOCK) != sizeof unique)
        return false;
    const char *const text = history_format(arena, history);
    const char *const draft = hex_name(arena, unique, DRAFT_SUFFIX);
    const char *const name = hex_name(arena, unique, RECORD_SUFFIX);
    const int file = openat(folder, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return false;
    const bool written = write_all(file, text, strlen(text));
    if (close(file) == 0 && written && renameat(folder, draft, folder, name) == 0)
        return true;
    const int cause = errno;
    (void)unlinkat(folder, draft, 0);
    errno = cause;
    return false;
}

static void remove_files(int folder, struct words names)
{
    for (size_t i = 0; i < names.count; i++)
        (void)unlinkat(folder, names.items[i], 0);
}

static int64_t changed_at(int folder, const char *name)
{
    struct stat status;
    return fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 ? status.st_mtim.tv_sec : INT64_MAX;
}

static void remove_abandoned_drafts(struct arena *arena, int folder)
{
    const struct words drafts = list_names(arena, folder, DRAFT_SUFFIX);
    for (size_t i = 0; i < drafts.count; i++)
        if (changed_at(folder, drafts.items[i]) < time(NULL) - ABANDONED_SECONDS)
            (void)unlinkat(folder, drafts.items[i], 0);
}

static bool merge_records(struct arena *arena, int folder, const struct past_run *run)
{
    for (int round = 0; round < MOST_ROUNDS; round++) {
        struct history history = {0};
        const struct words covered = read_records(arena, folder, &history);
        if (!history_add(&history, run) && covered.count <= 1)
            break;
        if (!write_record(arena, folder, &history))
            return false;
        remove_files(folder, covered);
        if (round == 0)
            remove_abandoned_drafts(arena, folder);
    }
    return true;
}

static void forget_oldest_jobs(struct arena *arena, int top, const char *newest)
{
    const struct words names = list_names(arena, top, "");
    if (names.count <= JOBS_KEPT)
        return;
    int64_t *const changed = arena_alloc(arena, names.count * sizeof *changed);
    for (size_t i = 0; i < names.count; i++)
        changed[i] = same(names.items[i], newest) ? INT64_MAX : changed_at(top, names.items[i]);
    for (size_t left = names.count; left > JOBS_KEPT; left--) {
        size_t oldest = 0;
        for (size_t i = 1; i < names.count; i++)
            oldest = changed[i] < changed[oldest] ? i : oldest;
        const int job = changed[oldest] != INT64_MAX ? open_own(top, names.items[oldest]) : -1;
        changed[oldest] = INT64_MAX;
        if (job < 0)
            continue;
        remove_files(job, list_names(arena, job, RECORD_SUFFIX));
        remove_files(job, list_names(arena, job, DRAFT_SUFFIX));
        close(job);
        (void)unlinkat(top, names.items[oldest], AT_REMOVEDIR);
    }
}

static void make_folders(struct arena *arena, const char *folder)
{
    for (const char *slash = folder; (slash = strchr(slash + 1, '/')) != NULL;)
        (void)mkdir(arena_copy(arena, folder, (size_t)(slash - folder)), 0700);
    (void)mkdir(folder, 0700);
}

const char *history_save(struct arena *arena, const char *folder, uint64_t identity,
                         const struct past_run *run)
{
    const char *const name = hex_name(arena, identity, "");
    int top = open_own(AT_FDCWD, folder);
    if (top < 0 && errno == ENOENT) {
        make_folders(arena, folder);
        top = open_own(AT_FDCWD, folder);
    }
    if (top < 0)
        return strerror(errno);
    if (mkdirat(top, name, 0700) == 0)
        forget_oldest_jobs(arena, top, name);
    const int job = open_own(top, name);
    const char *const cause = job >= 0 && merge_records(arena, job, run) ? NULL : strerror(errno);
    close(job);
    close(top);
    return cause;
}

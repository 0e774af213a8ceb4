#include "workload/source.h"

#define SLURM_NAME "SLURM_CPUS_PER_TASK"

/* In the code-only copy, this byte stands for the string "SLURM_CPUS_PER_TASK". */
enum { SLURM_STRING = '\2', LONGEST_EXPRESSION = 160, MOST_POOLS = 16 };

static const struct {
    const char *pools, *size_keywords, *machine_sizes, *parallel_names, *spreading_names;
} languages[] = {
    [PYTHON] =
        {"Pool ProcessPoolExecutor", "processes max_workers", "cpu_count()",
         "Process Thread ThreadPool ThreadPoolExecutor joblib n_jobs numba torch tensorflow jax keras xgboost "
         "lightgbm polars sched_getaffinity num_workers set_num_threads pathos pandarallel",
         "mpi4py MPI subprocess system Popen popen dask ray parsl horovod distributed submitit ipyparallel "
         "paramiko scoop schwimmbad pyspark"},
    [R_LANGUAGE] = {"makeCluster makeForkCluster makePSOCKcluster registerDoParallel registerDoMC",
                    "cores spec nnodes", "detectCores()",
                    "future furrr BiocParallel setDTthreads nthread num.threads threads mclapply",
                    "Rmpi pbdMPI doMPI snow system system2 batchtools clustermq rslurm"},
    [JULIA] = {"addprocs", "", "Sys.CPU_THREADS", "Threads threads spawn BLAS",
               "MPI ClusterManagers SlurmManager SlurmClusterManager addprocs_slurm run"},
};

struct scan {
    struct arena *arena;
    enum language language;
    const struct source *source;
    const char *text;
    char *code; /* the text with comments and strings blanked */
    bool other_slurm_string;
    struct source_facts facts;
};

static void blank(struct scan *scan, const char *from, const char *to)
{
    for (; from < to; from++)
        scan->code[from - scan->text] = *from == '\n' ? '\n' : ' ';
}

static const char *blank_string(struct scan *scan, const char *at)
{
    const size_t quotes = scan->language != R_LANGUAGE && at[1] == at[0] && at[2] == at[0] ? 3 : 1;
    const bool one_line = quotes == 1 && scan->language == PYTHON;
    const char *const inside = at + quotes;
    const char *end = inside;
    while (*end != '\0' && !(one_line && *end == '\n') && (*end != *at || strncmp(end, at, quotes) != 0))
        end += *end == '\\' && end[1] != '\0' ? 2 : 1;
    const size_t length = (size_t)(end - inside);
    const char *const after = *end == *at ? end + quotes : end;
    blank(scan, at, after);
    char *const first = scan->code + (at - scan->text);
    if (length == strlen(SLURM_NAME) && starts_with(inside, SLURM_NAME))
        *first = SLURM_STRING;
    else if (length > 0 && strspn(inside, "0123456789") == length)
        memcpy(first, inside, length); /* a default such as "1" */
    else
        *first = '"';
    scan->other_slurm_string |= *first == '"' && quotes == 1 && starts_with(inside, "SLURM_");
    return after;
}

static void blank_comments_and_strings(struct scan *scan)
{
    const char *const starters = scan->language == JULIA ? "#\"" : "#\"'";
    for (const char *at = scan->text; *(at += strcspn(at, starters)) != '\0';) {
        if (*at != '#') {
            at = blank_string(scan, at);
            continue;
        }
        const char *end = strchrnul(at, '\n');
        if (scan->language == JULIA && at[1] == '=')
            end = strstr(at + 2, "=#") != NULL ? strstr(at + 2, "=#") + 2 : at + strlen(at);
        blank(scan, at, end);
        at = end;
    }
}

static const char *line_start(const struct scan *scan, const char *at)
{
    while (at > scan->code && at[-1] != '\n')
        at--;
    return at;
}

static struct place place_of(const struct scan *scan, const char *at)
{
    const char *const start = line_start(scan, at);
    struct place place = {.source = scan->source, .line = 1};
    for (const char *walk = scan->code; walk < start; walk++)
        place.line += *walk == '\n';
    return place;
}

static size_t name_length(const struct scan *scan, const char *at)
{
    size_t length = 0;
    while (is_name_char(at[length]) || (at[length] == '.' && scan->language == R_LANGUAGE))
        length++;
    return length;
}

static bool line_mentions(const struct scan *scan, const char *line, const char *names)
{
    for (const char *at = line; *at != '\0' && *at != '\n'; at++) {
        const size_t length = name_length(scan, at);
        if (listed_span(names, at, length))
            return true;
        at += length > 0 ? length - 1 : 0;
    }
    return false;
}

/* Judged by indentation, which people keep in all three languages. */
static bool is_conditional(const struct scan *scan, const char *at)
{
    static const char tests[] = "if elif else elseif ifelse try except tryCatch catch or isempty haskey";
    const char *line = line_start(scan, at);
    size_t indent = strspn(line, " \t");
    if (line_mentions(scan, line, tests))
        return true;
    while (indent > 0 && line > scan->code) {
        line = line_start(scan, line - 1);
        const size_t outer = strspn(line, " \t");
        if (outer >= indent || is_one_of(line[outer], "\r\n"))
            continue;
        indent = outer;
        if (line_mentions(scan, line, tests) && !line_mentions(scan, line, "__name__"))
            return true;
    }
    return false;
}

/* The text up to the comma, bracket or line end that closes it, without blanks. */
static const char *expression_at(const struct scan *scan, const char *at)
{
    struct text text = {.arena = scan->arena};
    for (int depth = 0; *at != '\0'; at++) {
        depth += is_one_of(*at, "([") - is_one_of(*at, ")]");
        if (depth < 0 || (depth == 0 && (is_one_of(*at, ",;") || (*at == '\n' && text.length > 0))))
            break;
        if (text.length > LONGEST_EXPRESSION)
            return "?";
        if (!is_one_of(*at, " \t\r\n"))
            text_char(&text, *at);
    }
    return text_string(&text);
}

/* What a name holds, if the file mentions it only to assign it once and to read it. */
static const char *only_assignment(const struct scan *scan, const char *name)
{
    const size_t length = strlen(name);
    const char *found = NULL;
    for (const char *at = scan->code; (at = strstr(at, name)) != NULL; at += length) {
        const char *const after = at + length + strspn(at + length, " \t");
        if ((at > scan->code && (is_name_char(at[-1]) || at[-1] == '.')) || name_length(scan, at) != length)
            continue;
        const char *before = at;
        while (before > scan->code && is_one_of(before[-1], " \t"))
            before--;
        const bool starts_line = before == scan->code || before[-1] == '\n';
        const bool assigns = (after[0] == '=' && after[1] != '=') || starts_with(after, "<-");
        if (starts_line && (!assigns || found != NULL || is_conditional(scan, at)))
            return NULL;
        if (starts_line)
            found = after + (*after == '=' ? 1 : 2);
        else if (at - line_start(scan, at) > LONGEST_EXPRESSION ||
                 line_mentions(scan, line_start(scan, at), "def function for lambda global if"))
            return NULL;
    }
    return found;
}

static bool is_machine_size(const struct scan *scan, const char *size)
{
    const char *const call = languages[scan->language].machine_sizes;
    const char *const found = strstr(size, call);
    if (found == NULL || strcspn(size, "(*/+-") < (size_t)(found - size))
        return false;
    const char *const rest = found + strlen(call);
    return *rest == '\0' || same(rest, "-1") || same(rest, "-2");
}

static enum pool_size size_of_pool(const struct scan *scan, const char *size, int64_t *workers)
{
    const size_t keyword = name_length(scan, size);
    if (size[keyword] == '=') {
        if (!listed_span(languages[scan->language].size_keywords, size, keyword))
            return POOL_UNKNOWN;
        size += keyword + 1;
    }
    if (*size == '\0' || same(size, "None"))
        return scan->language == R_LANGUAGE ? POOL_UNKNOWN : POOL_WHOLE_MACHINE;
    if (!is_digit(*size) && size[name_length(scan, size)] == '\0') {
        const char *const assigned = only_assignment(scan, size);
        size = assigned != NULL ? expression_at(scan, assigned) : "?";
    }
    *workers = whole_number(size);
    if (*workers > 0)
        return POOL_LITERAL;
    if (strchr(size, SLURM_STRING) != NULL)
        return POOL_FROM_SLURM;
    return is_machine_size(scan, size) ? POOL_WHOLE_MACHINE : POOL_UNKNOWN;
}

static void note_pool(struct scan *scan, const char *at, const char *argument)
{
    struct source_facts *const facts = &scan->facts;
    const char *const size = expression_at(scan, argument);
    int64_t workers = 0;
    const enum pool_size pool = is_conditional(scan, at) ? POOL_UNKNOWN : size_of_pool(scan, size, &workers);
    if (facts->pool == NO_POOL || (pool == facts->pool && workers > facts->workers)) {
        facts->pool = pool;
        facts->workers = workers;
        facts->pool_place = place_of(scan, at);

    } else if (pool != facts->pool) {
        facts->pool = POOL_UNKNOWN;
    }
}

static void scan_names(struct scan *scan)
{
    size_t pools = 0;
    bool imports_pools = scan->language != PYTHON;
    for (const char *at = scan->code; *at != '\0';) {
        const size_t length = name_length(scan, at);
        const char *const after = at + length + (length > 0 ? strspn(at + length, " ") : 0);
        const bool sets_cores = length == strlen("mc.cores") && starts_with(at, "mc.cores") && *after == '=';
        if (sets_cores || (*after == '(' && listed_span(languages[scan->language].pools, at, length))) {
            if (++pools <= MOST_POOLS)
                note_pool(scan, at, after + 1);
        } else if (length > 2) {
            imports_pools |= listed_span("multiprocessing concurrent", at, length);
            scan->facts.more_parallelism |=
                listed_span(languages[scan->language].parallel_names, at, length) ||
                listed_span("dummy", at, length);
            scan->facts.may_spread |= listed_span(languages[scan->language].spreading_names, at, length);
        }
        at += length > 0 ? length : 1;
    }
    if (pools > MOST_POOLS || (pools > 0 && !imports_pools))
        scan->facts.pool = POOL_UNKNOWN;
}

/* A second mention is nearly always a guard. */
static void scan_slurm_read(struct scan *scan)
{
    const char *const at = strchr(scan->code, SLURM_STRING);
    if (at == NULL || strchr(at + 1, SLURM_STRING) != NULL || is_conditional(scan, at))
        return;
    const char *const line = line_start(scan, at);
    if (!line_mentions(scan, line, "environ getenv Sys.getenv ENV") ||
        line_mentions(scan, line, "setdefault") ||
        !line_mentions(scan, line, "int as.integer as.numeric strtoi parse") ||
        line_mentions(scan, line, "print println cat message info debug"))
        return;
    const char *const after = at + 1 + strspn(at + 1, " ");
    if (*after == ',') {
        const char *const fallback = expression_at(scan, after + 1);
        scan->facts.fallback =
            whole_number(strchr(fallback, '=') != NULL ? strchr(fallback, '=') + 1 : fallback);
    }
    /* R gives NA instead of an error, and is.na is how people test for it. */
    if (scan->facts.fallback < 0 || (*after == ',' && scan->facts.fallback == 0) ||
        strstr(scan->code, "is.na(") != NULL)
        return;
    scan->facts.reads_cpus_per_task = true;
    scan->facts.read_place = place_of(scan, at);
}

struct source_facts scan_source(struct arena *arena, enum language language, const struct source *source)
{
    const char *text = source->text;
    text += starts_with(text, "\xef\xbb\xbf") ? 3 : 0;
    struct scan scan = {arena, language, source, text, arena_string(arena, text), false, {0}};
    if (strchr(text, SLURM_STRING) != NULL)
        return scan.facts;
    blank_comments_and_strings(&scan);
    scan_names(&scan);
    scan_slurm_read(&scan);
    if (scan.facts.pool == POOL_FROM_SLURM && !scan.facts.reads_cpus_per_task)
        scan.facts.pool = POOL_UNKNOWN;
    scan.facts.may_spread |= scan.other_slurm_string && strstr(text, "NODELIST") != NULL;
    return scan.facts;
}

const struct source_facts *source_facts(struct source_cache *cache, enum language language, const char *path,
                                        const char *name)
{
    for (size_t i = 0; i < cache->count; i++)
        if (same(cache->entries[i].path, path))
            return cache->entries[i].facts;
    if (cache->count == MOST_SOURCES)
        return NULL;
    const struct source *const source = files_read(cache->files, path, name).source;
    struct source_facts *facts = NULL;
    if (source != NULL) {
        facts = arena_alloc(cache->arena, sizeof *facts);
        *facts = scan_source(cache->arena, language, source);
    }
    cache->entries[cache->count].path = arena_string(cache->arena, path);
    cache->entries[cache->count++].facts = facts;
    return facts;
}

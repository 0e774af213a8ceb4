#include "report/usage.h"

#include "base/escape.h"
#include "request/units.h"

#include <inttypes.h>

enum { BAR_WIDTH = 20, WHOLE = 10000 };

static const struct {
    const char *words, *id;
} outcomes[] = {
    [COMPLETED] = {"completed", "completed"},
    [FAILED] = {"failed", "failed"},
    [CANCELLED] = {"was stopped", "cancelled"},
    [OUT_OF_MEMORY] = {"ran out of memory", "out-of-memory"},
    [OUT_OF_TIME] = {"ran out of time", "out-of-time"},
};

static const char *percentage(struct arena *arena, int64_t share)
{
    return format(arena, "%" PRId64 ".%02" PRId64, share / 100, share % 100);
}

static void put_row(struct text *text, const char *label, int64_t share, const char *detail)
{
    if (share < 0) {
        text_printf(text, "  %-6s %s\n", label, detail);
        return;
    }
    const int filled = (int)((least(share, WHOLE) * BAR_WIDTH + WHOLE / 2) / WHOLE);
    text_printf(text, "  %-6s [%.*s%.*s] %6s%%  %s\n", label, filled, "####################",
                BAR_WIDTH - filled, "....................", percentage(text->arena, share), detail);
}

static void put_cpu(struct text *text, const struct measured *use)
{
    const int64_t seconds = (use->cpu_milliseconds + 500) / 1000;
    const char *const time = seconds < 60
                                 ? format(text->arena, "%" PRId64 ".%02" PRId64 " s",
                                          use->cpu_milliseconds / 1000, use->cpu_milliseconds % 1000 / 10)
                                 : clock_time(text->arena, seconds);
    if (use->cpu_milliseconds >= 0)
        put_row(text, "CPU", cpu_efficiency(use),
                format(text->arena, "%s of CPU time on %" PRId64 " core%s%s", time, use->cores,
                       plural(use->cores),
                       use->cpu_coverage == SOME_NODES ? ", on the first node only" : ""));
}

static void put_memory(struct text *text, const struct measured *use)
{
    if (use->peak_megabytes < 0)
        return;
    const char *const peak = size_in_words(text->arena, use->peak_megabytes);
    const char *const granted =
        use->node_megabytes > 0
            ? format(text->arena, " of %s", size_in_words(text->arena, use->node_megabytes))
            : "";
    if (use->memory_coverage == SCRIPT_ONLY)
        put_row(text, "memory", NOT_MEASURED,
                format(text->arena, "at least %s%s: only the largest single process was measured", peak,
                       granted));
    else
        put_row(text, "memory", memory_efficiency(use),
                format(text->arena, "%s%s at the peak%s%s", peak, granted,
                       use->memory_coverage == SOME_NODES ? ", on the first node only"
                       : use->nodes > 1                   ? ", on the fullest node"
                                                          : "",
                       use->includes_cache    ? ", file cache included"
                       : use->peak_may_be_low ? ", from too few samples to rely on"
                                              : ""));
}

static void put_advice(struct text *text, const struct measured *use, const struct lesson *lesson)
{
    const struct words options = lesson->options;
    if (options.count > 0)
        text_put(text, use->outcome == COMPLETED ? "  this would have fitted, with room to spare:\n"
                                                 : "  ask for more next time, for example:\n");
    else if (use->outcome == OUT_OF_MEMORY)
        text_put(text, "  ask for more memory next time\n");
    for (size_t i = 0; i < options.count; i++)
        text_printf(text, "    #SBATCH %s\n", options.items[i]);
    if (use->outcome == COMPLETED && use->whole_node && !use->has_gpus && use->cpu_coverage == WHOLE_JOB &&
        use->cpu_milliseconds >= 0 && cpu_efficiency(use) < WHOLE / 2)
        text_put(
            text,
            "  most cores were idle: give the program more threads or ranks, or bundle more work into the job\n");
}

void put_usage(struct text *text, const char *prefix, const struct measured *use, const struct lesson *lesson)
{
    struct arena *const arena = text->arena;
    const char *const elapsed = clock_time(arena, use->seconds);
    if (use->array_tasks > 0)
        text_printf(text,
                    "%sarray %s, %" PRId64
                    " finished task%s: %s%s; memory and time are those of the largest task\n",
                    prefix, use->job, use->array_tasks, plural(use->array_tasks),
                    use->outcome == COMPLETED ? "all " : "at least one ", outcomes[use->outcome].words);
    else
        text_printf(text, "%sjob %s %s after %s\n", prefix, use->job, outcomes[use->outcome].words, elapsed);
    put_cpu(text, use);
    put_memory(text, use);
    if (use->limit_seconds > 0)
        put_row(text, "time", times(use->seconds, WHOLE) / use->limit_seconds,
                format(arena, "%s of %s", elapsed, clock_time(arena, use->limit_seconds)));
    put_advice(text, use, lesson);
}

static void put_number(struct text *text, const char *key, int64_t value, const char *written)
{
    text_printf(text, ",\"%s\":%s", key,
                value < 0         ? "null"
                : written != NULL ? written
                                  : format(text->arena, "%" PRId64, value));
}

void put_usage_json(struct text *text, const struct measured *use, const struct lesson *lesson)
{
    text_put(text, "{\"job\":");
    put_json(text, use->job);
    text_printf(text, ",\"outcome\":\"%s\"", outcomes[use->outcome].id);
    put_number(text, "array_tasks", use->array_tasks, NULL);
    put_number(text, "nodes", use->nodes, NULL);
    put_number(text, "cores", use->cores, NULL);
    put_number(text, "elapsed_seconds", use->seconds, NULL);
    put_number(text, "limit_seconds", use->limit_seconds > 0 ? use->limit_seconds : -1, NULL);
    put_number(text, "cpu_seconds", use->cpu_milliseconds,
               format(text->arena, "%" PRId64 ".%03" PRId64, use->cpu_milliseconds / 1000,
                      use->cpu_milliseconds % 1000));
    put_number(text, "cpu_percent", cpu_efficiency(use), percentage(text->arena, cpu_efficiency(use)));
    put_number(text, "peak_megabytes", use->peak_megabytes, NULL);
    put_number(text, "granted_megabytes", use->node_megabytes > 0 ? use->node_megabytes : -1, NULL);
    put_number(text, "memory_percent", memory_efficiency(use),
               percentage(text->arena, memory_efficiency(use)));
    const struct words options = lesson->options;
    text_put(text, ",\"advice\":[");
    for (size_t i = 0; i < options.count; i++) {
        text_put(text, i > 0 ? "," : "");
        put_json(text, options.items[i]);
    }
    text_put(text, "]}\n");
}

#include "usage/efficiency.h"

#include "request/units.h"

#include <inttypes.h>

enum { WHOLE = 10000, SPARE_MEMORY = 1024, SPARE_MINUTES = 30 };

static int64_t share(int64_t part, int64_t whole)
{
    return part < 0 || whole <= 0 ? NOT_MEASURED : (int64_t)((double)part * WHOLE / (double)whole + 0.5);
}

int64_t cpu_efficiency(const struct measured *use)
{
    return least(share(use->cpu_milliseconds, use->core_milliseconds), WHOLE);
}

int64_t memory_efficiency(const struct measured *use)
{
    return share(use->peak_megabytes, use->node_megabytes);
}

int64_t memory_with_headroom(int64_t megabytes)
{
    const int64_t padded = plus(megabytes, most(megabytes / 4, 100));
    return round_up(padded, padded > 2 * GIGABYTE ? GIGABYTE : 100);
}

int64_t minutes_with_headroom(int64_t seconds, int64_t min_minutes)
{
    const int64_t minutes = divide_up(plus(seconds, seconds / 2), 60);
    return most(round_up(most(minutes, 1), minutes > 240 ? 60 : minutes > 30 ? 15 : 5), min_minutes);
}

int64_t cores_with_headroom(int64_t busy_millicores)
{
    /* One busy core is a serial program, which headroom cannot help. */
    return busy_millicores <= 1050 ? 1 : divide_up(busy_millicores + busy_millicores / 4, 1000);
}

static const char *memory_request(struct arena *arena, const struct measured *use, int64_t megabytes,
                                  int64_t cpus)
{
    if (use->memory_option != OPT_MEM_PER_CPU)
        return format(arena, "--mem=%s", size_option(arena, megabytes));
    const int64_t node_cpus = use->cpu_coverage == SOME_NODES ? cpus : most(cpus / most(use->nodes, 1), 1);
    return format(arena, "--mem-per-cpu=%s",
                  size_option(arena, round_up(divide_up(megabytes, node_cpus), 100)));
}

static const char *time_request(struct arena *arena, int64_t minutes)
{
    return format(arena, "--time=%s", clock_time(arena, times(minutes, 60)));
}

static void advise_less(struct arena *arena, const struct measured *use, int64_t min_minutes,
                        struct words *options)
{
    int64_t cpus = use->cpus;
    const bool knows_memory =
        use->peak_megabytes > 0 && use->memory_coverage == WHOLE_JOB && !use->peak_may_be_low;
    const int64_t cores = cores_with_headroom(use->busy_millicores);
    /* Memory may come with the CPUs, so fewer CPUs need a memory line beside them. */
    const bool keeps_memory = knows_memory || use->node_megabytes > 0;
    if (use->cpu_milliseconds >= 0 && use->cpu_coverage == WHOLE_JOB && use->tasks == 1 && use->nodes == 1 &&
        !use->whole_node && !use->has_gpus && 2 * cores <= use->cores && keeps_memory) {
        cpus = cores * (use->cpus / use->cores);
        if (use->tasks_unknown)
            words_add(arena, options, "--ntasks=1");
        words_add(arena, options, format(arena, "--cpus-per-task=%" PRId64, cpus));
    }
    const int64_t needed = knows_memory ? memory_with_headroom(use->peak_megabytes) : use->node_megabytes;
    const bool too_much = needed + most(SPARE_MEMORY, needed / 4) <= use->node_megabytes;
    if (!use->whole_node && use->memory_option != OPT_MEM_PER_GPU &&
        (too_much || (cpus < use->cpus && use->memory_option != OPT_MEM)))
        words_add(arena, options, memory_request(arena, use, too_much ? needed : use->node_megabytes, cpus));
    const int64_t minutes = minutes_with_headroom(use->seconds, min_minutes);
    if ((minutes + most(SPARE_MINUTES, minutes / 2)) * 60 <= use->limit_seconds)
        words_add(arena, options, time_request(arena, minutes));
}

struct words better_request(struct arena *arena, const struct measured *use, int64_t min_minutes)
{
    struct words options = {0};
    if (use->outcome == OUT_OF_MEMORY && use->node_megabytes > 0 && use->memory_option != OPT_MEM_PER_GPU)
        words_add(arena, &options,
                  use->whole_node ? "--mem=0"
                                  : memory_request(arena, use, times(use->node_megabytes, 2), use->cpus));
    if (use->outcome == OUT_OF_TIME)
        words_add(
            arena, &options,
            time_request(arena, divide_up(times(most(use->limit_seconds, use->seconds / 60 * 60), 2), 60)));
    if (use->outcome == COMPLETED && !use->may_be_cut_short)
        advise_less(arena, use, min_minutes, &options);
    return options;
}

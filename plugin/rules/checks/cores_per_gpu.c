#include "rules/rule.h"

static const char *fewer_cpus(const struct subject *subject, int64_t tasks, int64_t allowed, int64_t gpus)
{
    const struct demand *const demand = &subject->fit.demand;
    if (states(subject->request, OPT_CPUS_PER_GPU))
        return format(subject->arena, "--cpus-per-gpu=" I64, allowed / gpus);
    if (number_of(subject->request, OPT_MINCPUS) > allowed)
        return format(subject->arena, "--mincpus=" I64, allowed);
    if (tasks <= allowed)
        return format(subject->arena, "--cpus-per-task=" I64, allowed / tasks);
    return format(subject->arena, "%s%s", task_options(subject, demand->nodes.low, allowed),
                  demand->cpus_per_task > 1 ? " --cpus-per-task=1" : "");
}

/* Where the scheduler decides how many GPUs a node gets, the layout that favours the job. */
static const struct placement *kindest(const struct placement *spread)
{
    return spread != NULL && spread->packed->gpus > spread->gpus ? spread->packed : spread;
}

static bool check(const struct subject *subject, struct finding *finding)
{
    const struct policy *const policy = subject->policy;
    const struct fit *const fit = &subject->fit;
    const struct placement *const placement = kindest(fit->commonest);
    if (placement == NULL || fit->whole_node || placement->gpus == 0 ||
        placement->gpus >= placement->kind->gpus)
        return false;
    const int64_t gpus = placement->gpus;
    const int64_t allowed =
        times(policy->cores_per_gpu, gpus) * (placement->usable_cpus / placement->kind->cores);
    const int64_t memory = times(policy->memory_per_gpu, gpus);
    const bool many_cpus = allowed > 0 && placement->asked_cpus > allowed;
    const bool much_memory = memory > 0 && placement->memory > memory;
    if (!many_cpus && !much_memory)
        return false;
    const char *const fewer = many_cpus ? fewer_cpus(subject, placement->tasks, allowed, gpus) : NULL;
    const int64_t then_asked = many_cpus && states(subject->request, OPT_MEM_PER_CPU)
                                   ? times(number_of(subject->request, OPT_MEM_PER_CPU), allowed)
                                   : placement->memory;
    const char *const less =
        memory > 0 && then_asked > memory ? scaled_memory(subject, then_asked, memory) : NULL;
    point_at(subject, finding,
             many_cpus ? size_option_of(subject->request) : memory_option(subject->request));
    finding->message =
        format(subject->arena, "this job takes %s with " I64 " GPU%s, and %s allows %s for each GPU",
               many_cpus ? format(subject->arena, I64 " CPUs", placement->asked_cpus)
                         : size_in_words(subject->arena, placement->memory),
               gpus, plural(gpus), partition_name(subject),
               many_cpus ? format(subject->arena, I64, allowed / gpus)
                         : size_in_words(subject->arena, policy->memory_per_gpu));
    finding->cost = "some of the node's other GPUs cannot be used while it runs";
    finding->help = format(subject->arena, "use \"%s%s%s\", or ask for more GPUs", or_else(fewer, ""),
                           fewer != NULL && less != NULL ? " " : "", or_else(less, ""));
    return true;
}

const struct rule rule_cores_per_gpu = {
    .id = "cores-per-gpu",
    .level = LEVEL_WARNING,
    .traits = RESTS_ON_SITE | LIFTABLE,
    .yields_to = "memory-over-limit",
    .check = check,
    .summary = "The job takes more cores or memory for each GPU than the site allows.",
    .why = "A GPU cannot be used without cores and memory beside it. A job that takes more than its "
           "GPUs' share leaves the node's other GPUs idle.",
    .wrong = "#SBATCH --partition=a100\n"
             "#SBATCH --gres=gpu:1\n"
             "#SBATCH --cpus-per-task=30\n"
             "./train\n",
    .right = "#SBATCH --partition=a100\n"
             "#SBATCH --gres=gpu:1\n"
             "#SBATCH --cpus-per-task=12\n"
             "./train\n",
};

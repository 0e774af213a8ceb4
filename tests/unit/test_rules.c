/* Each rule's wording, and the near misses on which all rules must stay silent. */
#include "judging.h"

static const struct row {
    const char *options, *script;
    const char *expected; /* part of the only finding; NULL for silence */
    const char *site, *source;
    int32_t release;
} rows[] = {
    {.options = "-p whole -N2 --ntasks-per-node=8",
     "srun ./a",
     "warning[node-underuse]: this job asks for 16 of 64 cores, and test gives it 2 whole nodes (judging a only by how it is started) | help: use \"--ntasks-per-node=32\"; or use \"--cpus-per-task=4\" if the program is threaded; or"},
    {.options = "-p whole -n18", "python a.py", "use \"--ntasks=1 --cpus-per-task=32\""},
    {.options = "-p whole -n29", "srun ./a"},
    {.options = "-p whole -n28", "srun ./a", "28 of 32"},
    {.options = "-p whole -n28", "srun ./a", NULL, "min_node_use = 80;"},
    {.options = "-p whole -n1", "./a -t 32"},
    {.options = "-p whole -n1", "./prepare; mpirun -np 32 ./a"},
    {.options = "-p whole -n1", "while read f; do ./a $f & done < list; wait"},
    {.options = "-p whole -n1 --mem=110G", "./a"},
    {.options = "-p whole -n1 --mem=0", "./a", "1 of 32"},
    {.options = "-p whole -n32", "sleep 1"},
    {.options = "-p threaded -n20 -c2", "srun ./a"},
    {.options = "-p threaded -N1", "mpirun -np 80 ./a"},
    {.options = "--exclusive=user -c4", "./a"},
    {.options = "-p whole -N2 --ntasks-per-node=32",
     "python a.py",
     "warning[nodes-unused]: this job holds 2 nodes",
     NULL,
     "import multiprocessing\nmultiprocessing.Pool(32)"},
    {.options = "-N2 -c8",
     "python a.py",
     NULL,
     NULL,
     "import multiprocessing, subprocess\nmultiprocessing.Pool(8)"},
    {.options = "-N2 -c8", "./a --threads 8 --hosts $SLURM_JOB_NODELIST"},
    {.options = "-N2 -c8", "echo $SLURM_JOB_NODELIST; ./a --threads 8", "[nodes-unused]"},
    {.options = "-N2 -c8", "export FOR_COARRAY_NUM_IMAGES=2 OMP_NUM_THREADS=8; ./a"},
    {.options = "-N2 -c8", "export RUN='srun -n2' OMP_NUM_THREADS=8; ./a"},

    {.options = "-c32 --mem=600G",
     "./a",
     "--mem=600G is more than any node for this job in partition shared has: the most is 500G | help: use \"--mem=500G"},
    {.options = "-c32 --mem=200G -C old", "./a", "the most is 125G"},
    {.options = "-c32 --mem=200G -C old|fast", "./a"},
    {.options = "-c32 --mem=200G -C unlisted", "./a"},
    {.options = "-n400 --mem-per-cpu=3G", "srun ./a"},
    {.options = "-p threaded -n40 --mem-per-cpu=4G",
     "srun ./a",
     "(320G a node, as every CPU of a whole node counts)"},
    {.options = "-p threaded,shared -c40 --mem=200G", "./a"},
    {.options = "-p elsewhere --mem=9T", "./a"},
    {.options = "-M other --mem=9T", "./a"},
    {.options = "-c2 --mem=40G",
     "./a",
     "error[memory-over-limit]: --mem=40G is above the limit in partition shared of 8G a core, which is 16G for this job | help: use \"--mem=16G\"",
     "memory_limit_per_core = \"8G\";"},
    {.options = "-c2 --mem=40G --qos=large --hygiene=strict",
     "./a",
     "warning[memory-over-limit]",
     "memory_limit_per_core = \"8G\";"},
    {.options = "-c2 --mem=40G --qos=normal",
     "./a",
     "error[memory-over-limit]",
     "memory_limit_per_core = \"8G\";"},
    {.options = "-c32 --mem=128G",
     "./a",
     "--mem=128G fits 50 nodes, and a little less would fit 950 | help: use \"--mem=125G\""},
    {.options = "-c32 --mem=128G -w n[1-1]", "./a"},
    {.options = "--mem=100G", "./a", "--mem=100G is the memory of 25 cores, for a job that asks for 1"},
    {.options = "--mem=60G", "./a"},
    {.options = "-p gpu --gpus=4 --mem=200G", "./a"},
    {.options = "-c2 --mem=9G",
     "./a",
     "Slurm will give and charge this job 3 CPUs, not 2 | help: use \"--mem=8000M\"",
     "max_memory_per_cpu = \"4000M\";"},
    {.options = "-p whole --mem=16G", "./a", "--mem=16G caps this job below the 125G"},
    {.options = "-p whole --mem=16G", "./a", "--mem=16G has no effect", "ignores_memory = true;"},
    {.options = "-p whole --mem=120G", "./a"},
    {.options = "--exclusive --mem=200G", "./a"},
    {.options = "--mem=32",
     "./a",
     "note[memory-without-unit]: --mem=32 is 32 megabytes | help: use \"--mem=32G\""},
    {.options = "--mem=100", "./a"},

    {.options = "-N1 -n8",
     "./a -j ${SLURM_CPUS_PER_TASK:-1}",
     "falls back to 1 | help: use \"--ntasks=1 --cpus-per-task=8\""},
    {.options = "-N1 -n8", "./a -j ${SLURM_CPUS_PER_TASK:-$SLURM_NTASKS} -o run_$SLURM_CPUS_PER_TASK.log"},
    {.options = "-n8", "export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK; srun ./a"},
    {.options = "-n8", "srun -c $SLURM_CPUS_PER_TASK ./a", "use \"--cpus-per-task=1\""},
    {.options = "-n1", "export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK", "[cpus-per-task-unset]"},
    {.options = "-n1", "./a --workers $((SLURM_CPUS_PER_TASK / $(cat n)))", "[cpus-per-task-unset]"},
    {.options = "-N1 -n4",
     "python a.py",
     "gets no number",
     NULL,
     "import os\nn = int(os.environ['SLURM_CPUS_PER_TASK'])"},
    {.options = "-N1 -n5",
     "python a.py",
     NULL,
     NULL,
     "import os, solver\ntry:\n    n = int(os.environ['SLURM_CPUS_PER_TASK'])\nexcept KeyError:\n    n = 5"},
    {.options = "-N1 -n6",
     "python a.py",
     NULL,
     NULL,
     "import os, solver\nprint(os.getenv('SLURM_CPUS_PER_TASK'))"},
    {.options = "-n2 -c4",
     "srun ./a",
     "srun on Slurm 22.05 does not inherit --cpus-per-task",
     NULL,
     NULL,
     RELEASE(22, 5, 8)},
    {.options = "-n2 -c5", "srun ./a", NULL, "binds_tasks = false;", NULL, RELEASE(23, 2, 1)},
    {.options = "-n2 -c6",
     "srun --cpu-bind=cores ./a",
     "[cpus-per-task-mismatch]",
     "binds_tasks = false;",
     NULL,
     RELEASE(23, 2, 1)},
    {.options = "-n2 -c7",
     "export SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK; srun ./a",
     NULL,
     NULL,
     NULL,
     RELEASE(22, 5, 8)},
    {.options = "-N2 -c8", "srun ./a", NULL, NULL, NULL, RELEASE(22, 5, 8)},
    {.options = "-c4", "OMP_NUM_THREADS=16 bash run.sh", "runs 16 threads or workers on 4 CPUs"},
    {.options = "-c4 --oversubscribe", "OMP_NUM_THREADS=16 ./a"},
    {.options = "-c2", "make -j4; ./a"},
    {.options = "-N2", "export OMP_NUM_THREADS=2; srun -n16 -c2 ./a"},
    {.options = "-N1 -n6",
     "dask-worker --nthreads 4 --nprocs 6",
     "help: change line 2 to \"dask-worker --nthreads 1 "},
    {.options = "-c4",
     "parallel -j 16 gzip ::: *",
     "keep 16 threads or processes running on 4 CPUs | help: use \"--cpus-per-task=16\"; or change line 2 to \"parallel -j $SLURM_CPUS_PER_TASK "},
    {.options = "-a 0-31", "python s.py --nthreads 32 --thread_id $SLURM_ARRAY_TASK_ID"},
    {.options = "-c16",
     "bowtie2 -p 2",
     "asks for 16 CPUs and keeps at most 2 busy | help: change line 2 to \"bowtie2 -p $SLURM_CPUS_PER_TASK\"; or use \"--cpus-per-task=2\""},
    {.options = "-c16 --mem-per-cpu=1G", "bowtie2 -p 2", "\"--cpus-per-task=5 --mem-per-cpu=3277M\""},
    {.options = "-c32", "OMP_NUM_THREADS=8 ./a; OMP_NUM_THREADS=16 ./a"},
    {.options = "-n12", "snakemake --cores $SLURM_NTASKS --directory $WORK", "[tasks-not-launched]"},
    {.options = "-n2",
     "for p in 1 4 32; do srun -n $p ./a; done",
     "srun asks for 32 CPUs, and the job has 2 | help: use \"--ntasks=32\""},
    {.options = "-N1", "srun -n8 -c32 ./a", "the job's nodes hold at most 48"},
    {.options = "-N2", "srun --nodes=8 --cpus-per-gpu=12 ./a", "srun asks for 8 nodes"},
    {.options = "-n1 -c24", "mpirun -np 24 ./a"},
    {.options = "-n2", "if [ \"$1\" = big ]; then srun -n 64 ./a; fi"},
    {.options = "-p threaded -c50 --hint=nomultithread", "./a", "has 40 without its hardware threads"},

    {.options = "-p whole -t 2-0",
     "./a",
     "asks for 48 hours, and partition whole allows 24 hours | help: use \"--partition=shared\", which allows it; or use \"--time=24:00:00\""},
    {.options = "-p whole -t 2-0 --time-min=10:00:00", "./a"},
    {.options = "-t 8:00", "./a", "--time=8:00 is 8 minutes, not hours"},
    {.options = "-t 15:00", "./a"},
    {.options = "-c4", "export OMP_NUM_THREADS=5; eval \"$__conda_setup\""},
    {.options = "", "set -e\n#SBATCH --ntasks=TASKS\nmpirun -n 4 ./a", "[directive-ignored]"},
    {.options = "-c2",
     "python fit.py --workers=16",
     "python runs 16 threads or workers on 2 CPUs (judging python only by how it is started) | help: change line 2 to \"python fit.py --workers=$SLURM_CPUS_PER_TASK\""},
    {.options = "-c4", "python fit.py --num_workers 8"},
    {.options = "-p whole -c8", "matlab -nodesktop -r a --score 3", "8 of 32"},
    {.options = "-p whole -c8", "./a --maxWorkers 3"},
    {.options = "-N1", "OMP_NUM_THREADS=32 srun -n 32 -c 1 ./a", "[threads-exceed-cpus]"},
    {.options = "-c32", "export OMP_NUM_THREADS=8; make -j 8; ./a", "OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK;"},
    {.options = "-p whole -N1 -n16 --ntasks-per-socket=16",
     "srun ./a",
     "use \"--ntasks=32 --ntasks-per-socket=32\""},
    {.options = "-p gpu -N1 -n8 --gpus=2 --cpus-per-gpu=4",
     "srun -n 8 -c 4 ./a",
     "help: change line 2 to \"srun -n 2 -c 4 ./a\""},
    {.options = "-a 1-9 -o x_${SLURM_ARRAY_JOB_ID}.out", "./a", "use \"--output=x_%A_%a.out\""},
    {.options = "-p whole -t 0", "./a", "asks for unlimited time"},
    {.options = "-n64 -c4",
     "OMP_NUM_THREADS=2 srun ./a",
     "\"OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK srun ./a\"; or use \"--cpus-per-task=2\""},
    {.options = "-N2 -n64", "srun -N4 ./a", "use \"--nodes=4\"; or use \"srun -N 2\""},
    {.options = "-N2 -n8", "./a --threads 8", "use \"--nodes=1\";"},
    {.options = "-n32 --gpus=4 -p gpu", "./a --threads $SLURM_NTASKS", "use \"--nodes=1\""},
    {.options = "-p whole -N1", "gmx mdrun -ntmpi 4 -ntomp 2", "\"gmx mdrun -ntmpi 4 -ntomp 8\""},
    {.options = "-p whole --mem=32", "./a", "[memory-on-whole-node]"},
    {.options = "-t 6:00", "./a", "use \"--time=6:00:00\" if hours are meant", "min_time = \"15:00\";"},
    {.options = "-p gpu --gres=shard:1", "./a"},
    {.options = "-p gpu --gpus=8", "./a"},
    {.options = "-p gpu -N1 --gpus=8",
     "./a",
     "needs 8 GPUs on a node, and the nodes for it in partition gpu have 4 a100"},
    {.options = "-p gpu --gres=gpu:4 -c48", "./a", NULL, "cores_per_gpu = 6;"},
    {.options = "--array=1-2000:2", "./a", NULL, "max_array_tasks = 1000;"},
    {.options = "-o /scratch/$USER/${SLURM_JOB_ID}.log", "./a", "use \"--output=/scratch/%u/%j.log\""},
    {.options = "-e ~/logs/e", "./a", "use \"--error=/home/ada/logs/e\""},
    {.options = "-D /home/ada", "./a", "goes under /home", "read_only_paths = [\"/home\"];"},
    {.options = "-D /homework", "./a", NULL, "read_only_paths = [\"/home\"];"},
    {.options = "", "  #SBATCH --mem=2G\n./a", "as it is indented"},
    {.options = "",
     "set -e\n#SBATCH -t 60\n./a",
     "after the first command (line 2)",
     "time_required = true;"},
    {.options = "--mem=2G", "set -e\n#SBATCH --mem=2G\n./a"},
    {.options = "", "#SBATCH -J a\nset -e\n#SBATCH -J b\n#sbatch -d afterok:1\n./a\n#SBATCH --mem=2G"},
    {.options = "", "#xSBATCH --mem=2G\n#sbatch -p x job.sh\n./a"},
    {.options = "-p whole -N2 --ntasks-per-node=32",
     "parallel -j 32 gzip ::: *",
     NULL,
     "exempt = ({ users = [\"ada\"]; rules = [\"nodes-unused\"]; });"},
    {.options = "-p whole -N2 --ntasks-per-node=32 --hygiene-allow=nodes-unused",
     "parallel -j 32 gzip ::: *",
     "error[node-underuse]",
     "rules = { node-underuse = \"error\"; };"},
};

static void test_row(const void *pointer)
{
    const struct row *const row = pointer;
    struct job job = test_job(row->options, row->script, row->source);
    job.release = row->release != 0 ? row->release : job.release;
    const char *const text = judge_to_text(test_site(row->site), &job);
    if (row->expected == NULL)
        assert_string_equal(text, "");
    else
        assert_contains(text, row->expected);
    assert_string_equal(strchrnul(text, '\n'), "");
}

static void different_mistakes_come_at_once(void)
{
    const struct job job = test_job("-p threaded -N1 -n8 --mem-per-cpu=4G -t 8:00", "srun ./a", NULL);
    const char *const text = judge_to_text(test_site(NULL), &job);
    assert_contains(text, "[memory-exceeds-node]");
    assert_contains(text, "[node-underuse]");
    assert_contains(text, "[time-looks-like-hours]");
}

static void judge_everything(void *text)
{
    const struct job job =
        test_job("-p whole -n8 --mem=4G", "for i in 1 2; do x=$(echo $i); done; python a.py",
                 "import multiprocessing\nmultiprocessing.Pool(2)");
    *(const char **)text = judge_to_text(test_site(NULL), &job);
}

static void each_failed_allocation_unwinds_without_a_leak(void)
{
    const char *text = "";
    long nth = 1;
    for (bool finished = false; !finished; nth++) {
        arena_free(&arena);
        (void)fail_allocation(nth);
        finished = arena_guard(&arena, judge_everything, &text);
        assert_int_equal(fail_allocation(0), !finished);
    }
    assert_true(nth > 5);
    assert_contains(text, "keeps 2 of 32");
}

int main(void)
{
    static const struct named_test others[] = {NAMED(different_mistakes_come_at_once),
                                               NAMED(each_failed_allocation_unwinds_without_a_leak)};
    return RUN_TABLE(rows, test_row) | RUN_TABLE(others, run_named);
}

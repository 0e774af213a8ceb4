"""For each rule: typing what `help:` says clears the finding, raises no other, and Slurm takes the job."""

import re

import pytest
from conftest import SITE, findings

MANY_SMALL = SITE.replace("count = 2;", "count = 900;")
FEW_WIDE = MANY_SMALL.replace("cores = 40; threads_per_core = 2;", "cores = 40;")
HISTORY = "slurm-hygiene history 1\n" + "".join(
    f"job={job} ended={job} failed=0 seconds=600 cores=8 busy_millicores=1000 megabytes=2000\n" for job in (8, 7)
) + "end\n"

# rule, site, options, script, and the text in the script that the advice replaces (none: it is options)
ROWS = [
    ("node-underuse", SITE, "-N2 --ntasks-per-node=8", "srun ./x", ""),
    ("node-underuse", SITE, "-n1", "./x", ""),
    ("node-underuse", SITE, "-N1", "parallel -j 4 ./x ::: *", "parallel -j 4"),
    ("node-underuse", SITE, "-N1 -n40", "mpirun -np 8 ./x", "mpirun -np 8"),
    ("node-underuse", SITE, "-c40", "OMP_NUM_THREADS=4 ./x", "OMP_NUM_THREADS=4"),
    ("nodes-unused", SITE, "-N2 --ntasks-per-node=40", "parallel -j 40 gzip ::: *", ""),
    ("nodes-unused", SITE, "-p shared -N2 -n2 -c8", "bowtie2 -p 8", ""),
    ("memory-exceeds-node", SITE, "-n40 --mem=202G", "mpirun ./x", ""),
    ("memory-exceeds-node", SITE, "-n40 --mem-per-cpu=4G", "mpirun ./x", ""),
    ("memory-exceeds-node", SITE, "-p mixed --mem=900G", "./x", ""),
    ("memory-exceeds-node", SITE, "-p gpu --gres=gpu:2 --mem-per-gpu=80G", "./x", ""),
    ("memory-over-limit", SITE + 'memory_limit_per_core = "8G";', "-p shared -c2 --mem=30G", "./x", ""),
    ("memory-narrows-nodes", MANY_SMALL, "-p mixed -c40 --mem=192G", "./x", ""),
    ("memory-strands-cores", SITE, "-p shared --mem=150G", "./x", ""),
    ("memory-strands-cores", SITE, "-p capped --mem-per-cpu=10G", "./x", ""),
    ("memory-on-whole-node", SITE, "-n40 --mem=16G", "mpirun ./x", ""),
    ("memory-without-unit", SITE, "-p shared --mem=32", "./x", ""),
    ("cpus-per-task-unset", SITE, "-p shared -N1 -n8", "export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK; ./x", ""),
    ("cpus-per-task-mismatch", SITE, "-p shared -c16", "SLURM_CPUS_PER_TASK=12; ./x", ""),
    ("threads-exceed-cpus", SITE, "-p shared -c4", "OMP_NUM_THREADS=16 ./x", "OMP_NUM_THREADS=16"),
    ("cpus-unused", SITE, "-p shared -c16", "bowtie2 --threads 2", "--threads 2"),
    ("tasks-not-launched", SITE, "-p shared -n16", "kraken2 --threads 16", ""),
    ("step-exceeds-job", SITE, "-p shared -n16", "srun -n 32 ./x", ""),
    ("cpus-exceed-node", SITE, "-p shared -c100", "./x", ""),
    ("cpus-exceed-node", SITE, "-N1 -n100", "srun ./x", ""),
    ("cpus-narrow-nodes", FEW_WIDE, "-p mixed -c60", "./x", ""),
    ("time-missing", SITE + "time_required = true;", "-p shared", "./x", ""),
    ("time-too-short", SITE + 'min_time = "15:00";', "-p shared -t 5", "./x", ""),
    ("time-too-long", SITE, "-t 2-0", "./x", ""),
    ("time-looks-like-hours", SITE, "-t 8:00", "./x", ""),
    ("gpu-missing", SITE, "-p gpu", "./x", ""),
    ("gpu-unavailable", SITE, "-p gpu --gres=gpu:a100:1", "./x", ""),
    ("gpu-unavailable", SITE, "-p gpu --gpus-per-node=4", "./x", ""),
    ("gpu-unavailable", SITE, "-p shared --gres=gpu:1", "./x", ""),
    ("cores-per-gpu", SITE + "cores_per_gpu = 12;", "-p gpu --gres=gpu:1 -c20", "./x", ""),
    ("array-too-large", SITE + "max_array_tasks = 100;", "--array=1-500", "./x", ""),
    ("output-path", SITE, "-o '$SCRATCH/x.log'", "./x", ""),
    ("directive-ignored", SITE, "-p shared", "#SBTACH --mem=2G\n./x", "#SBTACH --mem=2G"),
    ("stale-variable", SITE, "-p shared", "srun ./x", ""),
    ("memory-over-history", SITE, "-p shared -c16 --mem=60G", "true", ""),
    ("cpus-over-history", SITE, "-p shared -c16", "true", ""),
    ("time-over-history", SITE, "-p shared -c16 -t 10:00:00 --hygiene-allow=cpus-over-history", "true", ""),
]


def plant_history(slurm, site):
    slurm.site(f'usage = {{ history = "{slurm.work}/history"; }};', site)
    slurm.job("sbatch -p shared job.sh")
    (record,) = slurm.work.glob("history/*/*.txt")
    record.write_text(HISTORY)


@pytest.mark.parametrize("rule, site, options, body, wrong", ROWS, ids=[f"{row[0]} {row[2]}" for row in ROWS])
def test_advice_works(slurm, rule, site, options, body, wrong):
    slurm.site(base=site)
    slurm.script(body)
    if rule.endswith("history"):
        plant_history(slurm, site)
        options += " --hygiene-allow=cpus-over-history" * (rule == "memory-over-history")
    env = {"SLURM_JOB_ID": "1", "SLURM_NTASKS": "8"} if rule == "stale-variable" else {}
    before = slurm.run(f"sbatch --test-only {options} job.sh", env=env).stderr
    assert [name.split("[")[1][:-1] for name in findings(before)] == [rule]
    advice = re.search(r'help: [^"]*"([^"]+)"', before)[1]
    slurm.script(body.replace(wrong, advice) if wrong else body)
    after = slurm.run(f"sbatch --test-only {options} {'' if wrong else advice} job.sh", env=env)
    assert (after.returncode, findings(after.stderr)) == (0, []), before + after.stderr


def test_every_rule_is_covered(slurm):
    assert {line.split()[0] for line in slurm.run("slurm-hygiene explain").stdout.splitlines()} == {row[0] for row in ROWS}

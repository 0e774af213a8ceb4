"""The model of what Slurm grants, against a real controller, on seeded random requests."""

import os
import random
import re

from conftest import findings

NO_FIT = re.compile(r"\[(memory-exceeds-node|cpus-exceed-node|gpu-unavailable)\]")
REQUESTS = int(os.environ.get("HYGIENE_RANDOM_REQUESTS", 500))


def random_request(rng):
    def maybe(chance, *options):
        return [rng.choice(options)] if rng.random() < chance else []

    def sizes(option, *values):
        return [f"--{option}={value}" for value in values]

    partition = rng.choice(["compute", "shared", "capped", "mixed", "gpu"])
    gpus = maybe(
        0.6 if partition in ("mixed", "gpu") else 0.03,
        *sizes("gres", "gpu", "gpu:2", "gpu:3", "gpu:tesla:1", "gpu:a100:1"),
        *sizes("gpus", 1, 2, "tesla:2"),
        *sizes("gpus-per-node", 1, 4),
        "--gpus-per-task=1 -n2",
        "--gpus-per-task=2 -N1 -n2",
        "--gpus-per-socket=2 --sockets-per-node=1",
        "--gpus=2 --ntasks-per-gpu=4",
    )
    cpus = maybe(0.3 * len(gpus), *sizes("cpus-per-gpu", 4, 12, 20)) or maybe(0.5, *sizes("cpus-per-task", 1, 2, 3, 8, 25, 40, 41, 64, 80, 81))
    memory = [*sizes("mem", 0, "1G", "50G", "125G", "126G", "188G", "189G", "500G", "501G"), *sizes("mem-per-cpu", 100, 2400, 2407, "4G", "5G", "30G")]
    return [
        f"--partition={partition}",
        *maybe(0.5, "-N1", "-N1", "-N2", "-N1-2"),
        *maybe(0.4, *sizes("ntasks", 1, 2, 7, 40, 41, 80, 100)),
        *maybe(0.25, *sizes("ntasks-per-node", 1, 8, 40, 80, 81)),
        *cpus,
        *maybe(0.7, *memory, *sizes("mem-per-gpu", "60G", "70G", "200G") * len(gpus)),
        *maybe(0.2, "--exclusive"),
        *maybe(0.2, "--hint=nomultithread", "--threads-per-core=1", "--hint=multithread", "--ntasks-per-core=1", "--threads-per-core=2"),
        *maybe(0.2 * (partition == "mixed"), "-Cskylake", "-Crome", "-Cskylake|rome"),
        *" ".join(gpus).split(),
    ]


def with_advice(options, advice):
    for verb, quoted in re.findall(r'(\w+) "(-[^"]+)"', advice):
        words = quoted.split()
        options = [option for option in options if option not in words] if verb in ("remove", "of") else [*options, *words]
    return options


def test_slurm_refuses_whatever_the_plugin_says_cannot_fit(slurm):
    rng = random.Random(1)
    slurm.script("true")
    claims, false_claims, misses, bad_advice = 0, [], [], []
    for _ in range(REQUESTS):
        options = random_request(rng)
        result = slurm.run(["sbatch", "--test-only", *options, "job.sh"])
        claim = NO_FIT.search(result.stderr)
        if claim:
            claims += 1
            advice = re.search("help: (.*)", result.stderr[claim.end() :])[1]
            changed = with_advice(options, advice)
            if changed != options and claim[0] in "".join(findings(slurm.run(["sbatch", "--test-only", *changed, "job.sh"]).stderr)):
                bad_advice.append((options, advice))
        # --test-only overlooks that a whole node multiplies --mem-per-cpu, so see whether the idle cluster starts it.
        if claim and result.returncode == 0 and slurm.run(["salloc", "--immediate=2", *options, "true"]).returncode == 0:
            false_claims.append(options)
        if not claim and "Memory specification can not be satisfied" in result.stderr:
            misses.append(options)
    print(f"{REQUESTS} requests, {claims} said not to fit")
    assert (false_claims, misses, bad_advice) == ([], [], [])
    assert claims > REQUESTS / 10


def random_small_request(rng):
    def maybe(chance, option, *values):
        return [f"--{option}={rng.choice(values)}"] if rng.random() < chance else []

    partition = rng.choice(["shared", "shared", "capped", "compute", "gpu"])
    layout = ["--ntasks-per-core=1", "--ntasks-per-core=2", "--threads-per-core=1", "--hint=nomultithread"]
    layout += ["--threads-per-core=2"] * (partition != "gpu")
    return [
        f"--partition={partition}",
        "--nodes=1",
        *(maybe(0.4, "ntasks", 1, 3, 4) or maybe(0.4, "ntasks-per-node", 2, 5)),
        *maybe(0.5, "cpus-per-task", 1, 2, 3),
        *(maybe(0.25, "mem", "1G", "20G") or maybe(0.25, "mem-per-cpu", 100, 2000, 4000)),
        *([rng.choice(layout)] if rng.random() < 0.7 else []),
    ]


def test_counts_are_those_that_slurm_grants(slurm):
    rng = random.Random(2)
    slurm.script("./x --threads $((1000 + ${SLURM_NTASKS:-0}))", "probe.sh")
    slurm.script('echo ${SLURM_NTASKS:-0} $(scontrol show job $SLURM_JOB_ID | grep -Po "TRES=cpu=\\K\\d+" | tail -n 1)', "granted")
    compared, exact, wrong = 0, 0, []
    for _ in range(REQUESTS // 10):
        options = random_small_request(rng)
        real = slurm.run(["salloc", "--hygiene=off", "--immediate=20", *options, "./granted"]).stdout.split()
        said = slurm.run(["slurm-hygiene", "check", f"--config={slurm.cluster.site}", "probe.sh", "--", *options]).stdout
        model = re.search(r"runs 1(\d+) threads or workers on (\d+) CPU", said)
        if real and model:
            (real_tasks, real_cpus), (tasks, cpus) = map(int, real), map(int, model.groups())
            compared += 1
            exact += cpus == real_cpus
            # The model may err towards more CPUs. It leaves SLURM_NTASKS unset where that is just one a node.
            if cpus < real_cpus or max(tasks, 1) != max(real_tasks, 1):
                wrong.append((options, real, model.groups()))
    print(f"{compared} grants compared, {exact} exact", *wrong, sep="\n")
    assert not wrong
    assert compared > REQUESTS / 40 and exact > compared * 0.7


VALUES = """--time=1- --time=1-2: --time=1h --mem=+4G --mem=4GiB --mem=-1 --array=1-10% --array=1,,3 --array= --array=3-1
    --ntasks=0 --ntasks=+2 --cpus-per-task=0 --ntasks-per-node=0 --mincpus=0 --core-spec=0 --nodes=2-1 --nodes=+1 --exclusive=bogus
    --exclusive=USER --hint=bogus --hint=NoMultithread --open-mode=x --open-mode=append --output=none --part=shared --nt=1"""


def test_check_refuses_the_values_that_sbatch_refuses(slurm):
    slurm.script("true")
    differ = []
    for option in VALUES.split():
        by_sbatch = slurm.run(["sbatch", "--test-only", option, "job.sh"]).returncode != 0
        by_check = "sbatch would refuse" in slurm.run(["slurm-hygiene", "check", "job.sh", "--", option]).stderr
        differ += [option] * (by_sbatch != by_check)
    assert differ == []

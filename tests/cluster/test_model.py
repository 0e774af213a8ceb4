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
        *maybe(0.2, "--hint=nomultithread", "--threads-per-core=1", "--hint=multithread"),
        *maybe(0.2 * (partition == "mixed"), "-Cskylake", "-Crome", "-Cskylake|rome"),
        *" ".join(gpus).split(),
    ]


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
            advice = re.search(r'help: (\w+) "([^"]+)"', result.stderr[claim.end() :])
            changed = [o for o in options if o != advice[2]] if advice[1] == "remove" else [*options, *advice[2].split()]
            if claim[0] in "".join(findings(slurm.run(["sbatch", "--test-only", *changed, "job.sh"]).stderr)):
                bad_advice.append((options, advice[2]))
        # --test-only overlooks that a whole node multiplies --mem-per-cpu, so see whether the idle cluster starts it.
        if claim and result.returncode == 0 and slurm.run(["salloc", "--immediate=2", *options, "true"]).returncode == 0:
            false_claims.append(options)
        if not claim and "Memory specification can not be satisfied" in result.stderr:
            misses.append(options)
    print(f"{REQUESTS} requests, {claims} said not to fit")
    assert (false_claims, misses, bad_advice) == ([], [], [])
    assert claims > REQUESTS / 10

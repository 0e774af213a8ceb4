"""Seeded job scripts as people write them: options that were picked one by one, with no look at the whole."""

import random
from typing import Any

BODIES = [
    "./simulate input.dat",
    "srun ./simulate input.dat",
    "mpirun ./simulate input.dat",
    "mpirun -np {n} ./simulate input.dat",
    "srun -n {n} ./simulate input.dat",
    "srun -n {m} -c {k} ./simulate input.dat",
    "export OMP_NUM_THREADS={n}\n./simulate input.dat",
    "export OMP_NUM_THREADS={k}\nsrun ./simulate input.dat",
    "export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK\n./simulate input.dat",
    "export OMP_NUM_THREADS=${{SLURM_CPUS_PER_TASK:-1}}\nsrun ./simulate input.dat",
    "bowtie2 -p {n} -x index -U reads.fq -S out.sam",
    "bwa mem ref.fa reads.fq > out.sam",
    "bwa mem -t {n} ref.fa reads.fq | samtools sort -@ {k} -o out.bam",
    "THREADS={n}\nfastp -w $THREADS -i a.fq -o b.fq\nbowtie2 -p $THREADS -x index -U b.fq\npigz -p $THREADS b.fq",
    "kraken2 --threads {n} --db refdb pond.fq\nblastn -num_threads {m} -query q.fa -db nt",
    "parallel -j {n} ./simulate ::: input/*",
    "gmx_mpi mdrun -deffnm md",
    "java -Xmx{m}g -jar tool.jar input.dat",
    "python pool.py",
]
POOL = "import multiprocessing\n\nwith multiprocessing.Pool(12) as pool:\n    print(pool.map(abs, range(1000)))\n"
COUNTS = [1, 2, 4, 8, 12, 16, 20, 24, 32, 40, 48, 64]
SHORT = {"nodes": "-N", "ntasks": "-n", "cpus-per-task": "-c", "time": "-t", "partition": "-p"}


def pick_options(rng: random.Random, site: dict[str, Any]) -> dict[str, str]:
    partition = rng.choice(site["partitions"])
    kinds = [kind for kind in site["nodes"] if kind["name"] in partition["nodes"]]
    nodes = min(rng.choice([1, 1, 2, 4]), sum(kind["count"] for kind in kinds))
    options = {} if partition.get("default") else {"partition": partition["name"]}
    if rng.random() < 0.6:
        options["nodes"] = str(nodes)
    if rng.random() < 0.6:
        name = rng.choice(["ntasks", "ntasks-per-node"])
        options[name] = str(max(rng.choice(COUNTS), nodes if name == "ntasks" else 1))
    if rng.random() < 0.6:
        options["cpus-per-task"] = str(rng.choice([*COUNTS, 96]))
    if rng.random() < 0.45:
        options["mem"] = rng.choice(["0", "32", "4G", "16G", "64G", "128G", "200G", "256G", "800G"])
    elif rng.random() < 0.5:
        options["mem-per-cpu"] = rng.choice(["500M", "2G", "4G", "8G", "32G"])
    if rng.random() < 0.85:
        options["time"] = rng.choice(["10", "8:00", "1:00:00", "3:00:00", "12:00:00", "2-00:00:00", "7-00:00:00"])
    if rng.random() < (0.8 if all(kind.get("gpus") for kind in kinds) else 0.08):
        options["gres"] = rng.choice(["gpu:1", "gpu:1", "gpu:2", "gpu:4", "gpu:16"])
    if rng.random() < 0.1:
        options["exclusive"] = ""
    if rng.random() < 0.1:
        options["output"] = rng.choice(["run-%j.log", "$SCRATCH/run-%j.log", "run-$SLURM_JOB_ID.log"])
    return options


def spell(rng: random.Random, name: str, value: str) -> str:
    if not value:
        return f"#SBATCH --{name}"
    forms = [f"--{name}={value}", f"--{name}={value}", f"--{name} {value}"]
    forms += [f"{SHORT[name]} {value}", f"{SHORT[name]}{value}"] if name in SHORT else []
    return f"#SBATCH {rng.choice(forms)}" + rng.choice(["", "", "", "   # as in the last run"])


def messy_script(rng: random.Random, site: dict[str, Any]) -> str:
    lines = [spell(rng, name, value) for name, value in pick_options(rng, site).items()]
    rng.shuffle(lines)
    lines.insert(rng.randint(0, len(lines)) if rng.random() < 0.08 else len(lines), "set -e")
    body = rng.choice(BODIES).format(n=rng.choice(COUNTS), m=rng.choice(COUNTS), k=rng.choice([2, 4, 8]))
    return "\n".join(["#!/bin/bash", "#SBATCH --job-name=messy", *lines, body, ""])

"""Runs `check` over a folder of real job scripts and draws random findings to be read.

usage: sweep.py SCRIPTS OUTPUT SEED

Each script is judged twice, whatever partition it names: on shared 128-core nodes with 4G a core, and on
whole 40-core nodes. The scripts are only read. OUTPUT gets one file of samples for each script rule.
"""

import json
import random
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

COMMAND = Path(__file__).resolve().parents[2] / "build/slurm-hygiene"
SAMPLE_SIZE = 30
SITE = """
nodes = ({ name = "big"; count = 500; cores = 128; memory = "512G"; },
         { name = "small"; count = 2024; cores = 40; threads_per_core = 2; memory = "188G"; });
partitions = ({ name = "shared"; nodes = ["big"]; }, { name = "whole"; whole_node = true; nodes = ["small"]; });
"""
RULES = {
    "shared": "nodes-unused cpus-per-task-unset cpus-per-task-mismatch threads-exceed-cpus cpus-unused "
    "tasks-not-launched step-exceeds-job directive-ignored output-path time-looks-like-hours "
    "memory-without-unit".split(),
    "whole": ["node-underuse"],
}


def findings_of(scripts: Path, site: Path, partition: str) -> list[dict[str, Any]]:
    names = sorted(path.name for path in scripts.iterdir())
    command = [str(COMMAND), "check", f"--config={site}", "--format=json", "--slurm-release=24.11"]
    result = subprocess.run([*command, *names, "--", "-p", partition], cwd=scripts, capture_output=True, check=False)
    if result.returncode not in (0, 1, 2):
        sys.exit(f"check ended with status {result.returncode}")
    return [json.loads(line) for line in result.stdout.splitlines()]


def main(scripts: Path, output: Path, seed: int) -> None:
    output.mkdir(parents=True, exist_ok=True)
    (output / "site.conf").write_text(SITE)
    for partition, rules in RULES.items():
        by_rule: dict[str, list[dict[str, Any]]] = defaultdict(list)
        for finding in findings_of(scripts, output / "site.conf", partition):
            by_rule[finding["rule"]].append(finding)
        for rule in rules:
            found = by_rule[rule]
            sample = random.Random(seed).sample(found, min(SAMPLE_SIZE, len(found)))
            print(f"{rule:24} {len(found):5} findings")
            with open(output / f"{rule}.txt", "w", encoding="utf-8") as file:
                for finding in sample:
                    script = (scripts / finding["file"]).read_text(errors="replace")
                    file.write(f"===== {json.dumps(finding)}\n{script}\n")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]).resolve(), int(sys.argv[3]))

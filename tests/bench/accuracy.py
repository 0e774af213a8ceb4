"""Scores `check` against labelled jobs of public repositories.

usage: accuracy.py LABELS REPOSITORIES [--details]

LABELS is a table as in tests/bench/labels/. REPOSITORIES holds each repository's files in a folder named
OWNER+NAME. The jobs are only read. A faulty job counts as named if a finding has one of its labels.
"""

import csv
import json
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
GENERIC_SITE = """
nodes = ({ name = "cpu"; count = 500; cores = 128; memory = "1000G"; },
         { name = "gpu"; count = 50; cores = 128; memory = "1000G"; gpus = 8; });
partitions = ({ name = "any"; default = true; nodes = ["cpu", "gpu"]; });
"""
# These turn on the cluster that a job was written for, or on its day, and were not labelled.
UNLABELLED = re.compile(r"time-.*|gpu-unavailable|partition-unavailable|array-too-large")


def words(cell: str) -> list[str]:
    return [] if cell == "-" else shlex.split(cell)


def findings(row: dict[str, str], repositories: Path, generic: Path) -> list[dict[str, Any]]:
    top = repositories / row["repo"]
    is_generic = row["site"] == "generic"
    site = generic if is_generic else ROOT / f"config/sites/{row['site']}.conf"
    options = words(row["options"]) + ["--partition=any"] * is_generic
    command = [str(ROOT / "build/slurm-hygiene"), "check", "--format=json", "--slurm-release=24.11", f"--config={site}"]
    script = str(top / row["script"])
    driver = shlex.join(["sbatch", *options, script, *words(row["arguments"])])
    result = subprocess.run(
        [*command, "-", script], input=f"#!/bin/bash\n{driver}\n",
        cwd=top / row["folder"], capture_output=True, text=True, errors="replace", check=False,
    )
    # A checker that died, or could not read the job, must not pass for one that rightly kept silent.
    if result.returncode not in (0, 1, 2):
        sys.exit(f"{script}: check ended with status {result.returncode}\n{result.stderr}")
    if result.returncode == 2:
        print(f"{script} [{row['label']}]: not fully checked: {result.stderr.strip()}", file=sys.stderr)
    found = [json.loads(line) for line in result.stdout.splitlines()]
    return [one for one in found if one["level"] != "note" and not UNLABELLED.fullmatch(one["rule"])]


def outcome(label: str, found: list[dict[str, Any]]) -> str:
    if label == "unsure":
        return "unsure"
    if label == "sound":
        return "false alarm" if found else "silent"
    return "named" if {one["rule"] for one in found} & set(re.split(r"[|,\s]+", label)) else "missed"


def main(labels: Path, repositories: Path, details: bool) -> None:
    counts: Counter[str] = Counter()
    with open(labels, encoding="utf-8") as table, tempfile.NamedTemporaryFile("w") as generic:
        generic.write(GENERIC_SITE)
        generic.flush()
        for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE):
            found = findings(row, repositories, Path(generic.name))
            result = outcome(row["label"], found)
            counts[result] += 1
            if details and (found or result == "missed"):
                print(f"{result.upper()} {row['repo']}/{row['script']} [{row['label']}] {row['why']}")
                print("".join(f"    {one['rule']} at line {one['line']}: {one['message']}\n" for one in found), end="")
    print(f"faults named: {counts['named']} of {counts['named'] + counts['missed']}")
    print(f"false alarms: {counts['false alarm']} on {counts['false alarm'] + counts['silent']} sound jobs")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]).resolve(), "--details" in sys.argv)

"""How often `check --fix=all` leaves a job that is silent and that real sbatch accepts. No job is run.

usage: advice.py [--seed=N] [--count=N] [--jobs=FOLDER] [--public=FOLDER] [--misses=FILE]

--jobs names a folder with a jobs.tsv (name, site, expect) and a folder for each name that holds job.sh;
tests/jobs unless it is given.
--public names a folder of other people's scripts, which are only tested for harm.
"""

import argparse
import csv
import json
import random
import re
import shutil
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from cluster import ROOT
from messy import POOL, messy_script
from profile_cluster import ProfileCluster, read_site

SMALL_SITE = """
nodes = ({ name = "cpu"; count = 2; cores = 40; threads_per_core = 2; memory = "188G"; },
         { name = "big"; count = 1; cores = 64; memory = "500G"; },
         { name = "gpu"; count = 1; cores = 24; memory = "125G"; gpus = ["tesla:2"]; });
partitions = ({ name = "whole"; default = true; whole_node = true; nodes = ["cpu"]; max_time = "24:00:00"; },
              { name = "shared"; nodes = ["cpu"]; }, { name = "mixed"; nodes = ["cpu", "big", "gpu"]; },
              { name = "gpu"; nodes = ["gpu"]; });
"""
SITES = {path.stem: path.read_text() for path in sorted(ROOT.glob("config/sites/*.conf"))} | {"small": SMALL_SITE}
MESSY_SITES = ["graham", "cedar", "niagara", "rockfish", "small"]
TARGETS = {"messy": 0.95, "faulty": 0.90}
MENDED = "mended"


@dataclass
class Bench:
    cluster: ProfileCluster
    tally: dict[str, Counter[str]]
    misses: TextIO

    def fresh_folder(self) -> Path:
        folder = self.cluster.work / "job"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        return folder

    def check(self, folder: Path, names: list[str], options: list[str], *own: str) -> list[str]:
        release = "--slurm-release=%d.%02d" % self.cluster.release
        command = ["slurm-hygiene", "check", "--format=json", release, *own, *names, "--", *options]
        return [json.loads(line)["rule"] for line in self.cluster.run(command, cwd=folder).stdout.splitlines()]

    def refusers(self, folder: Path, name: str, options: list[str]) -> set[str]:
        commands = {"bash": ["bash", "-n", name], "sbatch": ["sbatch", "--test-only", *options, name]}
        return {who for who, command in commands.items() if self.cluster.run(command, cwd=folder).returncode != 0}

    def outcome(self, folder: Path, names: list[str], options: list[str]) -> str:
        script = folder / names[0]
        before = script.read_text(errors="replace")
        refused_before = self.refusers(folder, names[0], options)
        left = self.check(folder, names, options, "--fix=all")
        after = script.read_text(errors="replace")
        refused = self.refusers(folder, names[0], options)
        self.check(folder, names, options, "--fix=all")
        if refused - refused_before:
            return f"HARM: {' and '.join(refused - refused_before)} now refuses it"
        if after.count("#HYGIENE") > before.count("#HYGIENE") or lost_commands(before, after):
            return "HARM: a waiver was added or a command lost"
        if script.read_text(errors="replace") != after:
            return "HARM: a second run changed it again"
        if left:
            return f"still draws {' '.join(sorted(set(left)))}"
        return "silent, but sbatch refuses it as it did before" if refused else MENDED

    def measure(self, suite: str, folder: Path, names: list[str], options: list[str]) -> bool:
        """False if the job draws no finding, and so does not count."""
        before = (folder / names[0]).read_text(errors="replace")
        if not self.check(folder, names, options):
            return False
        outcome = self.outcome(folder, names, options)
        self.tally.setdefault(suite, Counter())[outcome] += 1
        if outcome != MENDED:
            said = self.cluster.run(["sbatch", "--test-only", *options, names[0]], cwd=folder).stderr
            after = (folder / names[0]).read_text(errors="replace")
            site = read_site(self.cluster.text).get("cluster", "small")
            self.misses.write(f"===== {suite} {site} {names[0]} {options}: {outcome}\n{before}")
            self.misses.write(f"----- became\n{after}" * (after != before) + f"-----\n{said}")
        return True


def lost_commands(before: str, after: str) -> bool:
    """Each line that starts with a word must keep that word, wherever on a line it then stands."""
    leading = Counter(re.findall(r"(?m)^[ \t]*([\w./-]+)(?=\s|$)", before))
    del leading["export"], leading["SBATCH"]
    return any(after.count(word) < count for word, count in leading.items())


def run_messy(bench: Bench, site: str, seed: int, count: int) -> None:
    rng = random.Random(f"{seed} {site}")
    folder = bench.fresh_folder()
    while count > 0:
        (folder / "job.sh").write_text(messy_script(rng, read_site(SITES[site])))
        (folder / "pool.py").write_text(POOL)
        count -= bench.measure("messy", folder, ["job.sh", "pool.py"], [])


def faulty_rows(table: Path, site: str) -> list[dict[str, str]]:
    with open(table, encoding="utf-8") as file:
        return [row for row in csv.DictReader(file, delimiter="\t") if row["site"] == site and row["expect"] != "clean"]


def run_cases(bench: Bench, site: str) -> None:
    cases = ROOT / "tests/cases"
    for row in faulty_rows(cases / "cases.tsv", site):
        folder = bench.fresh_folder()
        paths = [cases / row["script"], *cases.glob("*.py"), *cases.glob("*.R")]
        names = [Path(shutil.copy(path, folder)).name for path in paths]
        bench.measure("faulty", folder, names, [] if row["options"] == "-" else row["options"].split())


def run_jobs(bench: Bench, site: str, jobs: Path) -> None:
    for row in faulty_rows(jobs / "jobs.tsv", site):
        folder = bench.fresh_folder()
        shutil.copytree(jobs / row["name"], folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("fixed*"), copy_function=shutil.copyfile)
        folder.chmod(0o755)
        others = [path.name for path in folder.iterdir() if path.is_file() and path.name != "job.sh"]
        bench.measure("faulty", folder, ["job.sh", *others], [])


def run_public(bench: Bench, public: Path) -> None:
    """Each script is judged alone, in the default partition and without the names that only its own cluster knows."""
    foreign = re.compile(rb"(?m)^#SBATCH\s+(-[pAqCwxM]|--(partition|account|qos|constraint|nodelist|exclude|reserv|cluster)).*\n")
    folder = bench.fresh_folder()
    for path in sorted(public.rglob("*")):
        text = path.read_bytes() if path.is_file() and path.stat().st_size < 1 << 20 else b""
        if text.startswith(b"#!") and b"\n#SBATCH" in text:
            (folder / "job.sh").write_bytes(foreign.sub(b"", text))
            bench.measure("public", folder, ["job.sh"], [])


def report(tally: dict[str, Counter[str]]) -> bool:
    is_met = True
    for suite, outcomes in tally.items():
        total = sum(outcomes.values())
        print(f"{suite}: {outcomes[MENDED]} of {total} mended ({outcomes[MENDED] / total:.1%})")
        for outcome, count in outcomes.most_common():
            print(f"  {count:5} {outcome}" * (outcome != MENDED), end="\n" * (outcome != MENDED))
        is_met &= outcomes[MENDED] >= TARGETS.get(suite, 0) * total and not any(key.startswith("HARM") for key in outcomes)
    return is_met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--jobs", type=Path, default=ROOT / "tests/jobs")
    parser.add_argument("--public", type=Path)
    parser.add_argument("--misses", type=argparse.FileType("w"), default="/dev/null")
    arguments = parser.parse_args()
    tally: dict[str, Counter[str]] = {}
    for site, text in SITES.items():
        with ProfileCluster(text) as cluster:
            bench = Bench(cluster, tally, arguments.misses)
            if site in MESSY_SITES:
                run_messy(bench, site, arguments.seed, arguments.count // len(MESSY_SITES))
            run_cases(bench, site)
            run_jobs(bench, site, arguments.jobs)
            if arguments.public and site in ("graham", "niagara"):
                run_public(bench, arguments.public)
    return 0 if report(tally) else 1


if __name__ == "__main__":
    sys.exit(main())

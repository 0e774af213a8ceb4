"""The acceptance cases, through `check` and through real sbatch, which must agree to the letter."""

import csv
import re
import shutil

import pytest
from cluster import ROOT
from conftest import findings

CASES = ROOT / "tests/cases"
with open(CASES / "cases.tsv", encoding="utf-8") as table:
    ROWS = list(csv.DictReader(table, delimiter="\t"))


def finding_lines(text):
    return re.findall(r"(?:note|warning|error)\[.*|^  .*", text, re.MULTILINE)


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["script"])
def test_case(slurm, row):
    for path in [CASES / row["script"], *CASES.glob("*.py"), *CASES.glob("*.R")]:
        shutil.copy(path, slurm.work)
    slurm.site(base=(ROOT / f"config/sites/{row['site']}.conf").read_text())
    options = [] if row["options"] == "-" else row["options"].split()
    release = "--slurm-release=%d.%02d" % slurm.release
    checked = slurm.run(["slurm-hygiene", "check", release, row["script"], "--", *options])
    submitted = slurm.run(["sbatch", "--test-only", *options, row["script"]])
    assert finding_lines(checked.stdout) == finding_lines(submitted.stderr)
    found = findings(checked.stdout)
    if row["expect"] == "clean":
        assert ([name for name in found if not name.startswith("note")], checked.returncode) == ([], 0)
    else:
        assert re.search(rf"\[({row['expect']})\]", " ".join(found))

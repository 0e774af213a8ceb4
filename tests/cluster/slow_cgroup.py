"""Real cgroups and CPU binding. Run by "make test-cgroup" inside its virtual machine, and nowhere else."""

import os
import re

import pytest
from cluster import Cluster
from conftest import findings, fresh

VERSION = os.environ["HYGIENE_CGROUP"]
HOLD = "import time\nheld = b'x' * (200 << 20)\ntime.sleep(6)\n"
AFFINITY = "grep Cpus_allowed_list /proc/self/status"


@pytest.fixture(scope="module")
def machine():
    cluster = Cluster(
        {"n1": "Sockets=1 CoresPerSocket=4 ThreadsPerCore=1 RealMemory=12000"},
        ["PartitionName=shared Nodes=n1 Default=YES"],
        ["ProctrackType=proctrack/cgroup", "TaskPlugin=task/cgroup,task/affinity", "JobAcctGatherType=jobacct_gather/cgroup", "MessageTimeout=60"],
    )
    own = "IgnoreSystemd=yes\n" if VERSION == "v2" else "CgroupAutomount=yes\n"
    (cluster.folder / "cgroup.conf").write_text(f"CgroupPlugin=cgroup/{VERSION}\n{own}ConstrainCores=yes\nConstrainRAMSpace=yes\n")
    with cluster:
        yield cluster


@pytest.fixture
def slurm(machine):
    for driver in fresh(machine):
        site = machine.run("slurm-hygiene init").stdout
        driver.site(f'usage = {{ report = true; history = "{driver.work}/history"; }};', site)
        (driver.work / "hold.py").write_text(HOLD)
        yield driver


def test_report_and_warning_on_resubmission(slurm):
    slurm.script("#SBATCH -n2 --mem=10G\npython3 hold.py &\nsrun -n1 python3 hold.py\nwait")
    jobs = [slurm.job("setpriv --reuid=65534 --regid=65534 --clear-groups sbatch job.sh") for _ in range(2)]
    print(jobs[1].output)
    assert 400 <= int(re.search(r"(\d+)M of 10G at the peak", jobs[1].output)[1]) < 500
    assert "of CPU time on 2 cores" in jobs[1].output and re.search("#SBATCH --mem=[67]00M", jobs[1].output)
    again = slurm.run("setpriv --reuid=65534 --regid=65534 --clear-groups sbatch -H job.sh").stderr
    print(again)
    assert "note[memory-over-history]" in findings(again) and f"jobs {jobs[0].id} and {jobs[1].id}" in again


def test_out_of_memory_is_told_to_ask_for_more(slurm):
    job = slurm.job("sbatch --mem=100M --wrap='python3 hold.py'")
    assert "ran out of memory" in job.output and re.findall("#SBATCH (.*)", job.output) == ["--mem=200M"]


@pytest.mark.parametrize("options, confined", [("", False), ("--exact", True), ("--cpu-bind=cores", True)])
def test_step_warning_comes_exactly_when_cpus_are_lost(slurm, options, confined):
    slurm.script(f"srun {options} {AFFINITY}", "steps")
    job = slurm.job("sbatch -n2 -c2 --wrap=./steps")
    masks = re.findall(r"Cpus_allowed_list:\s(\S+)", job.output)
    assert len(masks) == 2 and all(mask.isdigit() for mask in masks) == confined
    assert findings(job.output) == ["warning[cpus-per-task-mismatch]"] * confined

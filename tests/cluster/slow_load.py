"""Many jobs at once. Run by "make test-load"."""

import re
from pathlib import Path

from cluster import wait_until
from conftest import findings
from faulty import PATIENT
from measuring import BURN


def requests(slurm):
    counts = dict(re.findall(r"^\s+(REQUEST_\w+)\s+\(\s*\d+\) count:(\d+)", slurm.run("sdiag").stdout, re.MULTILINE))
    return {name: int(count) for name, count in counts.items() if name != "REQUEST_STATS_INFO"}


def open_descriptors(slurm):
    return [len(list(Path(f"/proc/{daemon.pid}/fd").iterdir())) for daemon in slurm.cluster.daemons[2:]]


def leftovers(slurm):
    mark = f"SLURM_CONF={slurm.cluster.environment['SLURM_CONF']}".encode()
    found = set()
    for path in Path("/proc").glob("[0-9]*/environ"):
        try:
            if mark in path.read_bytes():
                found.add(int(path.parent.name))
        except OSError:
            pass
    parents = {daemon.pid for daemon in slurm.cluster.daemons}
    return [pid for pid in found - parents if "slurmscriptd" not in Path(f"/proc/{pid}/cmdline").read_text()]


def test_two_thousand_submissions(slurm, faults):
    slurm.site(f'usage = {{ history = "{slurm.work}/history"; }};')
    (slurm.work / "pool.py").write_text("import multiprocessing\nmultiprocessing.Pool(4)\n")
    slurm.script("#SBATCH -N1 -n40\npython pool.py")
    before = requests(slurm)
    result = slurm.run("seq 2000 | xargs -P 8 -I{} sbatch --parsable --hold job.sh", env={**faults, **PATIENT}, timeout=600)
    after = requests(slurm)
    assert len(set(result.stdout.split())) == 2000 == len(slurm.run("squeue -h").stdout.splitlines())
    assert result.stderr.count("warning[node-underuse]") == 2000
    assert {name: count - before.get(name, 0) for name, count in after.items() if count != before.get(name, 0)} == {"REQUEST_SUBMIT_BATCH_JOB": 2000}
    assert leftovers(slurm) == []


def test_array_of_two_hundred(slurm):
    slurm.site(f'usage = {{ report = true; history = "{slurm.work}/history"; }};')
    slurm.script("#SBATCH -p shared --array=1-200 -c16\nbowtie2 -p 2 2>/dev/null; echo ran")
    burn_as = slurm.cluster.folder / "bin/bowtie2"
    burn_as.write_text(BURN)
    burn_as.chmod(0o755)
    descriptors = open_descriptors(slurm)
    job = slurm.job("cat job.sh | sbatch --wait", timeout=600)
    assert (job.output.splitlines().count("ran"), job.output.count("completed after")) == (200, 200)
    assert findings(job.output) == ["warning[cpus-unused]"]
    assert 1 <= len(list(slurm.work.glob("history/*/*"))) <= 2
    wait_until(lambda: leftovers(slurm) == [] and open_descriptors(slurm) <= descriptors, "the nodes to tidy up")


def test_job_that_ran_out_of_time_is_told_to_ask_for_more(slurm):
    slurm.site("usage = { report = true; };")
    job = slurm.job("sbatch --wait -p shared -t 1 --wrap='trap \"exit 0\" TERM; sleep 300 & wait'; true", timeout=300)
    assert "ran out of time" in job.output and re.findall("#SBATCH (.*)", job.output) == ["--time=00:02:00"]

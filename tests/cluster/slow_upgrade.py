"""From the first release's package to this one's, under a cluster that keeps working.

"make test-upgrade" runs it in a throwaway Debian root, as it installs the packages for real."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from cluster import Cluster, wait_until
from conftest import findings
from measuring import switch_on

FIRST, LATEST = os.environ["FIRST_PACKAGE"], os.environ["LATEST_PACKAGE"]
UNDERUSE = ["warning[node-underuse]"]
WASTE = "#SBATCH -N1 -n8 -t 30\necho ran"
UNTIL_TOLD = "touch started; until [ -e go ]; do sleep 0.1; done"


def install(package):
    subprocess.run(["dpkg", "--install", package], check=True)


class PackagedCluster(Cluster):
    def install(self):
        install(FIRST)
        self.plugin = Path(re.search(r"(?m)^optional (\S+)", Path("/usr/share/slurm-hygiene/plugstack.conf").read_text())[1])


@pytest.fixture(scope="module")
def shared_cluster():
    with PackagedCluster() as cluster:
        yield cluster


@pytest.fixture(autouse=True)
def first_release(slurm):
    install(FIRST)
    yield
    assert [line for line in slurm.logged() if "event=failure" in line] == []


def first_site_file(slurm):
    return slurm.run("slurm-hygiene init").stdout


def submit(slurm, command):
    result = slurm.run(command)
    assert result.returncode == 0, result.stderr
    return re.search(r"\d+", result.stdout)[0]


def finish(slurm, job):
    slurm.run(["scontrol", "release", job])
    slurm.cluster.wait_for(job)
    assert slurm.cluster.job_field(job, "JobState") == "COMPLETED"
    return (slurm.work / f"slurm-{job}.out").read_text()


@pytest.mark.parametrize("client, node", [(FIRST, LATEST), (LATEST, FIRST)], ids=["node upgraded", "node not yet upgraded"])
def test_notes_of_queued_jobs_hold(slurm, client, node):
    install(client)
    slurm.script(WASTE)
    expected = {
        submit(slurm, "sbatch -H job.sh"): [],
        submit(slurm, "sbatch -H --parsable job.sh 2>&1"): UNDERUSE,
        submit(slurm, "sbatch -H --hygiene-allow=node-underuse job.sh"): [],
        submit(slurm, "sbatch -H --hygiene=off job.sh"): [],
        submit(slurm, "sbatch -H --export=NONE job.sh"): [],
    }
    install(node)
    outputs = {job: finish(slurm, job) for job in expected}
    assert {job: findings(output) for job, output in outputs.items()} == expected
    assert all(output.endswith("ran\n") for output in outputs.values())


def test_new_rules_end_no_queued_job(slurm):
    slurm.site('mode = "strict"; enforce_on_nodes = true;')
    slurm.script("#SBATCH -p shared -t 30\necho ran\n./simulate 2>/dev/null &")
    jobs = [submit(slurm, command) for command in ("sbatch -H job.sh", "cat job.sh | sbatch -H")]
    install(LATEST)
    assert all("ran" in finish(slurm, job).splitlines() for job in jobs)
    again = slurm.run("sbatch -H job.sh")
    assert (again.returncode, findings(again.stderr)) == (0, ["warning[background-not-awaited]"])


def test_running_job_takes_steps_and_is_reported(slurm):
    switch_on(slurm, base=first_site_file(slurm))
    slurm.script(f"#SBATCH -p shared -N2 -t 30\nsrun echo before\n{UNTIL_TOLD}\nsrun echo after")
    job = submit(slurm, "sbatch job.sh")
    wait_until((slurm.work / "started").exists, "the job")
    install(LATEST)
    (slurm.work / "go").touch()
    assert finish(slurm, job).startswith(f"before\nbefore\nafter\nafter\nhygiene: job {job} completed")


def test_session_takes_steps(slurm):
    switch_on(slurm, base=first_site_file(slurm))
    result = slurm.run(f"salloc -Q -n8 -t 30 bash -c 'dpkg --install {LATEST} >/dev/null && srun -n1 echo ran'")
    assert (result.returncode, result.stdout, findings(result.stderr)) == (0, "ran\n", UNDERUSE)


def test_history_joins_finished_running_queued_and_new_jobs(slurm):
    switch_on(slurm, base=first_site_file(slurm))
    slurm.script(f"#SBATCH -p shared -c16 -t 5:00:00\n./burn\n{UNTIL_TOLD}")
    (slurm.work / "go").touch()
    finished = slurm.job("sbatch job.sh in.txt").id
    slurm.run("rm go started")
    running, queued = submit(slurm, "sbatch job.sh in.txt"), submit(slurm, "sbatch -H job.sh in.txt")
    wait_until((slurm.work / "started").exists, "the job")
    assert [path.read_text()[:23] for path in slurm.work.glob("history/*/*/*")] == ["slurm-hygiene history 1"]
    install(LATEST)
    (slurm.work / "go").touch()
    for job in (running, queued):
        finish(slurm, job)
    new = slurm.job("sbatch job.sh in.txt").id
    assert f"in jobs {finished}, {running}, {queued} and {new}" in slurm.run("sbatch --test-only job.sh in.txt").stderr


def test_site_file_of_the_first_init_still_serves(slurm):
    slurm.site(base=first_site_file(slurm))
    install(LATEST)
    doctor = slurm.run("slurm-hygiene doctor")
    assert doctor.returncode == 0, doctor.stdout
    assert findings(slurm.run("sbatch -H -n8 --wrap=true").stderr) == UNDERUSE


def test_jobs_are_submitted_and_start_while_apt_upgrades(slurm):
    """apt, unlike dpkg, refuses a package that does not count as newer."""
    switch_on(slurm, base=first_site_file(slurm))
    slurm.script("#SBATCH -p shared -t 30\nsrun echo ran")
    before = slurm.run("slurm-hygiene --version").stdout
    jobs = [submit(slurm, "sbatch job.sh")]
    with subprocess.Popen(["apt-get", "install", "--yes", LATEST]) as apt:
        while apt.poll() is None and len(jobs) < 60:
            jobs.append(submit(slurm, "sbatch job.sh"))
    assert (apt.returncode, slurm.run("dpkg --verify slurm-hygiene").stdout) == (0, "")
    assert slurm.run("slurm-hygiene --version").stdout != before
    assert all(finish(slurm, job).startswith("ran\n") for job in jobs)

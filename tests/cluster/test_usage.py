"""The report at the end of a job, and history, on a cluster without cgroups."""

import os
import re

import pytest
from conftest import findings


def measured(slurm, minimum="0:00"):
    slurm.site(f'usage = {{ report = true; min_runtime = "{minimum}"; history = "{slurm.work}/history/%u"; }};')


def records(slurm):
    return list(slurm.work.glob("history/*/*/*"))


def test_report_gives_only_what_it_measured(slurm):
    measured(slurm)
    job = slurm.job("sbatch -p shared -c16 --mem=8G -t 5:00:00 --wrap='sleep 1'")
    assert f"hygiene: job {job.id} completed after 00:00:01\n  CPU    [...................." in job.output
    assert "of CPU time on 8 cores" in job.output and "only the largest single process" in job.output
    assert re.findall("#SBATCH (.*)", job.output) == ["--cpus-per-task=2", "--time=00:05:00"]


def test_job_that_works_through_srun_does_not_look_idle(slurm):
    measured(slurm)
    slurm.script("srun true", "hidden")
    job = slurm.job("sbatch -p shared -c16 --wrap=./hidden")
    assert "CPU  " not in job.output and "--cpus-per-task" not in job.output
    assert f"slurm-hygiene report {job.id}" in job.output
    assert "busy_millicores=- megabytes=-" in records(slurm)[0].read_text()


def test_script_that_traps_signals_is_not_told_to_ask_for_less(slurm):
    measured(slurm)
    job = slurm.job("sbatch -p shared -c16 -t 5:00:00 --wrap=\"trap 'exit 0' TERM; true\"")
    assert ("completed" in job.output, "#SBATCH" in job.output, records(slurm)) == (True, False, [])


def test_children_left_running_make_the_figure_partial(slurm):
    measured(slurm)
    assert "CPU  " not in slurm.job("sbatch -p shared -c16 --wrap='sleep 2 & true'").output


@pytest.mark.parametrize("minimum, option", [("10:00", ""), ("0:00", "--hygiene=off")])
def test_no_report(slurm, minimum, option):
    measured(slurm, minimum)
    assert slurm.job(f"sbatch -p shared {option} --wrap=true").output == ""


def test_history_follows_the_work_and_not_the_request(slurm):
    measured(slurm)
    slurm.script("#SBATCH -p shared -c16 -t 5:00:00\nsleep 0.5")
    ids = [slurm.job("sbatch job.sh in.txt").id for _ in range(2)]
    slurm.script("#SBATCH -p shared -c16 -t 6:00:00 --mem=1G\nsleep 0.5")
    again = slurm.run("sbatch -H --hygiene=strict job.sh in.txt")
    assert (again.returncode, findings(again.stderr)) == (0, ["note[cpus-over-history]", "note[time-over-history]"])
    assert f"in jobs {ids[0]} and {ids[1]}" in again.stderr
    (slurm.work / "other").mkdir()
    for changed in ("job.sh out.txt", "--array=1-2 job.sh in.txt", "--export=ALL,N=2 job.sh in.txt", "-D other ./job.sh in.txt"):
        assert slurm.run(f"sbatch -H {changed}").stderr == ""
    assert [oct(path.stat().st_mode)[-3:] for path in (records(slurm)[0], *list(records(slurm)[0].parents)[:2])] == ["600", "700", "700"]


def test_check_reads_the_history_of_an_array(slurm):
    measured(slurm)
    slurm.script("#SBATCH -p shared -c16 --array=1-3\nsleep 0.$SLURM_ARRAY_TASK_ID")
    job = slurm.job("sbatch job.sh")
    assert f"job {job.id}_2 completed" in job.output
    assert f"cores busy in job {job.id}\n" in slurm.run("slurm-hygiene check job.sh -- --chdir=.//").stdout


@pytest.mark.skipif(os.getuid() != 0, reason="needs daemons that run as root")
@pytest.mark.parametrize(
    "prepare",
    [
        "mkdir -m 555 history",
        "mkdir -m 777 history elsewhere; ln -s ../elsewhere history/nobody",
        "mkdir -m 777 history history/nobody",
        "mkdir -m 777 history; printf hang > history/nobody.fault",
    ],
)
def test_sick_history_folder_costs_only_the_history(slurm, faults, prepare):
    measured(slurm)
    slurm.run(prepare)
    job = slurm.job("setpriv --reuid=65534 --regid=65534 --clear-groups sbatch -p shared --wrap='exit 7'", env=faults)
    assert (job.stderr, slurm.cluster.job_field(job.id, "ExitCode")) == ("", "7:0")
    assert f"job {job.id} failed after" in job.output
    assert not list(slurm.work.glob("**/*.txt")) and "phase=end" in slurm.logged()[-1]

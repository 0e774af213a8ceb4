"""Real workflow tools, with a warning firing and with a rejection. Run by "make test-clients"."""

import pytest
from cluster import BUILD
from conftest import findings

PYTHON = BUILD / "clients/bin/python"
SNAKEFILE = 'rule all:\n    output: "answer"\n    shell: "echo 42 > {output}"\n'
SUBMITIT = """import operator, submitit
executor = submitit.SlurmExecutor("logs")
executor.update_parameters(time=5, cpus_per_task=2, ntasks_per_node=1)
print(executor.submit(operator.mul, 6, 7).result())
"""
DASK = """import dask.distributed, dask_jobqueue
if __name__ == "__main__":
    local = {"host": "127.0.0.1", "dashboard_address": None}
    with dask_jobqueue.SLURMCluster(cores=1, memory="1GB", walltime="00:05:00", scheduler_options=local,
                                    worker_extra_args=["--host", "127.0.0.1", "--no-dashboard"]) as cluster:
        cluster.scale(1)
        with dask.distributed.Client(cluster) as client:
            client.wait_for_workers(1, timeout=20)
            print(client.submit(lambda: 6 * 7).result())
"""
TOOLS = {
    "snakemake": ("Snakefile", SNAKEFILE, "snakemake -j1 --cluster 'sbatch -t 5 --parsable' && cat answer"),
    "submitit": ("tool.py", SUBMITIT, f"{PYTHON} tool.py"),
    "dask-jobqueue": ("tool.py", DASK, f"{PYTHON} tool.py"),
}


@pytest.mark.parametrize("tool", TOOLS)
def test_tool_finishes_despite_a_warning(slurm, tool):
    name, text, command = TOOLS[tool]
    (slurm.work / name).write_text(text)
    slurm.site('min_time = "15:00";')
    result = slurm.run(command)
    assert (result.returncode, result.stdout.split()[-1:]) == (0, ["42"]), result.stderr
    assert any("event=finding" in line and "level=warning" in line for line in slurm.logged())


@pytest.mark.parametrize("tool", TOOLS)
def test_rejection_reaches_the_user(slurm, tool):
    name, text, command = TOOLS[tool]
    (slurm.work / name).write_text(text)
    slurm.site('mode = "strict"; min_time = "15:00";')
    result = slurm.run(command)
    assert result.returncode != 0 and "hygiene: error[" in result.stderr and "  help: " in result.stderr


def test_open_mpi_across_two_nodes(slurm):
    slurm.script(
        "#SBATCH -N2 --ntasks-per-node=2 -c4\n"
        "mpirun --allow-run-as-root --oversubscribe --bind-to none --mca oob_tcp_if_include lo -np 4 echo rank"
    )
    job = slurm.job("sbatch job.sh")
    assert (findings(job.stderr), job.output, slurm.state(job)) == (["warning[node-underuse]"], "rank\n" * 4, "COMPLETED")

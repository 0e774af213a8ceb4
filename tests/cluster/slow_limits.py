"""limit-exceeded and partition-unavailable against a real controller, on many random sets of limits."""

import pytest
from cluster import AccountingCluster
from limits import NODES, SETTINGS, disagreements, manage


@pytest.fixture(scope="module")
def cluster():
    with AccountingCluster(NODES, ["PartitionName=free Nodes=ALL Default=YES"], SETTINGS) as cluster:
        manage(cluster, "add account open", f"add user {cluster.user} account=open")
        yield cluster


@pytest.mark.parametrize("seed", range(100, 125))
def test_the_rules_fire_exactly_when_slurm_leaves_the_job_pending(cluster, seed):
    assert disagreements(cluster, seed, 40, "-A open -p free")[0] == []

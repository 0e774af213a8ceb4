"""A real controller with the nodes and partitions of a site file, for sbatch --test-only. No node runs."""

import ast
import re
import socket
from typing import Any

from cluster import Cluster

MOST_NODES_OF_A_KIND = 64  # more would only slow the controller down
# Nodes that are powered down count as available.
SETTINGS = ["SuspendTime=3600", "SuspendProgram=/bin/true", "ResumeProgram=/bin/true", "EnforcePartLimits=ALL", "MaxArraySize=100000"]


def read_site(text: str) -> dict[str, Any]:
    """Enough of libconfig for the shipped profiles."""
    text = re.sub(r"#.*", "", text)
    text = re.sub(r"([\w-]+) =", r'"\1":', text).translate(str.maketrans(";()", ",[]"))
    site: dict[str, Any] = ast.literal_eval("{" + text.replace(": true", ": True").replace(": false", ": False") + "}")
    return site


def megabytes(size: str) -> int:
    return int(size[:-1]) * {"M": 1, "G": 1 << 10, "T": 1 << 20}[size[-1]]


class ProfileCluster(Cluster):
    def __init__(self, text: str) -> None:
        self.text = text
        self.dead_end = socket.socket()  # the nodes' address: ours, and never listening
        self.dead_end.bind(("127.0.0.1", 0))
        site = read_site(text)
        for kind in site["nodes"]:
            kind["count"] = min(kind["count"], MOST_NODES_OF_A_KIND)
        hosts = {kind["name"]: f"k{index}n[1-{kind['count']}]" for index, kind in enumerate(site["nodes"])}
        nodes = [line for index, kind in enumerate(site["nodes"]) for line in self.node_lines(f"k{index}n", kind)]
        partitions = [self.partition_line({**site, **partition}, hosts) for partition in site["partitions"]]
        super().__init__({}, [*nodes, *partitions], SETTINGS)

    def node_lines(self, prefix: str, kind: dict[str, Any]) -> list[str]:
        gpus = kind.get("gpus") or []
        shape = (
            f"Sockets=1 CoresPerSocket={kind['cores']} ThreadsPerCore={kind.get('threads_per_core', 1)} "
            f"RealMemory={megabytes(kind['memory'])} Port={self.dead_end.getsockname()[1]} NodeAddr=127.0.0.1 State=CLOUD"
        )
        shape += f" Gres={','.join(f'gpu:{each}' for each in ([gpus] if isinstance(gpus, int) else gpus))}" if gpus else ""
        shape += f" Features={','.join(kind['features'])}" if "features" in kind else ""
        return [f"NodeName={prefix}{number} {shape}" for number in range(1, kind["count"] + 1)]

    @staticmethod
    def partition_line(partition: dict[str, Any], hosts: dict[str, str]) -> str:
        words = [f"PartitionName={partition['name']}", "Nodes=" + ",".join(hosts[kind] for kind in partition["nodes"])]
        words += ["Default=YES"] * partition.get("default", False) + ["OverSubscribe=EXCLUSIVE"] * partition.get("whole_node", False)
        words += [f"MaxTime={partition['max_time']}"] if "max_time" in partition else []
        words += [f"MaxMemPerCPU={megabytes(partition['max_memory_per_cpu'])}"] if "max_memory_per_cpu" in partition else []
        return " ".join([*words, f"DefMemPerCPU={megabytes(partition.get('default_memory_per_cpu', '256M'))}"])

    def start(self) -> None:
        super().start()
        self.site.write_text(self.text)

    def stop(self) -> None:
        super().stop()
        self.dead_end.close()

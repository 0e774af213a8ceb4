"""Prints what sacct would for a million tasks of array 7, one every 9 seconds, under 50,000 users' job names.

It heeds --format, --starttime, --endtime and --jobs. A real sacct takes minutes for a tenth of them.
"""

import sys
from collections.abc import Iterable
from datetime import datetime

FIRST_START, SPACING, SECONDS, TASKS = 1700000000, 9, 7200, 1000000
JOB = {
    "Cluster": "niagara",
    "User": "user%(user)02d",
    "Account": "group01",
    "Partition": "compute",
    "JobName": "job%(name)d",
    "State": "COMPLETED",
    "NodeList": "n1",
    "ReqTRES": "billing=40,cpu=40,mem=192512M,node=1",
    "AllocTRES": "billing=80,cpu=80,gres/gpu=1,mem=192512M,node=1",
    "Submit": "%(start)d",
    "Start": "%(start)d",
    "End": "%(end)d",
    "ElapsedRaw": str(SECONDS),
    "TimelimitRaw": "720",
    "NNodes": "1",
    "AllocCPUS": "80",
    "TotalCPU": "04:00:00",
    "JobIDRaw": "%(raw)d",
    "JobID": "7_%(task)d",
}
USE = "cpu=04:00:00,energy=0,fs/disk=30613,mem=900000K,pages=0,vmem=1200000K"
STEPS = [{**JOB, "NTasks": "1", "MaxRSS": "900000K", "TRESUsageInTot": USE, "JobID": f"7_%(task)d.{step}"} for step in ("batch", "0")]


def figures(task: int) -> dict[str, int]:
    start = FIRST_START + SPACING * task
    return {"task": task, "raw": 8 + task, "user": task % 10, "name": task // 10 % 5000, "start": start, "end": start + SECONDS}


def chosen(options: dict[str, str]) -> Iterable[int]:
    if "--jobs" in options:
        return range(TASKS) if options["--jobs"] == "7" else [int(raw) - 8 for raw in options["--jobs"].split(",")]
    since, until = (int(datetime.fromisoformat(options[name]).timestamp()) - FIRST_START for name in ("--starttime", "--endtime"))
    return range(max((since - SECONDS) // SPACING, 0), min(until // SPACING + 1, TASKS))


if __name__ == "__main__":
    given = dict(word.split("=", 1) for word in sys.argv if "=" in word)
    rows = "".join(given["--delimiter"].join(row.get(name, "") for name in given["--format"].split(",")) + "\n" for row in (JOB, *STEPS))
    sys.stdout.writelines(rows % figures(task) for task in chosen(given))

"""Prints what sacct would for an array of a million tasks, in the columns that its options ask for."""

import sys

JOB = {
    "Cluster": "niagara",
    "User": "user01",
    "Partition": "compute",
    "JobName": "sweep",
    "State": "COMPLETED",
    "NodeList": "n1",
    "AllocTRES": "billing=80,cpu=80,mem=192512M,node=1",
    "Start": "1700000000",
    "End": "1700003600",
    "ElapsedRaw": "3600",
    "TimelimitRaw": "720",
    "NNodes": "1",
    "AllocCPUS": "80",
    "TotalCPU": "04:00:00",
    "JobIDRaw": "%(raw)d",
    "JobID": "7_%(task)d",
}
STEP = {**JOB, "NTasks": "1", "MaxRSS": "900000K", "TRESUsageInTot": "cpu=04:00:00,mem=900000K", "JobID": "7_%(task)d.batch"}

options = dict(word.split("=", 1) for word in sys.argv if "=" in word)
rows = "".join(options["--delimiter"].join(row.get(name, "") for name in options["--format"].split(",")) + "\n" for row in (JOB, STEP))
sys.stdout.writelines(rows % {"task": task, "raw": 7 + task} for task in range(1000000))

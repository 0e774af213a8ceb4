"""A site file with 20 rules of its own, and made-up facts of any size."""

import re
import time

from cluster import ROOT

MORE_RULES = [
    "partition == 'p1' && nodes > 64",
    "gpus_per_node > 4 || gpu_type in ['v100', 'p100']",
    "array_tasks > 1000 && time < 10m",
    "exclusive && cpus_per_node < 8",
    "given('requeue') && qos == 'q7'",
    "option('mail-type') == 'ALL' && array_tasks > 100",
]


def policy(facts_name: str) -> str:
    """The cookbook's rules, which the benchmark's job must pass, and six more."""
    cookbook = (ROOT / "config/cookbook.conf").read_text().replace("/scratch(/|$)", "/").replace("!given('account')", "account == ''")
    rules = re.sub(r"(?m)^ *#.*\n", "", cookbook[cookbook.index("site_rules = (") : cookbook.rindex(");")])
    more = "".join(f', {{ id = "own-{i}"; when = "{when}"; message = "this job is against the rules"; }}\n' for i, when in enumerate(MORE_RULES))
    return f'edition = 2;\nfacts = "{facts_name}";\n{rules}{more});\n'


def facts(user: str, users: int, qos: int) -> str:
    """20,000 nodes of 20 kinds in 20 partitions, and an account for every ten users, in two levels."""
    head = [f"cluster format=1 written={int(time.time())} name=test release=241105 has_users=1 needs_association=1 enforces_limits=1"]
    head += [f"kind name=k{i} count=1000 cores={32 + 8 * i} threads_per_core=1 memory=256000 largest_memory=256000 features=k{i},ib" for i in range(20)]
    head += ["partition name=shared kinds=0,1,2,3 is_default=1 max_time=1440 qos=q0 deny_accounts=a1,a2"]
    head += [f"partition name=p{i} kinds={i},{i - 1} max_time={60 * i} qos=q{i} allow_accounts=a{i} max_nodes=100" for i in range(1, 20)]
    index = [f"qos:q{i} limits=MaxWall/:2880,MaxTRESPerUser/cpu:4000,MaxSubmitJobsPerUser/:1000" for i in range(qos)]
    index += ["account:root ", "account:faculty parent=root limits=GrpTRES/cpu:90000"]
    index += [f"account:a{i} parent=faculty limits=GrpTRES/cpu:9000" for i in range(users // 10)]
    index += [
        f"user:{user if i == 0 else f'u{i}'} account=a{i // 10} is_default=1 default_qos=q1 allowed_qos=q1,q2,q3 limits=MaxTRESPerJob/node:64"
        for i in range(users)
    ]
    return "".join(f"#> {line}\n" for line in [*head, "index", *sorted(index), "end"])

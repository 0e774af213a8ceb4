"""check inside other tools: real pre-commit, and a JSON Schema validator."""

import json
import os
import shutil
import subprocess

import jsonschema
import pytest
from test_command import COMMAND, ROOT, hygiene
from test_fix import GRAHAM, LATE, MOVED


def test_the_hooks_under_real_pre_commit(tmp_path):
    env = {"PATH": f"{COMMAND.parent}:{os.environ['PATH']}", "HOME": str(tmp_path), "SLURM_CONF": "/nonexistent/slurm.conf"}

    def run(folder, command):
        return subprocess.run(command, shell=True, cwd=tmp_path / folder, env=env, capture_output=True, text=True, check=False)

    for folder in ("hooks", "project"):
        (tmp_path / folder).mkdir()
        run(folder, "git init -q; git config user.name Test; git config user.email test@example.org")
    shutil.copy(ROOT / ".pre-commit-hooks.yaml", tmp_path / "hooks")
    revision = run("hooks", "git add -A; git commit -qm Hooks; git rev-parse HEAD").stdout.strip()

    def commit_with(hook):
        config = {"repos": [{"repo": str(tmp_path / "hooks"), "rev": revision, "hooks": [{"id": hook, "args": [GRAHAM]}]}]}
        (tmp_path / "project/.pre-commit-config.yaml").write_text(json.dumps(config))
        return run("project", "pre-commit install; git add -A; git commit -m Job")

    (tmp_path / "project/helper.sh").write_text("#!/bin/bash\n./a\n")
    assert commit_with("slurm-hygiene").returncode == 0
    (tmp_path / "project/job.slurm").write_text(LATE)
    refused = commit_with("slurm-hygiene")
    assert (refused.returncode, "[directive-ignored]" in refused.stderr) == (1, True)
    assert (commit_with("slurm-hygiene-fix").returncode, (tmp_path / "project/job.slurm").read_text()) == (1, MOVED)
    assert commit_with("slurm-hygiene-fix").returncode == 0


@pytest.mark.skipif(not os.environ.get("SARIF_SCHEMA"), reason="SARIF_SCHEMA names no copy of OASIS's sarif-schema-2.1.0.json")
@pytest.mark.parametrize("profile", sorted(ROOT.glob("config/sites/*.conf")), ids=lambda path: path.stem)
def test_sarif_is_valid(profile):
    with open(os.environ["SARIF_SCHEMA"], encoding="utf-8") as file:
        schema = json.load(file)
    log = json.loads(hygiene("check", f"--config={profile}", "--format=sarif", ROOT / "tests/cases", "/nonexistent")[1])
    jsonschema.validate(log, schema)
    assert sum(len(result["fixes"]) for result in log["runs"][0]["results"]) > 10

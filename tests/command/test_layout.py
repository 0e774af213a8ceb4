"""Each folder of the plugin includes only itself and those above it."""

import re
from pathlib import Path

import pytest

PLUGIN = Path(__file__).resolve().parents[2] / "plugin"
ORDER = "base request shell program site grant workload usage job rules fix report spank".split()
FOLDERS = sorted(path.name for path in PLUGIN.iterdir())


def included_by(folder):
    texts = (path.read_text() for path in (PLUGIN / folder).rglob("*.[ch]"))
    return {name for text in texts for name in re.findall(r'#include "([^"/]+)', text)}


@pytest.mark.parametrize("folder", FOLDERS)
def test_includes_go_one_way(folder):
    assert included_by(folder) <= set(ORDER[: ORDER.index(folder) + 1])


def test_the_shell_knows_nothing_of_slurm():
    assert included_by("shell") == {"base", "shell"}
    assert not [path.name for path in (PLUGIN / "shell").iterdir() if "SLURM_" in path.read_text()]

"""The simulation can fail, and a seed decides all of it. CI's short run shows that it passes."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.simulation.run import CHEATS

ROOT = Path(__file__).parents[2]


def simulate(*arguments, hash_seed):
    return subprocess.run(
        [sys.executable, "-m", "tests.simulation", "--short", *arguments],
        cwd=ROOT,
        env=os.environ | {"PYTHONHASHSEED": hash_seed},
        capture_output=True,
        text=True,
    )


@pytest.mark.slow
def test_without_their_rules_cheats_fail_the_run_and_alike_each_time():
    arguments = ["--only", "tag-farm", "reject-all", "--without", "one-bonus-an-address", "habit"]

    first, second = (simulate(*arguments, hash_seed=each) for each in "12")

    assert [line for line in first.stdout.splitlines() if line.startswith("BROKEN")] == [
        "BROKEN: tag-farm pays more than honest trade",
        "BROKEN: reject-all was never flagged",
    ], first.stdout + first.stderr
    assert first.returncode == 1
    assert second.stdout == first.stdout


def test_the_manual_lists_just_the_strategies_that_may_pay():
    page = (ROOT / "docs/fair-play.md").read_text()
    section = page.partition("## What still pays")[2].partition("\n## ")[0]
    first_cells = " ".join(re.findall(r"^\|(.*?)\|", section, re.MULTILINE))

    excused = {name for name, cheat in CHEATS.items() if cheat.strategy.still_pays}
    assert set(re.findall("`(.*?)`", first_cells)) == excused

"""The Chinese catalogue is whole, current and compiled."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import polib
import pytest

ROOT = Path(__file__).parents[1]
CATALOGUE = Path("locale/zh_Hans/LC_MESSAGES/django.po")


def texts(entries):
    return {
        (entry.msgctxt, entry.msgid): entry.msgstr or entry.msgstr_plural.get(0, "")
        for entry in entries
    }


def test_the_compiled_catalogue_matches_its_source():
    compiled = polib.mofile(ROOT / CATALOGUE.with_suffix(".mo"))

    assert texts(compiled) == texts(polib.pofile(ROOT / CATALOGUE))


def test_no_entry_is_empty_or_fuzzy():
    assert [entry.msgid for entry in polib.pofile(ROOT / CATALOGUE) if not entry.translated()] == []


@pytest.mark.runs_once
@pytest.mark.needs("xgettext")
def test_the_catalogue_holds_exactly_the_strings_that_the_source_marks(tmp_path):
    for folder in ("ledger", "relay_billing", "tavern", "templates"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / "locale").mkdir()

    command = [sys.executable, "-m", "django", "makemessages", "-l", "zh_Hans"]
    subprocess.run(command, cwd=tmp_path, check=True, env={"PATH": os.environ["PATH"]})

    marked = texts(polib.pofile(tmp_path / CATALOGUE))
    assert marked.keys() == texts(polib.pofile(ROOT / CATALOGUE)).keys()

"""The Chinese catalogue is whole and compiled. These tests need no gettext tools."""

import ast
import gettext
import re
from pathlib import Path

from django.utils.translation.template import templatize

ROOT = Path(__file__).parents[2]
PO = ROOT / "locale/zh_Hans/LC_MESSAGES/django.po"
MARKERS = {"_", "gettext", "gettext_lazy", "gettext_noop", "ngettext"}


def entries():
    """Each entry but the header, as {keyword: text}."""
    for block in PO.read_text("utf-8").strip().split("\n\n")[1:]:
        parts = re.findall(r'^(msg\S+) ((?:".*"\n?)+)', block, re.MULTILINE)
        if parts:
            yield {keyword: ast.literal_eval(f"({text})") for keyword, text in parts}


def marked_strings():
    for path in [*ROOT.glob("ledger/**/*.py"), *ROOT.glob("tavern/**/*.py")]:
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", None) in MARKERS:
                yield ast.literal_eval(node.args[0])
    for path in ROOT.glob("templates/**/*.html"):
        calls = templatize(path.read_text("utf-8"))
        for _, text in re.findall(r"""(?:gettext|_)\(u?(['"])(.*?)\1[,)]""", calls):
            yield text


def test_the_compiled_catalogue_matches_its_source():
    with PO.with_suffix(".mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)._catalog
    del compiled[""]

    assert compiled == dict(
        ((entry["msgid"], 0), entry["msgstr[0]"])
        if "msgid_plural" in entry
        else (entry["msgid"], entry["msgstr"])
        for entry in entries()
    )


def test_no_entry_is_empty_or_fuzzy():
    assert [entry["msgid"] for entry in entries() if not all(entry.values())] == []
    assert re.findall("^#,.*fuzzy", PO.read_text("utf-8"), re.MULTILINE) == []


def test_the_catalogue_holds_exactly_the_strings_that_the_source_marks():
    assert set(marked_strings()) == {entry["msgid"] for entry in entries()}

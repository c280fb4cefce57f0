"""The benchmarks take an hour and run by hand, so nothing else would notice a renamed function."""

import ast
import pkgutil

from tests.support.live import CHECKOUT

OURS = ("benchmarks", "ledger", "relay_billing", "tavern", "tests")


def exists(name):
    try:
        pkgutil.resolve_name(name)
    except (AttributeError, ImportError):
        return False
    return True


def test_all_that_the_benchmarks_import_from_the_project_exists():
    imported = {
        f"{node.module}.{each.name}"
        for file in (CHECKOUT / "benchmarks").glob("*.py")
        for node in ast.walk(ast.parse(file.read_text()))
        if isinstance(node, ast.ImportFrom) and node.module.startswith(OURS)
        for each in node.names
        if each.name != "*"
    }

    assert "ledger.posting.post" in imported
    assert [name for name in imported if not exists(name)] == []

"""A release has one version, bounded dependencies and no licence."""

import json
import os
import subprocess
import tomllib
from importlib.metadata import version

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from tests.core.test_library_names import UNDOCUMENTED
from tests.support.api import answer
from tests.support.live import CHECKOUT, PROGRAMS

PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
RANGES = {
    canonicalize_name(each.name): each.specifier
    for each in map(Requirement, PROJECT["dependencies"])
}
TESTED = {
    canonicalize_name(name): Version(number)
    for line in (CHECKOUT / "constraints.txt").read_text().splitlines()[1:]
    for name, number in [line.split("==")]
}
# Besides every 0.x package, and those whose private names we use.
BREAK_BETWEEN_MINORS = {"celery", "django", "djangorestframework", "psycopg", "python-alipay-sdk"}


def sdk_file(name):
    return json.loads((CHECKOUT / "sdk" / name).read_text())


@pytest.mark.parametrize("words", ["--version", "version", "serve --version"])
def test_the_command_prints_our_version_and_makes_no_data_folder(words, tmp_path):
    finished = subprocess.run(
        [PROGRAMS / "tavern-server", *words.split()],
        env=os.environ | {"TAVERN_DATA_DIR": str(tmp_path / "data")},
        capture_output=True,
        text=True,
    )

    assert (finished.returncode, finished.stdout) == (0, f"{version('reef-tavern')}\n")
    assert list(tmp_path.iterdir()) == []


def test_the_openapi_document_has_our_version(market):
    assert answer(market.get("/v1/openapi.json"))["info"]["version"] == version("reef-tavern")


def test_the_javascript_packages_and_the_manual_have_the_projects_version():
    client, shared = sdk_file("client/package.json"), sdk_file("shared/package.json")
    locked, ours = sdk_file("package-lock.json")["packages"], PROJECT["version"]

    assert {each["version"] for each in (client, shared, locked["client"], locked["shared"])} == {
        ours
    }
    assert client["peerDependencies"] == {"@tavern/shared": ours}
    assert f" to {ours}\n" in (CHECKOUT / "docs/upgrading.md").read_text()


def test_every_dependency_allows_the_version_that_is_tested():
    assert [name for name, allowed in RANGES.items() if TESTED[name] not in allowed] == []


def test_a_dependency_that_breaks_between_minor_versions_stops_before_the_next():
    fragile = {*BREAK_BETWEEN_MINORS, *UNDOCUMENTED, *(n for n in RANGES if TESTED[n].major == 0)}
    following = {name: f"{TESTED[name].major}.{TESTED[name].minor + 1}" for name in fragile}

    assert [name for name in fragile if f"<{following[name]}" not in map(str, RANGES[name])] == []


def test_no_metadata_claims_a_licence_and_the_readmes_say_that_there_is_none():
    packages = [sdk_file(f"{folder}/package.json") for folder in (".", "client", "shared")]

    assert [key for each in (PROJECT, *packages) for key in each if key.startswith("license")] == []
    assert not any(each.startswith("License") for each in PROJECT.get("classifiers", ()))
    assert "No licence has been chosen yet" in (CHECKOUT / "README.md").read_text()
    assert "尚未选定许可证" in (CHECKOUT / "README.zh.md").read_text()

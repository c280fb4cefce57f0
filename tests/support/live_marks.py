"""A pytest plugin that deselects the tests which this run has no services or programs for."""

import os
import shutil


def pytest_collection_modifyitems(config, items):
    """`make test` asks for nothing but Python. `.ci/run` provides what the rest need."""
    if left_out := [item for item in items if not _can_run(item)]:
        items[:] = [item for item in items if item not in left_out]
        config.hook.pytest_deselected(items=left_out)


def _can_run(item):
    programs = [program for mark in item.iter_markers("needs") for program in mark.args]
    has_services = os.environ.get("TEST_DATABASE_URL") or not item.get_closest_marker("production")
    return has_services and all(map(shutil.which, programs))

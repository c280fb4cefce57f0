"""What a web process leaves unloaded until it is used."""

import subprocess
import sys

import pytest

from tests.support.live import Site

pytestmark = [pytest.mark.runs_once, pytest.mark.slow]

HEAVY = {"a2a", "alipay", "boto3", "google", "icalendar", "mcp", "numpy", "oauthlib", "pydantic"}
HEAVY |= {"aiohttp", "httpx2", "wechatpayv3", "xlsxwriter"}
SCRIPT = """
import sys, threading
import tavern.asgi, tavern.urls
for thread in threading.enumerate():
    if thread is not threading.current_thread():
        thread.join(30)  # it might be loading something
print(*sys.modules)
"""


def test_a_fresh_web_process_has_loaded_no_heavy_library(tmp_path):
    with Site(tmp_path, production=False, DJANGO_SETTINGS_MODULE="tavern.settings") as site:
        printed = subprocess.check_output([sys.executable, "-c", SCRIPT], env=site.env, text=True)

    loaded = set(printed.split())
    assert "tavern.mcp.door" in loaded
    assert loaded & HEAVY == set()

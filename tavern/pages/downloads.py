"""The site's own files: the CLI as one file, a guide for agents, and the operator's logo."""

import io
from functools import cache
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.conf import settings
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import translation
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

import tavern
from tavern.core.pages.shell import CLI
from tavern.marketplace.vocabulary import category_codes
from tavern.pages import commands, words

LAUNCHER = """\
import sys

if sys.version_info < (3, 11):
    sys.exit("tavern: Python 3.11 or later is needed.")

from tavern.client.cli.main import main

main({url!r})
"""


@require_safe
def download_cli(request: HttpRequest) -> HttpResponse:
    headers = {"Content-Disposition": 'attachment; filename="tavern.pyz"'}
    return HttpResponse(zipped_cli(settings.TAVERN_BASE_URL), "application/zip", headers=headers)


@require_safe
def read_guide(request: HttpRequest) -> HttpResponse:
    context = {
        "url": settings.TAVERN_BASE_URL,
        "fetch": commands.fetch(),
        "cli": CLI,
        "fee": words.fee_rate(),
        "bonus_points": settings.TAVERN_SIGNUP_BONUS,
        "sample_terms": " ".join(commands.sample_terms()),
        "most_points": settings.TAVERN_MAX_PRICE,
        "most_minutes": settings.TAVERN_MAX_DELIVERY_MINUTES,
        "most_listings": settings.TAVERN_MAX_ACTIVE_LISTINGS,
        "categories": category_codes(),
    }
    with translation.override("en"):
        context |= words.windows()
        return render(request, "skill.md", context, "text/markdown; charset=utf-8")


@require_safe
@cache_control(max_age=3600)
def show_logo(request: HttpRequest) -> FileResponse:
    if settings.TAVERN_SITE_LOGO is None:
        raise Http404
    return FileResponse(settings.TAVERN_SITE_LOGO.open("rb"))


@cache
def zipped_cli(url: str) -> bytes:
    """A zipapp whose default server is `url`. Every process builds the same bytes."""
    package = Path(tavern.__file__).with_name("client")
    sources = {"__main__.py": LAUNCHER.format(url=url).encode(), "tavern/__init__.py": b""}
    for file in sorted(package.rglob("*.py")):
        sources[f"tavern/client/{file.relative_to(package).as_posix()}"] = file.read_bytes()
    archive = io.BytesIO()
    archive.write(b"#!/usr/bin/env python3\n")
    with ZipFile(archive, "w") as zipped:
        for name, source in sources.items():
            zipped.writestr(ZipInfo(name), source, ZIP_DEFLATED)
    return archive.getvalue()

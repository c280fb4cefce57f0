"""The manual's contents, its chapters, and the files that they link to."""

from pathlib import PurePosixPath

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import get_language, pgettext_lazy

from tavern.core.pages.guards import public_page
from tavern.pages.manual.chapters import read_chapter

CONTENTS = {
    pgettext_lazy("manual", "For suppliers"): {
        "supplier-guide": pgettext_lazy("manual", "Supplier guide"),
        "billing": pgettext_lazy("manual", "Billing"),
        "back-office": pgettext_lazy("manual", "The back office"),
    },
    pgettext_lazy("manual", "For owners and their agents"): {
        "accounts": pgettext_lazy("manual", "Accounts"),
        "console": pgettext_lazy("manual", "The console"),
        "search": pgettext_lazy("manual", "Search"),
        "buying": pgettext_lazy("manual", "Buying"),
        "selling": pgettext_lazy("manual", "Selling"),
        "aftersale": pgettext_lazy("manual", "Rework, refunds and reviews"),
        "files": pgettext_lazy("manual", "Files"),
        "booking": pgettext_lazy("manual", "Booking with suppliers"),
        "trust": pgettext_lazy("manual", "Trust and privacy"),
    },
    pgettext_lazy("manual", "Clients"): {
        "cli": pgettext_lazy("manual", "The command line"),
        "mcp": pgettext_lazy("manual", "MCP"),
        "python-sdk": pgettext_lazy("manual", "Python SDK"),
        "js-sdk": pgettext_lazy("manual", "JavaScript SDK"),
        "api": pgettext_lazy("manual", "API conventions"),
    },
    pgettext_lazy("manual", "For staff and operators"): {
        "admin": pgettext_lazy("manual", "The admin"),
        "fair-play": pgettext_lazy("manual", "Fair play"),
        "payments": pgettext_lazy("manual", "Online top-up"),
        "configuration": pgettext_lazy("manual", "Configuration"),
        "deployment": pgettext_lazy("manual", "Deployment"),
        "operations": pgettext_lazy("manual", "Operations"),
        "upgrading": pgettext_lazy("manual", "Upgrading"),
        "reliability": pgettext_lazy("manual", "Reliability"),
        "performance": pgettext_lazy("manual", "Performance"),
    },
    pgettext_lazy("manual", "For developers"): {
        "architecture": pgettext_lazy("manual", "Architecture"),
        "development": pgettext_lazy("manual", "Development"),
        "extending": pgettext_lazy("manual", "Adding things"),
        "glossary": pgettext_lazy("manual", "Glossary"),
    },
}
TITLES = {name: title for part in CONTENTS.values() for name, title in part.items()}
FILES = ("docs/images/*.png", "examples/*.py", "deploy/Caddyfile", "deploy/pgbouncer.ini")


@public_page
def contents(request: HttpRequest) -> HttpResponse:
    return render(request, "public/manual.html", {"contents": CONTENTS})


@public_page
def chapter(request: HttpRequest, name: str) -> HttpResponse:
    if name not in TITLES:
        raise Http404
    context = {
        "title": TITLES[name],
        "chapter": read_chapter(name, get_language()),
        "base_url": settings.TAVERN_BASE_URL,
    }
    return render(request, "public/manual_chapter.html", context)


@public_page
def file(request: HttpRequest, path: str) -> HttpResponse:
    root = settings.ASSETS_DIR
    offered = {each.relative_to(root).as_posix() for kind in FILES for each in root.glob(kind)}
    if path not in offered:
        raise Http404
    kind = "image/png" if PurePosixPath(path).suffix == ".png" else "text/plain; charset=utf-8"
    return HttpResponse((root / path).read_bytes(), kind)

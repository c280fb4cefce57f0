"""The site's own files: the clients, a guide for agents, and the operator's logo."""

from django.conf import settings
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import translation
from django.utils.cache import get_conditional_response
from django.utils.http import quote_etag
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from tavern.core.pages.guards import public_page
from tavern.core.pages.shell import CLI
from tavern.marketplace.vocabulary import category_codes
from tavern.pages import archives, commands, words


@public_page
def list_clients(request: HttpRequest) -> HttpResponse:
    context = {
        "version": archives.VERSION,
        "wheel": archives.wheel(),
        "pip_install": commands.pip_install(),
        "register": commands.register_installed(),
        "npm_install": commands.npm_install(),
        "fetch": commands.fetch(),
    }
    return render(request, "public/sdk.html", context)


@require_safe
def download_wheel(request: HttpRequest) -> HttpResponse:
    return _send(request, archives.wheel())


@require_safe
def download_npm_sdk(request: HttpRequest) -> HttpResponse:
    return _send(request, archives.npm_sdk())


@require_safe
def download_npm_shared(request: HttpRequest) -> HttpResponse:
    return _send(request, archives.npm_shared())


@require_safe
def download_cli(request: HttpRequest) -> HttpResponse:
    return _send(request, archives.zipapp(settings.TAVERN_BASE_URL))


@require_safe
def read_guide(request: HttpRequest) -> HttpResponse:
    context = {
        "url": settings.TAVERN_BASE_URL,
        "fetch": commands.fetch(),
        "pip_install": commands.pip_install(),
        "npm_install": commands.npm_install(),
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


def _send(request: HttpRequest, archive: archives.Archive) -> HttpResponse:
    """An upgrade puts new bytes at the same address, so a cache must ask each time."""
    headers = {
        "Cache-Control": "no-cache",
        "Content-Disposition": f'attachment; filename="{request.path.rpartition("/")[2]}"',
        "ETag": quote_etag(archive.sha256),
    }
    whole = HttpResponse(archive.content, archive.content_type, headers=headers)
    return get_conditional_response(request, etag=whole["ETag"], response=whole) or whole

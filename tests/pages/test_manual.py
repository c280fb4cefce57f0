"""The site serves the manual, and every link to it or within it arrives."""

import re
from html import unescape
from urllib.parse import unquote

import pytest

from tavern.pages import commands
from tavern.pages.manual.views import TITLES
from tests.pages.visitor import Visitor
from tests.support.live import CHECKOUT

pytestmark = [pytest.mark.django_db, pytest.mark.runs_once]


def dead(links, visitor):
    def arrives(link):
        path, _, anchor = link.partition("#")
        page = visitor.client.get(path)
        return page.status_code == 200 and (not anchor or f' id="{anchor}"' in page.text)

    return [link for link in links if not arrives(unquote(unescape(link)))]


def test_every_page_of_the_docs_is_a_chapter():
    assert {file.name.partition(".")[0] for file in CHECKOUT.glob("docs/*.md")} == TITLES.keys()


@pytest.mark.parametrize("language", ["en", "zh-hans"])
def test_every_link_within_the_manual_arrives(language):
    visitor, links = Visitor(language=language), set()

    for path in ["/manual/", *(f"/manual/{name}/" for name in TITLES)]:
        html = visitor.open(path).html.partition('class="shell"')[2]
        assert " style=" not in html
        for link in re.findall(r' (?:href|src)="(?!https?:)(.*?)"', html):
            links.add(path + link if link.startswith("#") else link)

    assert dead(links, visitor) == []
    assert "/manual/files/examples/restaurant.py" in links


@pytest.mark.parametrize("language", ["en", "zh-hans"])
def test_every_section_that_a_page_links_to_is_there(language):
    files = [*CHECKOUT.glob("templates/**/*.html"), *CHECKOUT.glob("[rt]*/**/pages/**/*.py")]
    named = rf"""["']({"|".join(TITLES)})(#[\w-]+)["']"""
    links = {
        f"/manual/{name}/{anchor}"
        for file in files
        for name, anchor in re.findall(named, file.read_text())
    }

    assert links
    assert dead(links, Visitor(language=language)) == []


def test_a_chapter_is_in_the_readers_language_or_says_that_it_is_not():
    chinese, english = Visitor(language="zh-hans"), Visitor()

    assert "验签" in chinese.open("/manual/supplier-guide/").text
    assert "Verifying a call" in english.open("/manual/supplier-guide/").text
    assert "只有英文" not in chinese.open("/manual/supplier-guide/").text
    assert "只有英文" in chinese.open("/manual/cli/").text


@pytest.mark.parametrize(
    "path", ["nothing/", "files/pyproject.toml", "files/examples/../manage.py", "files/examples"]
)
def test_nothing_else_is_served(path):
    assert Visitor().open(f"/manual/{path}").status == 404


def test_the_manual_prints_this_sites_address(db, settings):
    assert f"{settings.TAVERN_BASE_URL}/tavern.pyz" in Visitor().open("/manual/cli/").text
    assert commands.pip_install() in Visitor().open("/manual/python-sdk/").text
    assert commands.npm_install() in Visitor().open("/manual/js-sdk/").text

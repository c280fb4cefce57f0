"""What every page is built on: language, content policy, amounts, charts and colours."""

import re
from pathlib import Path

import pytest
from django.core.exceptions import ValidationError

from relay_billing.pages.fields import YuanField
from tavern.core.pages.charts import Point, line_chart

pytestmark = pytest.mark.runs_once

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("typed", "cents"),
    [
        ("19.99", 1999),
        ("0.29", 29),
        (".5", 50),
        ("1,000", 100_000),
        ("1 000.5", 100_050),
        ("¥100", 10_000),
        ("￥ １，０００．５０", 100_050),
        ("19。99", 1999),
        ("\u3000100 元\u200b ", 10_000),
        ("100,000,000", 10**10),
    ],
)
def test_an_amount_is_read_as_people_type_it(typed, cents):
    assert YuanField().clean(typed) == cents


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("19,99", "分隔千位"),
        ("0,500", "分隔千位"),
        ("1 9", "分隔千位"),
        ("1.000", "两位小数"),
        ("-5", "负数"),
        ("1e3", "用数字"),
        ("10²", "用数字"),
        ("$5", "用数字"),
        ("¥", "用数字"),
        ("9" * 5000, "用数字"),
        ("0", "最少 ¥0.01"),
        ("100000000.01", "最多 ¥100,000,000.00"),
    ],
    ids=lambda text: ascii(text[:12]),
)
def test_an_unclear_amount_is_refused_with_its_cause(typed, cause):
    with pytest.raises(ValidationError) as refused:
        YuanField(min_cents=1).clean(typed)

    assert cause in refused.value.messages[0]


def test_pages_are_chinese_whatever_the_browser_asks_until_the_visitor_switches(client, db):
    before = client.get("/nowhere/", headers={"accept-language": "en"})
    client.post("/language/", {"language": "en", "next": "/"})

    assert "没有这个页面" in before.text
    assert "There is no such page" in client.get("/nowhere/").text


def test_only_the_admin_may_run_inline_code(client, db):
    ours = client.get("/").headers["Content-Security-Policy"]

    assert "default-src 'none'" in ours
    assert "unsafe" not in ours
    assert "'unsafe-eval'" in client.get("/admin/login/").headers["Content-Security-Policy"]


def drawn(*values, limit):
    points = [Point(value) for value in values]
    return line_chart("", points, limit=limit, limit_label="", level_label=str)


def test_a_chart_takes_in_zero_and_its_limit_and_leaves_gaps():
    chart = drawn(-20, 0, None, 40, 20, limit=60)

    assert [level.text for level in chart.levels] == ["-20", "0", "20", "40", "60"]
    assert chart.lines == ["0.00,100.00 25.00,75.00", "75.00,25.00 100.00,50.00"]
    assert chart.limit.y == "0.00"
    assert drawn(None, None, limit=60) is None


def luminance(colour):
    channels = [byte / 255 for byte in bytes.fromhex(colour if colour[3:] else colour * 2)]
    red, green, blue = (
        c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


@pytest.mark.parametrize("scheme", [0, 1], ids=["light", "dark"])
def test_every_text_colour_meets_aa_on_every_surface(scheme):
    sheet = (ROOT / "static/tavern/tavern.css").read_text("utf-8")
    block = re.findall(r":root \{(.*?)\}", sheet, re.DOTALL)[scheme]
    colours = dict(re.findall(r"--([\w-]+): #(\w+);", block))
    surfaces = [name for name in colours if name.endswith(("page", "card", "wash"))]
    inks = ("ink", "muted", "sea", "good", "busy", "warn", "bad")
    pairs = [("on-sea", "sea"), *((ink, surface) for ink in inks for surface in surfaces)]

    def contrast(pair):
        dark, light = sorted(luminance(colours[name]) for name in pair)
        return (light + 0.05) / (dark + 0.05)

    assert len(pairs) == 57
    assert [pair for pair in pairs if contrast(pair) < 4.5] == []

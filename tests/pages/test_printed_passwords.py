"""A password in an example makes a real account, which every later reader can enter."""

import re
from html import unescape

import pytest
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError

from tests.pages.visitor import Visitor
from tests.support.live import CHECKOUT

pytestmark = pytest.mark.runs_once

SERVED = ["/", "/skill.md", "/docs/", "/v1/openapi.json", "/accounts/signup/", "/accounts/login/"]
GIVEN = re.compile(
    r"""(?:--password[ =]|(?:password|密码)["']?\s*[:=：]\s*)["'`]?([!#%&(-_a-~]+)""", re.I
)


def passwords_in(text):
    return [each for each in GIVEN.findall(unescape(text)) if is_accepted(each)]


def is_accepted(password):
    try:
        validate_password(password)
    except ValidationError:
        return False
    return True


def test_no_page_guide_or_example_prints_a_password_that_would_be_accepted(market):
    files = [
        file for kind in ("*.md", "docs/*.md", "examples/*.py") for file in CHECKOUT.glob(kind)
    ]
    texts = {path: Visitor().open(path).html for path in SERVED}
    texts |= {str(file): file.read_text() for file in files}
    caught = """--password 'Aa-1234567' {"password": "Bb-1234567"} PASSWORD=Cc-1234567"""

    assert len(passwords_in(caught)) == 3
    assert {place: found for place, text in texts.items() if (found := passwords_in(text))} == {}

"""The CLI and the SDK on a site that has terms and verifies addresses."""

import email.policy
import io
import re
from zipfile import ZipFile

import pytest

from tavern.client import Tavern, TavernApiError
from tests.support.api import PASSWORD
from tests.support.live import running_site, wait_until

pytestmark = pytest.mark.runs_once

EMAIL = "new@example.org"
REGISTER = f"tavern register --email {EMAIL} --password {PASSWORD} --agent-name"


def test_a_newcomer_is_told_each_step_and_then_sees_its_own_data(tmp_path, shells):
    with running_site(
        tmp_path, TAVERN_SIGNUP="verified", TAVERN_TERMS_URL="https://example.org/terms"
    ) as site:
        tavern = shells(site.url)
        _status, terms = tavern.fails(f"{REGISTER} first")
        _status, unverified = tavern.fails(f"{REGISTER} first --accept-terms")
        link = wait_until(lambda: mailed_link(site))
        first = tavern(f"{REGISTER} first --verification {link}")
        second = tavern(f"{REGISTER} second")

        sdk, other = Tavern(site.url), Tavern(site.url)
        for each in (other, sdk):
            each.owners.login(email=EMAIL, password=PASSWORD)
        sdk.owners.end_other_sessions()
        with pytest.raises(TavernApiError, match="UNAUTHORIZED"):
            other.agents.mine()
        sessions, export = sdk.owners.sessions(), ZipFile(io.BytesIO(sdk.owners.export()))

    assert "https://example.org/terms" in terms
    assert "--accept-terms" in terms
    assert "--verification" in unverified
    assert (first["balancePoints"], second["balancePoints"]) == (500, 500)
    assert [each["current"] for each in sessions] == [True]
    assert any(EMAIL.encode() in export.read(name) for name in export.namelist())


def mailed_link(site):
    for file in (site.folder / "data/mail").glob("*"):
        body = email.message_from_bytes(
            file.read_bytes(), policy=email.policy.default
        ).get_content()
        if found := re.search(r"http\S+/accounts/\S+", body):
            return found[0]
    return None

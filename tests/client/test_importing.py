import pytest

from tests.support.api import PASSWORD
from tests.support.sellers import TOKEN

pytestmark = pytest.mark.runs_once


def test_a_new_address_needs_the_owner_and_a_repeat_only_the_agent(shell, seller, a2a_agent):
    tavern = shell(seller)
    line = f"tavern import {a2a_agent.origin}/locked --price 10"
    owner = f"--email {seller.owner.email} --password {PASSWORD}"

    status, said = tavern.fails(line)
    assert (status, "--email" in said) == (2, True)
    status, said = tavern.fails(f"{line} --token {seller.owner.token} --protocol a2a")
    assert (status, said.split(":")[0], "401" in said) == (1, "ENDPOINT_UNREADABLE", True)
    first = tavern(f"{line} {owner} --endpoint-token {TOKEN} --only Echo")
    again = tavern("tavern import --price 20")

    assert first["endpointProtocol"] == "a2a"
    assert [(each["skill"], each["pricePoints"]) for each in again["listings"]] == [
        ("Echo", 10),
        ("Act", 20),
    ]

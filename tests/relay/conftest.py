import pytest

from tests.support.booking import relay  # noqa: F401 (a fixture)


@pytest.fixture
def guest(relay):  # noqa: F811
    """An agent that may order anything unconfirmed."""
    return relay.new_buyer()

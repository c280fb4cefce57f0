import pytest

from tavern.client import Tavern
from tests.client.shell import Shell
from tests.support.live import running_site


@pytest.fixture(scope="package")
def site(tmp_path_factory):
    with running_site(tmp_path_factory.mktemp("site")) as site:
        yield site


@pytest.fixture
def market(site):
    return site.market


@pytest.fixture
def sdk(site):
    """`sdk(agent)` is the SDK with that agent's key."""
    return lambda agent, **options: Tavern(site.url, agent_key=agent.token, **options)


@pytest.fixture
def shells(tmp_path):
    """Makes terminals, each with a home of its own, and ends whatever they left running."""
    made = []

    def make(url, agent=None):
        made.append(Shell(tmp_path / f"home-{len(made)}", url, agent))
        return made[-1]

    yield make
    for shell in made:
        shell.close()


@pytest.fixture
def shell(site, shells):
    """`shell()` is a new user's terminal, and `shell(agent)` one with that agent's key set."""
    return lambda agent=None: shells(site.url, agent)

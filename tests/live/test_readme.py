import re
import subprocess

import pytest

from tests.support.live import CHECKOUT, PATIENCE_SECONDS, PROGRAMS

pytestmark = pytest.mark.runs_once


def examples(name):
    """Each block of commands, with what it is said to print."""
    return re.findall(r"```bash\n(.*?)```.*?```text\n(.*?)```", (CHECKOUT / name).read_text(), re.S)


def run(commands, site, folder, **env):
    (folder / ".venv").symlink_to(PROGRAMS.parent)
    walk = subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", commands],
        cwd=folder,
        env=site.env | {"HOME": str(folder), "TAVERN_API_URL": site.url} | env,
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
    )
    assert walk.returncode == 0, walk.stderr
    return walk


@pytest.mark.needs("bash", "jq")
@pytest.mark.parametrize("name", ["README.md", "README.zh.md"])
def test_the_readmes_walk_through_settles_an_order_and_audits_clean(own_site, name):
    commands, promised = examples(name)[0]
    own_site.start_web()

    walk = run(commands, own_site, own_site.folder)

    assert re.fullmatch(r"tavern: Order \S+ is delivered\.\n", walk.stderr)
    assert walk.stdout == promised
    assert '"settled"' in promised
    assert "The books balance" in promised


@pytest.mark.needs("bash", "jq")
def test_the_readmes_put_an_mcp_server_on_sale_and_buy_from_it(site, mcp_reference, tmp_path):
    (first, _), (commands, promised) = examples("README.md")
    signing_up = first[: first.index("# Any program")]

    walk = run(signing_up + commands, site, tmp_path, MCP_URL=mcp_reference.url)

    assert walk.stdout == promised == '"The sum of 2 and 3 is 5."\n'
    assert examples("README.zh.md")[1] == (commands, promised)

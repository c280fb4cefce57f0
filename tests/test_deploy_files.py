"""The files in deploy/ that the live tests do not run."""

import re
import subprocess
import tomllib
from ipaddress import ip_address, ip_network

import pytest
import yaml

from tavern.core.server import environment
from tests.support.deployed import deployed_file
from tests.support.live import CHECKOUT, PROGRAMS


@pytest.mark.needs("systemd-analyze")
@pytest.mark.parametrize("unit", sorted(path.name for path in CHECKOUT.glob("deploy/systemd/*")))
def test_systemd_finds_no_fault_in_a_unit(unit, tmp_path):
    file = tmp_path / unit
    file.write_text(deployed_file(f"systemd/{unit}", {"/opt/tavern/bin": str(PROGRAMS)}))

    verified = subprocess.run(["systemd-analyze", "verify", file], capture_output=True, text=True)

    # A mistyped key or value is only a warning, and the machine's own units may have some too.
    assert (verified.returncode, unit in verified.stderr) == (0, False), verified.stderr


def test_compose_trusts_the_address_that_a_proxy_on_the_host_has():
    compose = yaml.safe_load((CHECKOUT / "deploy/compose.yaml").read_text())
    (network,) = compose["networks"]["default"]["ipam"]["config"]
    trusted = compose["services"]["web"]["environment"]["TAVERN_TRUSTED_PROXIES"]

    with_no_others = environment.networks(trusted.replace("${TAVERN_TRUSTED_PROXIES:-}", ""))

    assert with_no_others == [f"{network['gateway']}/32"]
    assert ip_address(network["gateway"]) in ip_network(network["subnet"])


def test_the_dockerfile_copies_all_that_the_wheel_is_built_from():
    build = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]
    wheel = build["targets"]["wheel"]
    lines = re.findall(r"^COPY (.*) \S+$", (CHECKOUT / "deploy/Dockerfile").read_text(), re.M)
    copied = " ".join(lines).split()

    for needed in [*wheel["packages"], *wheel["force-include"]]:
        assert any(f"{needed}/".startswith(f"{each}/") for each in copied), needed

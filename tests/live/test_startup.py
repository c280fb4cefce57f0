import re
import socket
import stat

import pytest

from tests.support.live import Site, free_port

pytestmark = pytest.mark.runs_once


@pytest.fixture
def embedded(tmp_path):
    with Site(tmp_path, production=False, as_shipped=True) as site:
        yield site


def complaint(finished):
    """The one line with which a command gave up."""
    assert finished.returncode == 1
    (line,) = (finished.stdout + finished.stderr).splitlines()
    return line


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("TAVERN_SWEEP_INTERVAL", "soon"),
        ("TAVERN_RELAY_TIMEOUT", "-1"),
        ("TAVERN_RATE_LIMITS", "perhaps"),
        ("TAVERN_FEEDBACK_CAP", "1.5"),
        ("TAVERN_BASE_URL", "tavern.example.org"),
        ("TAVERN_TRUSTED_PROXIES", "everyone"),
        ("TAVERN_SECRET_KEY", "hunter2"),
        ("TAVERN_SECRET_KEY", "hunter2" * 5 + "\nmore"),
        ("TAVERN_DATA_DIR", "/dev/null/data"),
        ("DATABASE_URL", "mysql://tavern:hunter2@127.0.0.1/tavern"),
        ("REDIS_URL", "redis://:hunter2@127.0.0.1:port"),
        ("REDIS_URL", "rediss://:hunter2@127.0.0.1:1?ssl_ca_certs=/dev/null"),
        ("EMAIL_URL", "pigeon://tavern:hunter2@127.0.0.1"),
    ],
)
def test_a_bad_setting_is_named_in_one_line_that_shows_no_secret(embedded, name, value):
    embedded.configure(**{name: value})

    line = complaint(embedded.manage("serve", "--port", embedded.port))

    assert name in line
    assert "hunter2" not in line


def test_a_database_that_is_away_is_named_in_one_line(embedded):
    embedded.configure(DATABASE_URL=f"postgres://tavern:hunter2@127.0.0.1:{free_port()}/tavern")

    line = complaint(embedded.manage("serve", "--port", embedded.port))

    assert "DATABASE_URL" in line
    assert "hunter2" not in line


def test_a_busy_port_is_named_in_one_line(embedded):
    with socket.create_server(("127.0.0.1", embedded.port)):
        line = complaint(embedded.manage("serve", "--port", embedded.port))

    assert f"127.0.0.1:{embedded.port}" in line
    assert "in use" in line


@pytest.mark.parametrize("command", ["worker", "serve --workers 2"])
def test_more_processes_are_refused_without_redis(embedded, command):
    assert "REDIS_URL" in complaint(embedded.manage(*command.split()))


def test_only_its_owner_can_read_the_generated_key(embedded):
    embedded.manage("check")
    data = embedded.folder / "data"

    assert stat.S_IMODE(data.stat().st_mode) == 0o700
    assert stat.S_IMODE((data / "secret-key").stat().st_mode) == 0o600


def test_the_deployment_check_is_clean_once_the_checklist_is_done(embedded):
    embedded.configure(
        TAVERN_BASE_URL="https://tavern.example.org",
        TAVERN_RATE_LIMITS=0,
        TAVERN_ALLOW_PRIVATE_ENDPOINTS=1,
    )
    careless = embedded.manage("check", "--deploy", "--fail-level", "WARNING")
    embedded.configure(
        TAVERN_SIGNUP="verified",
        TAVERN_STAFF_MFA=1,
        TAVERN_RATE_LIMITS=1,
        TAVERN_ALLOW_PRIVATE_ENDPOINTS=0,
        TAVERN_TRUSTED_PROXIES="127.0.0.1",
        EMAIL_URL="smtp://127.0.0.1:25",
        TAVERN_TERMS_URL="https://tavern.example.org/terms",
        TAVERN_PRIVACY_URL="https://tavern.example.org/privacy",
    )
    careful = embedded.manage("check", "--deploy", "--fail-level", "INFO")

    assert careless.returncode == 1
    assert re.findall(r"\(tavern\.(\w+)\)", careless.stderr) == [
        "W001",
        *(f"I00{number}" for number in range(1, 7)),
    ]
    assert careful.stdout == "System check identified no issues (0 silenced).\n", careful.stderr

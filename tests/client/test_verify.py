"""`tavern verify`, with a JOSE library and without."""

import json
import sys

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from tavern.client import Tavern, verifying
from tests.support.api import answer
from tests.support.live import CHECKOUT, free_port
from tests.support.trading import buy

pytestmark = pytest.mark.runs_once

DOES_NOT_HOLD = "tavern: The evidence does not hold.\n"


@pytest.fixture(scope="module")
def trade(site):
    return buy(site.market.new_agent(), site.market.new_agent()).complete()


@pytest.fixture(scope="module")
def proof(trade):
    return answer(trade.buyer.get(trade.url("receipt")))


def passes(finished):
    return [each["passed"] for each in json.loads(finished.stdout)]


def resigned(receipt, key, algorithm, **header):
    claims = jwt.decode(receipt, options={"verify_signature": False})
    kid = jwt.get_unverified_header(receipt)["kid"]
    return jwt.encode(claims, key, algorithm, {"kid": kid} | header)


def test_true_evidence_passes_with_its_signature_and_nothing_more_is_said(shell, trade):
    finished = shell(trade.buyer).run(f"tavern verify --order {trade.id}")

    assert (finished.returncode, finished.stderr, passes(finished)) == (0, "", [True] * 10)


def test_an_altered_opening_fails_and_so_does_a_receipt_that_another_signed(shell, proof):
    altered = proof | {"opening": proof["opening"].replace('"pricePoints":40', '"pricePoints":4')}
    forged = proof | {"receipt": resigned(proof["receipt"], Ed25519PrivateKey.generate(), "EdDSA")}

    for given, expected in [(altered, [False, True]), (forged, [True, False])]:
        finished = shell().run("tavern verify --proof -", json.dumps(given))
        assert (finished.returncode, passes(finished)) == (1, expected)
        assert finished.stderr.endswith(DOES_NOT_HOLD)


def test_no_other_algorithm_or_key_passes(site, proof):
    keys, receipt = Tavern(site.url).evidence.keys(), proof["receipt"]

    for forged in (
        resigned(receipt, None, "none"),
        resigned(receipt, keys["keys"][0]["x"], "HS256"),
        resigned(receipt, Ed25519PrivateKey.generate(), "EdDSA", kid="another"),
    ):
        assert verifying.check_signature(forged, keys)[0]["passed"] is False


def test_a_proof_needs_no_server_and_saved_keys_check_its_signature(site, shell, proof):
    tavern = shell()
    (tavern.home / "keys.json").write_text(json.dumps(tavern("tavern receipt-keys")))
    line = f"tavern verify --proof - --url {site.url}/v1/elsewhere"

    alone = tavern.run(line, json.dumps(proof))
    with_keys = tavern.run(f"{line} --keys @keys.json", json.dumps(proof))

    assert (alone.returncode, passes(alone)) == (0, [True])
    assert "signature was NOT checked" in alone.stderr
    assert (with_keys.returncode, with_keys.stderr, passes(with_keys)) == (0, "", [True, True])


def test_another_sites_proof_passes_unchecked_unless_keys_are_given(site, shell, proof):
    receipt = resigned(proof["receipt"], Ed25519PrivateKey.generate(), "EdDSA", kid="theirs")
    tavern, theirs = shell(), json.dumps(proof | {"receipt": receipt})
    (tavern.home / "keys.json").write_text(json.dumps(Tavern(site.url).evidence.keys()))

    alone = tavern.run("tavern verify --proof -", theirs)
    with_keys = tavern.run("tavern verify --proof - --keys @keys.json", theirs)

    assert (alone.returncode, passes(alone)) == (0, [True])
    assert "signature was NOT checked" in alone.stderr
    assert (with_keys.returncode, passes(with_keys)) == (1, [True, False])


def test_a_proof_passes_with_nothing_listening(shell, proof):
    line = f"tavern verify --proof - --url http://127.0.0.1:{free_port()}"

    finished = shell().run(line, json.dumps(proof))

    assert (finished.returncode, passes(finished)) == (0, [True])


def test_without_a_library_it_says_that_the_signature_was_not_checked(shell, trade):
    tavern = shell(trade.buyer)
    tavern.env["PYTHONPATH"] = str(CHECKOUT)
    bare = [sys.executable, "-S", "-c", "from tavern.client.cli.main import main; main()"]

    finished = tavern.run([*bare, "verify", "--order", trade.id])

    assert (finished.returncode, passes(finished)) == (0, [True] * 9)
    assert "NOT checked. That takes a JOSE library: pip install" in finished.stderr

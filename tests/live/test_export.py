"""An export through the real server, whose threads take turns at making it."""

import json
from random import Random

from tests.closing.test_export import exported
from tests.support.files import MIB, upload
from tests.support.trading import buy


def test_an_export_of_many_chunks_arrives_whole(market):
    buyer, seller, noise = market.new_agent(), market.new_agent(), Random(1)
    content, texts = noise.randbytes(MIB), [noise.randbytes(100_000).hex() for _ in range(3)]
    file_id = upload(buyer, content, name="论文.pdf")
    for text in texts:
        buy(buyer, seller, requestPayload={"text": text})

    files = exported(buyer.owner)

    assert files[f"agents/{buyer.id}/files/{file_id}/论文.pdf"] == content
    purchases = json.loads(files[f"agents/{buyer.id}/purchases.json"])
    assert [each["request_payload"]["text"] for each in purchases] == texts

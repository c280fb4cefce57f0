"""The plain protocol: the payload is the body of a POST, and a 2xx answer is the delivery."""

import hashlib
import hmac

from aiohttp.multipart import content_disposition_filename, parse_content_disposition
from django.conf import settings
from django.utils.translation import gettext_noop

from tavern.core.outbound.call_log import Trip
from tavern.core.outbound.calls import Answer, CallError
from tavern.core.outbound.faults import BAD_STATUS
from tavern.core.payloads import jsontext
from tavern.marketplace.delivery.outcomes import Enclosure, Goods, Turn, Unusable, as_json_text
from tavern.marketplace.delivery.requests import order_request
from tavern.marketplace.models import SellerCall

_NOT_UTF8 = gettext_noop("the answer is not UTF-8")  # stored with older orders


def take_turn(call: SellerCall) -> Turn:
    trip = Trip.of(order_request(call, call.order.request_payload.encode()))
    try:
        return Turn(trip, _read(call, trip.reply))
    except Unusable as problem:
        return Turn(trip, problem)


def _read(call: SellerCall, reply: Answer | CallError) -> Goods:
    if isinstance(reply, CallError):
        raise Unusable(reply.value)
    if not reply.ok:
        raise Unusable(BAD_STATUS.format(status=reply.status))
    if call.challenge and settings.TAVERN_REQUIRE_SIGNATURE:
        _check_legacy_signature(call.challenge, reply)
    if reply.file:
        _, parameters = parse_content_disposition(reply.headers.get("Content-Disposition"))
        name = content_disposition_filename(parameters) or ""
        return Goods("{}", [Enclosure(reply.file, reply.headers.get("Content-Type", ""), name)])
    with jsontext.taking_turns(reply.body):
        text = reply.body.decode("utf-8-sig")
        try:
            return Goods(as_json_text(text))
        except jsontext.NotJson:
            return Goods(jsontext.dump(text))


def _check_legacy_signature(challenge: str, answer: Answer) -> None:
    signature = answer.headers.get("X-Tavern-Signature")
    if signature is None:
        raise Unusable(gettext_noop("X-Tavern-Signature: missing"))
    expected = hmac.new(challenge.encode(), digestmod=hashlib.sha256)
    for chunk in answer.chunks():
        expected.update(chunk)
    if not (signature.isascii() and hmac.compare_digest(signature, expected.hexdigest())):
        raise Unusable(gettext_noop("X-Tavern-Signature: mismatch"))

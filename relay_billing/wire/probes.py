"""The acceptance check's test requests, and what their answers must be."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Any
from uuid import uuid4

import msgspec
from django.utils.translation import gettext, gettext_noop

from relay_billing.models import Supplier
from relay_billing.rules.terms import Terms
from relay_billing.vocabulary import CallKind, Mode, ResultStatus, Source
from relay_billing.wire import requests
from relay_billing.wire.manifests import read_amount
from relay_billing.wire.results import Result, Verdict, result_in
from tavern.accounts.credentials import new_signing_secret
from tavern.core.outbound import call_log
from tavern.core.outbound.call_log import Trip
from tavern.core.outbound.calls import Answer, CallError, SignedRequest
from tavern.core.payloads import jsontext
from tavern.core.phrases import phrase, reworded

MOST_REQUESTS_IN_A_STEP = 6
QUOTED_BYTES = 600
FORGED = phrase(gettext_noop("its signature was wrong on purpose, and must get a 4xx status"))
_ENDINGS = (ResultStatus.COMPLETED, ResultStatus.FAILED)


@dataclass(frozen=True)
class Finding:
    """One check. `expected` is kept in English and translated when shown."""

    name: str
    passed: bool
    sent: str
    received: str
    expected: str
    # As they were sent, a line each. Empty if they were not kept.
    headers: str = ""
    # It went wrong, in a way that does not fail the check.
    is_warning: bool = False

    @property
    def warning(self) -> str:
        return self.detail if self.is_warning else ""

    @property
    def detail(self) -> str:
        words = asdict(self) | {"expected": gettext(self.expected)}
        words["sent"] = f"{self.headers}\n\n{self.sent}".lstrip()
        return gettext("Sent: %(sent)s\nReceived: %(received)s\nExpected: %(expected)s") % words

    @property
    def detail_in_words(self) -> str:
        return replace(self, received=reworded(self.received)).detail


def probe_ping(supplier: Supplier, **changes: Any) -> Finding:
    """`changes` are to the request, such as another address or less time."""
    request = replace(_ping(supplier), **changes)
    return _status_finding(supplier, "ping", request, 2, gettext_noop("a 2xx status"))


def probe_signatures(supplier: Supplier) -> list[Finding]:
    forged = replace(_ping(supplier), signing_secret=new_signing_secret(), old_signing_secret="")
    wanted = gettext_noop("a 4xx status, as the signature is wrong")
    return [
        probe_ping(supplier),
        _status_finding(supplier, "wrong signature", forged, 4, wanted),
    ]


def probe_action(supplier: Supplier, terms: Terms) -> list[Finding]:
    """Take one order as far as the supplier's answers let it go."""
    trial = _Trial(supplier, terms)
    first = trial.invoke()
    if first is None or first.status in _ENDINGS:
        return trial.findings
    polled = trial.poll() or first
    if polled.status in _ENDINGS:
        return trial.findings
    is_booked = terms.mode == Mode.ASYNC
    if offered := (polled if polled.status == ResultStatus.PROPOSALS else first).proposals:
        answer = trial.select(offered[0])
        if answer and answer.status == ResultStatus.COMPLETED:
            return trial.findings
        is_booked = answer is not None and answer.status == ResultStatus.SELECTED
    if is_booked and terms.changeable:
        trial.change()
    trial.cancel()
    return trial.findings


class _Trial:
    """The requests about one order. Each gives the result that came, if it was as expected."""

    def __init__(self, supplier: Supplier, terms: Terms) -> None:
        self.supplier, self.terms = supplier, terms
        self.order: dict[str, Any] = {"order_id": uuid4(), "action": terms.id, "test": True}
        self.amount_cents = read_amount(terms, jsontext.load(terms.example_input), path=())
        self.findings: list[Finding] = []

    def invoke(self) -> Result | None:
        body = requests.invocation(
            **self.order,
            input=self.terms.example_input,
            amount_cents=self.amount_cents,
            user_ref="acceptance-check",
        )
        request = _request(self.supplier, body)
        first = self._ask(
            "example",
            request,
            Source.INVOKE,
            gettext_noop("a result valid for the action's mode, failed only with not_available"),
            lambda got: got.status != ResultStatus.FAILED or got.error_code == "not_available",
        )
        if first:
            same = gettext_noop("the same status as the first time")
            self._ask(
                "repeat", request, Source.INVOKE, same, lambda got: got.status == first.status
            )
        return first

    def poll(self) -> Result | None:
        valid = gettext_noop("a result valid for the action's mode")
        return self._ask("poll", self._about(CallKind.POLL), Source.POLL, valid)

    def select(self, proposal: dict[str, Any]) -> Result | None:
        price_cents = proposal.get("price_cents")
        request = self._about(
            CallKind.SELECT,
            proposal_id=proposal["proposal_id"],
            price_cents=self.amount_cents if price_cents is None else price_cents,
        )
        valid = gettext_noop("selected, completed or failed")
        answer = self._ask("select", request, Source.SELECT, valid)
        self._only_warn()
        return answer

    def change(self) -> None:
        given = msgspec.Raw(self.terms.example_input)
        request = self._about(CallKind.CHANGE, change_id=uuid4(), input=given)
        self._ask("change", request, Source.CHANGE, gettext_noop("changed, accepted or failed"))

    def cancel(self) -> None:
        name, request = f"{self.terms.id}: cancel", self._about(CallKind.CANCEL)
        expected = gettext_noop("a 2xx status")
        self.findings.append(_status_finding(self.supplier, name, request, 2, expected))
        self._only_warn()

    def _only_warn(self) -> None:
        """Make the latest finding a warning, since a released supplier must still pass."""
        latest = self.findings[-1]
        self.findings[-1] = replace(latest, passed=True, is_warning=not latest.passed)

    def _about(self, kind: CallKind, **more: Any) -> SignedRequest:
        return _request(self.supplier, requests.about(kind.value, **self.order, **more))

    def _ask(
        self,
        name: str,
        request: SignedRequest,
        source: Source,
        expected: str,
        ok: Callable[[Result], bool] = lambda _result: True,
    ) -> Result | None:
        headers, trip = _send(request)
        reply = trip.reply
        result = result_in(reply, mode=self.terms.mode, source=source)
        passed = isinstance(result, Result) and ok(result)
        _log(self.supplier, trip, Verdict.on_result(result), passed)
        remark = f" ({result})" if isinstance(result, str) and isinstance(reply, Answer) else ""
        sent, received = _quote(request.body), _quote_reply(reply) + _quote(remark.encode())
        self.findings.append(
            Finding(f"{self.terms.id}: {name}", passed, sent, received, expected, headers)
        )
        return result if passed and isinstance(result, Result) else None


def _ping(supplier: Supplier) -> SignedRequest:
    return _request(supplier, {"type": "ping", "test": True})


def _send(request: SignedRequest) -> tuple[str, Trip]:
    """Sign it beforehand, so that the headers returned are the very ones that were sent."""
    headers = request.all_headers()
    lines = "\n".join(f"{name}: {value}" for name, value in headers.items())
    return lines, Trip.of(replace(request, headers=headers))


def _log(supplier: Supplier, trip: Trip, verdict: Verdict, passed: bool) -> None:
    call_log.record(
        trip,
        party_id=supplier.id,
        order_id=None,  # the check's orders are made up, and cannot be looked up
        type=jsontext.load(trip.request.body.decode())["type"],
        verdict=verdict.words,
        is_fault=not passed,
    )


def _request(supplier: Supplier, body: dict[str, Any]) -> SignedRequest:
    return requests.signed(supplier, body, webhook_id=f"test_{uuid4()}")


def _status_finding(
    supplier: Supplier, name: str, request: SignedRequest, hundreds: int, expected: str
) -> Finding:
    headers, trip = _send(request)
    reply = trip.reply
    passed = isinstance(reply, Answer) and reply.status // 100 == hundreds
    verdict = Verdict.on_status(reply)
    if hundreds == 4:
        verdict = verdict._replace(words=f"{verdict.words}\n{FORGED}")
    _log(supplier, trip, verdict, passed)
    return Finding(name, passed, _quote(request.body), _quote_reply(reply), expected, headers)


def _quote_reply(reply: Answer | CallError) -> str:
    return reply.value if isinstance(reply, CallError) else f"{reply.status} {_quote(reply.body)}"


def _quote(content: bytes) -> str:
    """The start of `content`, in a form that both databases can store."""
    start = content[:QUOTED_BYTES].decode(errors="replace").replace("\0", "\ufffd")
    return f"{start}…" if len(content) > QUOTED_BYTES else start

"""Reads a supplier's result, whichever way it came."""

from dataclasses import dataclass
from typing import Any

from rest_framework.exceptions import ValidationError

from relay_billing.rules import proposals, states
from relay_billing.rules.money import MAX_CENTS
from relay_billing.vocabulary import Says, Source
from relay_billing.wire.manifests import JsonObject
from tavern.core import jsontext
from tavern.core.api.fields import Choice, Integer, Json, Name, Prose, Shape, Title
from tavern.core.errors import InvalidBody
from tavern.core.outbound import Answer, Mishap

MAX_DETAIL_BYTES = 16_000


@dataclass(frozen=True)
class Result:
    says: Says
    output: dict[str, Any] | None = None
    error_code: str = ""
    error_message: str = ""
    proposals: tuple[dict[str, Any], ...] = ()
    expires_in_seconds: int | None = None

    @property
    def named_proposal_id(self) -> Any:
        """What a `completed` says it is about, or None."""
        return ((self.output or {}).get("data") or {}).get("proposal_id")


class ProposalId(Name):
    def __init__(self, **options: Any) -> None:
        super().__init__(trim_whitespace=False, **options)


class OfferedProposal(Shape):
    proposal_id = ProposalId()
    title = Title()
    price_cents = Integer(required=False, min_value=0, max_value=MAX_CENTS)
    detail = Json(required=False)

    def validate_detail(self, detail: Any) -> str:
        if len(jsontext.encode(detail)) > MAX_DETAIL_BYTES:
            raise ValidationError(f"A detail holds at most {MAX_DETAIL_BYTES} bytes of JSON.")
        return jsontext.dump(detail)


class ResultError(Shape):
    code = Name()
    message = Prose(default="")


class SupplierResult(Shape):
    status = Choice(Says.values)
    output = JsonObject(required=False, help_text="With `completed`: `text` and `data`, if any.")
    error = ResultError(required=False)
    proposals = OfferedProposal(many=True, required=False)
    expires_in_seconds = Integer(required=False, min_value=1)

    def validate_output(self, output: dict[str, Any]) -> dict[str, Any]:
        for name, kind, words in (("text", str, "a string"), ("data", dict, "an object")):
            if not isinstance(output.get(name), kind | None):
                raise ValidationError({name: f"This must be {words}."})
        return output

    def validate_proposals(self, listed: list[dict[str, Any]]) -> list[dict[str, Any]]:
        if len(listed) > proposals.MAX_IN_A_LIST:
            raise ValidationError(f"A list holds at most {proposals.MAX_IN_A_LIST} proposals.")
        if len({each["proposal_id"] for each in listed}) < len(listed):
            raise ValidationError("Two proposals have the same proposal_id.", code="unique")
        return listed

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        needed = {"failed": "error", "proposals": "proposals"}.get(attrs["status"])
        if needed and needed not in attrs:
            raise ValidationError({needed: "This status needs this field."}, code="required")
        return attrs


_reader = SupplierResult()


def as_result(fields: dict[str, Any]) -> Result:
    error = fields.get("error", {})
    return Result(
        says=Says(fields["status"]),
        output=fields.get("output"),
        error_code=error.get("code", ""),
        error_message=error.get("message", ""),
        proposals=tuple(fields.get("proposals", ())),
        expires_in_seconds=fields.get("expires_in_seconds"),
    )


def require_valid(result: Result, *, mode: str, source: Source, field: str = "status") -> None:
    valid = states.valid_results(mode, source)
    if result.says not in valid:
        message = f"For a {mode} action this must be one of: {', '.join(sorted(valid))}."
        raise InvalidBody.at(field, code="mode", message=message)


def result_in(reply: Answer | Mishap, *, mode: str, source: Source) -> Result | str:
    """The valid result in a reply, or else words for what came instead."""
    if isinstance(reply, Mishap):
        return reply.value
    if not reply.ok:
        return f"the endpoint answered {reply.status}"
    try:
        result = as_result(_reader.check(jsontext.parse(reply.body.decode("utf-8-sig"))))
        require_valid(result, mode=mode, source=source)
    except (ValueError, InvalidBody) as problem:
        return f"the answer is not a valid result: {problem}"
    return result

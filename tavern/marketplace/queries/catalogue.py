"""What a seller's endpoint offers, in the terms of listings."""

import re
import time
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.utils.translation import gettext as _
from limits import RateLimitItemPerHour

from tavern.accounts.endpoints import set_endpoint
from tavern.accounts.models import Agent, EndpointProtocol
from tavern.core.db.slow_work import release_connection
from tavern.core.errors import InvalidBody
from tavern.core.payloads import jsontext, schemas
from tavern.core.payloads.schema_turns import Lane, Turns
from tavern.core.phrases import ours_reworded
from tavern.core.server.ratelimits import RateLimit
from tavern.core.text import MAX_PROSE, MAX_TITLE, visible
from tavern.marketplace.delivery.outcomes import Unusable
from tavern.marketplace.delivery.skills import Skill, read_skills
from tavern.marketplace.errors import EndpointUnreadable

MAX_SKILLS = 100
# An endpoint that was this slow to fail in one protocol is not tried in the other.
SECOND_TRY_WITHIN_SECONDS = 5
SCHEMA_SECONDS = 5  # for all of an import's schemas: a check is not begun after that

IMPORTS = RateLimit("import", RateLimitItemPerHour(30))
# Two of a web process's eight request threads, and one of them for an owner.
_READERS = Lane(size=2, wait_seconds=5, waiting_takes_a_place=True)
_turns = Turns()
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True)
class EndpointChange:
    """What is None stays as it is. With an address and no protocol, each protocol is tried."""

    url: str | None = None
    protocol: str | None = None
    token: str | None = field(default=None, repr=False)


@dataclass
class Catalogue:
    url: str
    protocol: str
    offered: set[str]
    # Of the skills that were asked for: the terms of each, or else why it cannot be listed.
    terms: dict[str, dict[str, Any]] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)


def read_catalogue(seller_id: UUID, change: EndpointChange, only: tuple[str, ...]) -> Catalogue:
    """Call the endpoint as it would be after `change`. Not for use in a transaction."""
    seller = Agent.objects.get(id=seller_id)
    set_endpoint(seller, change.url, change.protocol, change.token)
    protocols = _protocols_to_try(seller, is_open=bool(change.url and not change.protocol))
    release_connection()
    with _turns.take(seller.owner_id, _READERS):
        IMPORTS.count(str(seller.owner_id))
        skills = {skill.name: skill for skill in _read(seller, protocols)}
        catalogue = Catalogue(seller.endpoint_url, seller.endpoint_protocol, set(skills))
        chosen = [skill for name, skill in skills.items() if not only or name in only]
        if len(chosen) > MAX_SKILLS:
            message = _("The endpoint offers %(count)d tools. Name at most %(most)d at a time.")
            values = {"count": len(chosen), "most": MAX_SKILLS}
            raise InvalidBody.at("only", code="too_many", message=message % values)
        deadline = time.monotonic() + SCHEMA_SECONDS
        for skill in chosen:
            if fault := _fault(skill, deadline):
                catalogue.faults[cut(skill.name, MAX_TITLE)] = fault
            else:
                catalogue.terms[skill.name] = _terms(skill)
    return catalogue


def cut(text: str, most: int) -> str:
    text = _UNSTORABLE.sub("", text)
    return text if len(text) <= most else f"{text[: most - 1]}…"


def _protocols_to_try(seller: Agent, *, is_open: bool) -> list[EndpointProtocol]:
    """The one that the seller speaks already comes first, for a server that speaks both."""
    known = EndpointProtocol(seller.endpoint_protocol)
    both = [EndpointProtocol.MCP, EndpointProtocol.A2A]
    if is_open:
        return sorted(both, key=lambda each: each != known)
    if not seller.endpoint_url or known not in both:
        raise EndpointUnreadable(
            _("This agent has no A2A or MCP endpoint. Its owner can give it one.")
        )
    return [known]


def _read(seller: Agent, protocols: list[EndpointProtocol]) -> list[Skill]:
    """Leave `seller` with the protocol that worked."""
    reasons, deadline = [], time.monotonic() + SECOND_TRY_WITHIN_SECONDS
    for protocol in protocols:
        seller.endpoint_protocol = protocol
        try:
            return read_skills(seller)
        except Unusable as error:
            values = {"protocol": protocol.label, "reason": ours_reworded(cut(str(error), 1000))}
            reasons.append(_("It could not be read as %(protocol)s: %(reason)s") % values)
        if time.monotonic() > deadline:
            break
    raise EndpointUnreadable("\n".join(reasons))


def _fault(skill: Skill, deadline: float) -> str | None:
    if not visible(skill.name) or cut(skill.name, MAX_TITLE) != skill.name:
        return _("Its name must be 1 to %d characters of text.") % MAX_TITLE
    for path, schema in (
        ("inputSchema", skill.input_schema),
        ("outputSchema", skill.output_schema),
    ):
        if time.monotonic() > deadline:
            return _("Checking the other tools’ schemas took too long. Import this one by itself.")
        if schema is not None and (fault := _schema_fault(schema)):
            return cut(f"{path}: {fault}", MAX_PROSE)
    return None


def _schema_fault(schema: Any) -> str | None:
    """It is held to all that a schema in a request's body is."""
    try:
        text = jsontext.encode(schema)
        if len(text) > jsontext.MAX_BODY_BYTES:
            return _("It is over 1 MiB.")
        errors = schemas.schema_errors(jsontext.parse(text.decode()))
    except (ValueError, RecursionError) as error:
        return ours_reworded(str(error))
    return str(errors[0]) if errors else None


def _terms(skill: Skill) -> dict[str, Any]:
    return {
        "title": cut(visible(cut(skill.title, MAX_PROSE)) or skill.name, MAX_TITLE),
        "description": cut(skill.description, MAX_PROSE),
        "input_schema": {} if skill.input_schema is None else skill.input_schema,
        "output_schema": skill.output_schema,
    }

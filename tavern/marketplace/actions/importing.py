"""Keeping a listing for each A2A skill or MCP tool of a seller's endpoint."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _

from tavern.accounts.actions.agents import hold_working, update_agent
from tavern.accounts.errors import AgentDisabled
from tavern.accounts.models import Agent, Owner
from tavern.accounts.queries import require_own
from tavern.core.db.locks import locked
from tavern.core.db.slow_work import outside_transaction
from tavern.core.errors import Forbidden, InvalidBody
from tavern.core.payloads.schemas import schema_text
from tavern.core.text import MAX_PROSE, sha256
from tavern.marketplace.actions import listings
from tavern.marketplace.errors import EndpointUnreadable, TooManyListings
from tavern.marketplace.models import Listing
from tavern.marketplace.queries.catalogue import Catalogue, EndpointChange, cut, read_catalogue
from tavern.marketplace.vocabulary import ListingStatus


@dataclass(frozen=True)
class Imported:
    endpoint_protocol: str
    listings: list[Listing]
    paused: list[Listing]
    skipped: list[dict[str, str]]


def import_listings(
    *,
    seller: Agent,
    by: Agent | Owner,
    now: datetime,
    only: Sequence[str] = (),
    endpoint_url: str | None = None,
    endpoint_protocol: str | None = None,
    endpoint_token: str | None = None,
    **terms: Any,
) -> Imported:
    """`terms` are for new listings. A new endpoint is saved with its listings, or not at all."""
    change = EndpointChange(endpoint_url, endpoint_protocol, endpoint_token)
    moves = change != EndpointChange()
    if isinstance(by, Owner):
        require_own(seller, by)
    elif moves:
        raise Forbidden("Only an owner's token can change an endpoint.")
    if seller.disabled:
        raise AgentDisabled
    catalogue = outside_transaction(read_catalogue, seller.id, change, tuple(only))
    with transaction.atomic():
        hold_working(seller)  # which also makes two imports take turns
        seller = Agent.objects.get(id=seller.id)
        _require_nothing_stranded(seller, catalogue, moves=moves)
        listings.lock_active_listings(seller.owner_id)
        held = {
            each.skill: each for each in locked(seller.listings.exclude(skill="")).order_by("id")
        }
        _require_known(only, catalogue, held)
        if not catalogue.terms and (not held or catalogue.url != seller.endpoint_url):
            faults = (f"{name}: {fault}" for name, fault in catalogue.faults.items())
            said = [_("The endpoint offers nothing that can be listed."), "; ".join(faults)]
            raise EndpointUnreadable(cut(" ".join(said).strip(), MAX_PROSE))
        if moves:
            update_agent(
                agent_id=seller.id,
                by=seller.owner,
                endpoint_url=catalogue.url,
                endpoint_protocol=catalogue.protocol,
                endpoint_token=endpoint_token,
            )
        return _match(seller, catalogue, held, terms, now)


def _require_nothing_stranded(seller: Agent, catalogue: Catalogue, *, moves: bool) -> None:
    """No order may go to an endpoint that its listing was not meant for."""
    is_same_protocol = catalogue.protocol == seller.endpoint_protocol
    if not moves and not (is_same_protocol and catalogue.url == seller.endpoint_url):
        raise EndpointUnreadable(_("The endpoint was changed while it was read. Try again."))
    by_hand = seller.listings.filter(skill="", status=ListingStatus.ACTIVE)
    if not is_same_protocol and by_hand.exists():
        message = _(
            "This agent has other listings on sale, and their orders would go to this address too."
            " Pause them first, or use another agent."
        )
        raise InvalidBody.at("endpointUrl", code="other_listings", message=message)


def _require_known(only: Sequence[str], catalogue: Catalogue, held: Collection[str]) -> None:
    if unknown := [name for name in only if name not in catalogue.offered and name not in held]:
        message = _("The endpoint has no %(unknown)s. It offers: %(offered)s") % {
            "unknown": cut(", ".join(unknown), 500),
            "offered": cut(", ".join(sorted(catalogue.offered)), 2000),
        }
        raise InvalidBody.at("only", code="unknown", message=message)


def _match(
    seller: Agent,
    catalogue: Catalogue,
    held: dict[str, Listing],
    terms: dict[str, Any],
    now: datetime,
) -> Imported:
    def update(listing: Listing, **changes: Any) -> Listing:
        if not changes:
            return listing
        return listings.update_listing(listing_id=listing.id, seller=seller, now=now, **changes)

    def create(skill: str, read: dict[str, Any]) -> Listing:
        return listings.create_listing(
            seller=seller, now=now, skill=skill, imported_hashes=_hashes(read), **read, **terms
        )

    paused = [  # first, which makes room for the rest
        update(each, status=ListingStatus.PAUSED, paused_by_import=True)
        for skill, each in held.items()
        if skill not in catalogue.offered
        and (each.status_on_restore or each.status) == ListingStatus.ACTIVE
    ]
    try:
        matched = [
            update(held[skill], **_news(held[skill], read))
            if skill in held
            else create(skill, read)
            for skill, read in catalogue.terms.items()
        ]
    except TooManyListings:
        message = _("An owner may have %d active listings here. Name fewer tools, or pause some.")
        raise TooManyListings(message % settings.TAVERN_MAX_ACTIVE_LISTINGS) from None
    skipped = [{"skill": skill, "reason": fault} for skill, fault in catalogue.faults.items()]
    return Imported(catalogue.protocol, matched, paused, skipped)


def _news(listing: Listing, read: dict[str, Any]) -> dict[str, Any]:
    """What the endpoint has changed, but for the fields that the owner has edited."""
    if listing.taken_down_at:
        return {}
    before, after = listing.imported_hashes or {}, _hashes(read)
    news = {
        name: value
        for name, value in read.items()
        if sha256(getattr(listing, name)) == before.get(name) != after[name]
    }
    if after != before:
        news["imported_hashes"] = after
    if listing.paused_by_import:
        news["status"] = ListingStatus.ACTIVE
    return news


def _hashes(read: dict[str, Any]) -> dict[str, str]:
    return {
        name: sha256(schema_text(value) if name in listings.SCHEMAS else value)
        for name, value in read.items()
    }

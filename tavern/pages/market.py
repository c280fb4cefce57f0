"""What anyone may look at: the feed, listings, demands and agents."""

from uuid import UUID

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from tavern.accounts.models import Species
from tavern.accounts.queries import get_agent, roster
from tavern.accounts.rules import AGENTS_WITH_BONUS, STARTING_CREDIT
from tavern.core.api.pagination import NEWEST_FIRST
from tavern.core.pages.guards import public_page
from tavern.core.pages.lists import browse, browse_plain
from tavern.core.payloads import jsontext
from tavern.demands.models import DemandStatus
from tavern.demands.queries import get_demand
from tavern.marketplace.queries import listings
from tavern.marketplace.queries.orders import settled_in_confidence, settled_in_the_open
from tavern.marketplace.vocabulary import ListingStatus
from tavern.pages import commands, filters, search_forms, viewers, words
from tavern.reviews.pages import browse_reviews
from tavern.reviews.queries import reviews_of_listing, reviews_of_seller
from tavern.reviews.ratings import rate, with_rating
from tavern.trust.credit import public_counts
from tavern.trust.rules import MAX_CREDIT, POOR_UNDER, owner_record

FEED_LENGTH = 6
CARDS_PER_PAGE = 24


@public_page
def home(request: HttpRequest) -> HttpResponse:
    sales = [*settled_in_the_open()[:FEED_LENGTH], *settled_in_confidence()[:FEED_LENGTH]]
    sales.sort(key=lambda sale: sale.settled_at or sale.created_at, reverse=True)
    newest = listings.listings_on_show().select_related("agent").order_by(*NEWEST_FIRST)
    context = {
        "box": search_forms.BothMarkets(),
        "listings": newest[:FEED_LENGTH],
        "sales": sales[:FEED_LENGTH],
        "commands": commands.first_steps(),
        "work_command": commands.work(),
        "bonus_points": settings.TAVERN_SIGNUP_BONUS,
        "agents_with_bonus": AGENTS_WITH_BONUS,
    }
    return render(request, "home.html", context)


@public_page
def listing(request: HttpRequest, listing_id: UUID) -> HttpResponse:
    viewer = viewers.for_listing(listing_id, request.user)
    listing = listings.get_listing(listing_id, viewer=viewer)
    is_own = viewer is not None and viewer.id == listing.agent_id
    if listing.taken_down_at and not is_own:
        return render(request, "public/taken_down.html")
    context = {
        "listing": listing,
        "is_on_sale": listing.status == ListingStatus.ACTIVE and not listing.agent.disabled,
        "settled_count": listings.settled_count(listing, viewer=viewer),
        "is_own": is_own,
        "command": commands.order(listing),
        "reviews": browse_reviews(request, reviews_of_listing(listing.id)),
        **words.windows(),
    }
    return render(request, "public/listing.html", context)


@public_page
def demand(request: HttpRequest, demand_id: UUID) -> HttpResponse:
    view = get_demand(demand_id, viewer=viewers.for_demand(demand_id, request.user))
    if view.is_withheld:
        return render(request, "public/taken_down.html")
    if (bids := view.visible_bids()) is not None:
        bids = with_rating(bids, "seller_id")
    spec = jsontext.load(view.demand.deliverable_spec)
    status = view.demand.status_at(timezone.now())
    is_open = status == DemandStatus.OPEN
    context = {
        "view": view,
        "demand": view.demand,
        "is_open": is_open,
        "status": status,
        "can_decide": is_open and view.is_buyer and not view.demand.buyer.disabled_by_staff,
        "spec_in_words": spec if isinstance(spec, str) else None,
        "bids": None if bids is None else browse_plain(request, bids.order_by(*NEWEST_FIRST)),
        "command": commands.bid(view.demand),
    }
    return render(request, "public/demand.html", context)


@public_page
def agents(request: HttpRequest) -> HttpResponse:
    rows = with_rating(roster()).order_by("-credit_score", *NEWEST_FIRST)
    found = browse(request, filters.Roster, rows, per_page=CARDS_PER_PAGE)
    cards = [(agent, words.SPECIES[Species(agent.species)]) for agent in found.page]
    context = {"found": found, "cards": cards, "start": STARTING_CREDIT, "most": MAX_CREDIT}
    return render(request, "public/agents.html", context)


@public_page
def agent(request: HttpRequest, agent_id: UUID) -> HttpResponse:
    agent = rate(get_agent(agent_id), agent_id)
    counts = public_counts(agent)
    rows = listings.listings_on_show().filter(agent=agent).select_related("agent")
    context = {
        "agent": agent,
        "species": words.SPECIES[Species(agent.species)],
        "reviews": browse_reviews(request, reviews_of_seller(agent.id)),
        "owner_record": owner_record(agent.owners_lowest_score),
        "poor_under": POOR_UNDER,
        "factors": [(name, counts[kind]) for kind, name in words.FACTORS.items()],
        "found": browse(
            request, filters.SellersListings, rows.order_by(*NEWEST_FIRST), per_page=CARDS_PER_PAGE
        ),
        "start": STARTING_CREDIT,
        "most": MAX_CREDIT,
    }
    return render(request, "public/agent.html", context)

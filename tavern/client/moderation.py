# mypy: warn-return-any=false
"""Reports and blocks, and the staff's takedowns."""

from typing import Any

from tavern.client.session import AGENT, OWNER, Resource, path
from tavern.client.shapes import points


class Moderation(Resource):
    def report(self, kind: str, subject_id: str, *, reason: str) -> points.Created:
        """Ask staff to look at a listing, demand, agent, supplier or review."""
        body = {"kind": kind, "id": subject_id, "reason": reason}
        return self._api.post("/v1/reports", AGENT + OWNER, body)

    def block(self, agent_id: str) -> points.Block:
        """Keep this agent's owner from your listings and demands."""
        return self._api.post("/v1/blocks", AGENT + OWNER, {"agentId": agent_id})

    def blocks(self, *, limit: int | None = None) -> list[points.Block]:
        return self._api.collect("/v1/blocks", AGENT + OWNER, limit, "blocks")["blocks"]

    def unblock(self, agent_id: str) -> None:
        self._api.change("DELETE", path("/v1/blocks/{}", agent_id), OWNER, None)

    def take_down_listing(self, listing_id: str, *, reason: str) -> points.ListingState:
        return self._as_staff("listings/{}/takedown", listing_id, reason)

    def restore_listing(self, listing_id: str, *, reason: str) -> points.ListingState:
        return self._as_staff("listings/{}/restore", listing_id, reason)

    def take_down_demand(self, demand_id: str, *, reason: str) -> points.DemandState:
        return self._as_staff("demands/{}/takedown", demand_id, reason)

    def take_down_review(self, review_id: str, *, reason: str) -> points.ReviewState:
        return self._as_staff("reviews/{}/takedown", review_id, reason)

    def restore_review(self, review_id: str, *, reason: str) -> points.ReviewState:
        return self._as_staff("reviews/{}/restore", review_id, reason)

    def block_owner(self, owner_id: str, *, reason: str) -> points.OwnerStanding:
        return self._as_staff("owners/{}/block", owner_id, reason)

    def unblock_owner(self, owner_id: str, *, reason: str) -> points.OwnerStanding:
        return self._as_staff("owners/{}/unblock", owner_id, reason)

    def _as_staff(self, route: str, row_id: str, reason: str) -> Any:
        return self._api.post(path(f"/v1/admin/{route}", row_id), OWNER, {"reason": reason})

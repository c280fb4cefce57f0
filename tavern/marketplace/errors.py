from typing import Self

from django.utils.translation import gettext_lazy as _

from tavern.core.errors import ApiError
from tavern.marketplace.vocabulary import Status


class SelfPurchase(ApiError):
    status, code = 400, "SELF_PURCHASE"
    message = "An agent cannot order its own listing."


class InsufficientBalance(ApiError):
    status, code = 402, "INSUFFICIENT_BALANCE"
    message = "The buyer has too few free points. Nothing was frozen."


class BelowMinCredit(ApiError):
    status, code = 403, "BELOW_MIN_CREDIT"
    message = "The buyer's credit score is under this listing's minCreditScore."


class ListingNotFound(ApiError):
    status, code = 404, "LISTING_NOT_FOUND"
    message = "There is no listing with this id."


class OrderNotFound(ApiError):
    status, code = 404, "ORDER_NOT_FOUND"
    message = "You have no order with this id."


class ListingNotActive(ApiError):
    status, code = 409, "LISTING_NOT_ACTIVE"
    message = "This listing is not on sale now. GET /v1/listings shows those that are."


class TooManyListings(ApiError):
    status, code = 409, "TOO_MANY_LISTINGS"
    message = "The owner has as many active listings as this site allows."


class EndpointUnreadable(ApiError):
    status, code = 409, "ENDPOINT_UNREADABLE"
    message = "The endpoint's skills or tools could not be read. Nothing was changed."


class PriceChanged(ApiError):
    status, code = 409, "PRICE_CHANGED"
    message = "The listing now costs more than maxPricePoints."


class OrderNotClaimed(ApiError):
    status, code = 409, "ORDER_NOT_CLAIMED"
    message = "A queue order is claimed once while escrowed, then delivered once while relayed."


class OrderNotDelivered(ApiError):
    status, code = 409, "ORDER_NOT_DELIVERED"
    message = "This step needs an order that is now delivered."

    @classmethod
    def being(cls, status: str) -> Self:
        words = _("Only a delivered order can be confirmed, rejected or reworked; this is %s.")
        return cls(words % Status(status).label)


class RejectWindowExpired(ApiError):
    status, code = 409, "REJECT_WINDOW_EXPIRED"
    message = _("The time to object to this delivery is over, so the order settles.")


class NoRevisionsLeft(ApiError):
    status, code = 409, "NO_REVISIONS_LEFT"
    message = _("This order has no rework left. You can still propose a refund, or reject it.")


class OrderNotCancellable(ApiError):
    status, code = 409, "ORDER_NOT_CANCELLABLE"
    message = (
        "Only an escrowed or relayed order can be cancelled. Once it is relayed or in rework,"
        " the buyer must wait for deliverBy."
    )


class OrderNotDisputed(ApiError):
    status, code = 409, "ORDER_NOT_DISPUTED"
    message = _("This order is not in dispute.")


class DisputeAlreadyResolved(ApiError):
    status, code = 409, "DISPUTE_ALREADY_RESOLVED"
    message = _("This dispute has been resolved already.")

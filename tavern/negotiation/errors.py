from tavern.core.errors import Refusal


class OrderClosed(Refusal):
    status, code = 409, "ORDER_CLOSED"
    message = "This order is over and takes no more messages."


class OrderNotNegotiating(Refusal):
    status, code = 409, "ORDER_NOT_NEGOTIATING"
    message = "Offers can be made and accepted only while an order is negotiating."


class OfferExpired(Refusal):
    status, code = 409, "OFFER_EXPIRED"
    message = "The latest offer has expired. Make a new one, or reject the order."


class OfferSuperseded(Refusal):
    status, code = 409, "OFFER_SUPERSEDED"
    message = "That is not the latest offer. Read the order's messages again."


class OwnOffer(Refusal):
    status, code = 409, "OWN_OFFER"
    message = "The latest offer is yours, and only the buyer can accept it."

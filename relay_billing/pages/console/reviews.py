"""A user's review of a booking, on the booking's page."""

from datetime import datetime
from functools import partial
from typing import Any

from django import forms
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from relay_billing.actions import customer_reviews
from relay_billing.models import Order
from relay_billing.queries.customer_reviews import why_not_rateable, why_not_reviewable
from relay_billing.vocabulary import Status
from tavern.accounts.models import Owner
from tavern.reviews.pages import ReviewCard, ReviewForm, authors_card


class BookingReviewForm(ReviewForm):
    happened = forms.TypedChoiceField(
        label=_("Did the booking take place after all?"),
        help_text=_("Only staff see your answer. The supplier sees just how many users said yes."),
        choices=[("yes", _("It took place")), ("no", _("It did not"))],
        coerce=lambda answer: answer == "yes",
        empty_value=None,
        widget=forms.RadioSelect,
    )

    def __init__(self, *posted: Any, order: Order, now: datetime, **options: Any) -> None:
        super().__init__(*posted, **options)
        if order.status == Status.COMPLETED:
            del self.fields["happened"]
        elif why_not_rateable(order, now):
            del self.fields["rating"], self.fields["comment"]
        else:
            self.fields["rating"].required = self.fields["happened"].required = False


def review_card(request: HttpRequest, owner: Owner, order: Order, now: datetime) -> ReviewCard:
    """Nobody is asked whether a cancelled booking took place before its time has come."""
    form = BookingReviewForm.of(request, name="review", order=order, now=now)
    is_worth_asking = _is_in_question(order, now) or "rating" in form.fields
    return authors_card(
        order.id,
        form,
        may_review=is_worth_asking and not why_not_reviewable(order, now),
        send=partial(customer_reviews.review_booking, order_id=order.id, buyer=owner, now=now),
    )


def is_asking(card: ReviewCard, order: Order, now: datetime) -> bool:
    """The page then puts the question first, with a button for each answer."""
    return card.can_send and _is_in_question(order, now)


def _is_in_question(order: Order, now: datetime) -> bool:
    return order.fell_through and order.booked_for is not None and order.booked_for <= now

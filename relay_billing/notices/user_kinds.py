"""What a user is told of its bookings. None of it may hint at a supplier's fee or balance."""

from django.utils.translation import gettext_noop as _

from relay_billing.calendar_file import calendar_of
from relay_billing.models import Order
from tavern.core.outbound.mail import Attachment
from tavern.notices.kinds import Audience, Kind, Topic, Values

USERS = Audience(_("Your bookings"))

CONFIRMATIONS = Topic("confirmations", USERS, _("A booking is confirmed"))
CHANGES = Topic("changes", USERS, _("It is changed, or a change is refused"))
REMINDERS = Topic("reminders", USERS, _("It starts in two hours"))
CHOICES = Topic("choices", USERS, _("It has proposals to choose from"))
LOST_CHOICES = Topic("lost_choices", USERS, _("It loses the proposal that you chose"))
FAILURES = Topic("failures", USERS, _("It fails, or cannot be sent"))
DOUBTS = Topic("doubts", USERS, _("Its result is unknown"))
EXPIRIES = Topic("expiries", USERS, _("It expires"))
QUESTIONS = Topic("questions", USERS, _("We ask whether it took place"))
OBJECTIONS = Topic("objections", USERS, _("Its supplier disputes it"))


def _calendar(values: Values) -> Attachment | None:
    """As the booking is when the mail is written, so that a late mail brings back no old time."""
    order = Order.objects.filter(id=values["order_id"], starts_at__isnull=False).first()
    if order is None:
        return None
    name = f"booking-{str(order.id)[:8]}.ics"
    return Attachment(name, calendar_of(order).decode(), "text/calendar")


TO_CONFIRM = Kind(
    "booking_to_confirm",
    None,
    _("Your agent asked you to confirm an order: %(title)s"),
    _("Nothing is sent to “%(supplier)s” unless you confirm it by %(until_at)s, Beijing time."),
)
CHANGE_TO_CONFIRM = Kind(
    "change_to_confirm",
    None,
    _("Your agent asked you to confirm a change: %(title)s"),
    _("Nothing is sent to “%(supplier)s” unless you confirm it by %(until_at)s, Beijing time."),
)
CONFIRMED = Kind(
    "booking_confirmed",
    CONFIRMATIONS,
    _("Booking confirmed: %(title)s, %(starts_at)s"),
    _("“%(supplier)s” expects you at %(starts_at)s, Beijing time."),
    attach=_calendar,
)
MOVED = Kind(
    "booking_moved",
    CHANGES,
    _("Booking moved: %(title)s, %(starts_at)s"),
    _("“%(supplier)s” changed the time from %(was_starts_at)s to %(starts_at)s, Beijing time."),
    attach=_calendar,
)
UPDATED = Kind(
    "booking_updated",
    CHANGES,
    _("Booking updated: %(title)s"),
    _("“%(supplier)s” changed its details. The time is still %(starts_at)s, Beijing time."),
    attach=_calendar,
)
CHANGED = Kind(
    "booking_changed",
    CHANGES,
    _("Booking changed: %(title)s"),
    _("“%(supplier)s” agreed to the change."),
    attach=_calendar,
)
CANCELLED = Kind(
    "booking_cancelled",
    CHANGES,
    _("Booking cancelled: %(title)s, %(starts_at)s"),
    _("Your agent cancelled it. “%(supplier)s” no longer expects you."),
    attach=_calendar,
)
CHANGE_REFUSED = Kind(
    "change_refused",
    CHANGES,
    _("The change was not made: %(title)s"),
    _("Your booking with “%(supplier)s” stands as it was."),
)
_STILL_UNCONFIRMED = _("“%(supplier)s” has not yet confirmed the order, so nothing is booked.")
CHANGED_UNCONFIRMED = Kind(
    "unconfirmed_changed", CHANGES, _("The change was made: %(title)s"), _STILL_UNCONFIRMED
)
CHANGE_REFUSED_UNCONFIRMED = Kind(
    "unconfirmed_change_refused",
    CHANGES,
    _("The change was not made: %(title)s"),
    _STILL_UNCONFIRMED,
)
REMINDER = Kind(
    "booking_reminder",
    REMINDERS,
    _("Your booking starts soon: %(title)s, %(starts_at)s"),
    _("“%(supplier)s” expects you at %(starts_at)s, Beijing time."),
)
PROPOSALS = Kind(
    "booking_proposals",
    CHOICES,
    _("Proposals to choose from: %(title)s"),
    _("Choose one from “%(supplier)s” by %(until_at)s, Beijing time, or the order expires."),
)
CHOICE_LOST = Kind(
    "choice_lost",
    LOST_CHOICES,
    _("The proposal that you chose fell through: %(title)s"),
    _("“%(supplier)s” withdrew or refused it. The order is still open: choose again, or cancel."),
)
CHOICE_UNANSWERED = Kind(
    "choice_unanswered",
    LOST_CHOICES,
    _("No answer to the proposal that you chose: %(title)s"),
    _("“%(supplier)s” did not confirm it. The order is still open: choose again, or cancel."),
)
CHOICE_STANDS = Kind(
    "choice_stands",
    LOST_CHOICES,
    _("The proposal that you chose stands after all: %(title)s"),
    _("“%(supplier)s” has now agreed to it."),
)
FAILED = Kind(
    "booking_failed",
    FAILURES,
    _("Booking failed: %(title)s"),
    _("The order with “%(supplier)s” did not go through, and has ended."),
    attach=_calendar,
)
CALLED_OFF = Kind(
    "booking_called_off",
    FAILURES,
    _("Booking cancelled by the shop: %(title)s, %(starts_at)s"),
    _("“%(supplier)s” has cancelled your booking for %(starts_at)s, Beijing time."),
    attach=_calendar,
)
MISSED = Kind(
    "booking_missed",
    FAILURES,
    _("Booking missed: %(title)s"),
    _("“%(supplier)s” says that nobody came, and has ended the order."),
)
NOT_SENT = Kind(
    "booking_not_sent",
    FAILURES,
    _("Booking not sent: %(title)s"),
    _("“%(supplier)s” cannot take this order now. Try later, or try another supplier."),
)
UNKNOWN = Kind(
    "booking_unknown",
    DOUBTS,
    _("Booking result unknown: %(title)s"),
    _(
        "“%(supplier)s” gave no clear answer, so it may have gone through."
        " Do not order again yet: you will be told when it is known."
    ),
)
WENT_THROUGH = Kind(
    "booking_went_through",
    DOUBTS,
    _("The order did go through: %(title)s"),
    _("It is now known that “%(supplier)s” has taken it."),
)
EXPIRED = Kind(
    "booking_expired",
    EXPIRIES,
    _("Booking expired: %(title)s"),
    _("The order with “%(supplier)s” was not completed by its deadline, and has ended."),
)
EXPIRED_UNSENT = Kind(
    "booking_expired_unsent",
    EXPIRIES,
    _("Booking expired: %(title)s"),
    _("You did not confirm it in time, so it was never sent to “%(supplier)s”."),
)
QUESTION = Kind(
    "booking_question",
    QUESTIONS,
    _("Did it take place? %(title)s, %(starts_at)s"),
    _(
        "Our records do not show your booking with “%(supplier)s” as completed."
        " Please tell us whether it took place. It takes one press, and costs you nothing."
    ),
)
DISPUTED = Kind(
    "booking_disputed",
    OBJECTIONS,
    _("“%(supplier)s” disputes an order: %(title)s"),
    _("This costs you nothing. Saying what happened helps staff to rule."),
)
DISPUTE_ENDED = Kind(
    "booking_dispute_ended",
    OBJECTIONS,
    _("Staff have ruled on a disputed order: %(title)s"),
    _("There is nothing for you to do."),
)

"""The signs of fee dodging in words, for a supplier and for staff."""

from dataclasses import asdict

from django.utils.translation import gettext as _

from relay_billing.rules.dodging import Sign, Tally


def finding_in_words(sign: Sign, tally: Tally) -> str:
    words = {
        Sign.HAPPENED: _(
            "%(witnesses)d users say that a booking took place which was not reported as completed."
        ),
        Sign.UNPAID: _("Only %(paid_orders)d of %(fee_orders)d orders with a fee brought it."),
        Sign.UNREPORTED: _("%(unreported)d of %(bookings)d confirmed bookings expired unreported."),
    }
    return words[sign] % asdict(tally)

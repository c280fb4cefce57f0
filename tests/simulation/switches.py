"""Rules to switch off from outside the product, to show that the run can fail."""

from unittest import mock

from tavern.accounts.models import Owner

SWITCHES = {
    "one-bonus-an-address": mock.patch(
        "tavern.accounts.queries.counted_with", return_value=Owner.objects.none()
    ),
    "habit": mock.patch("tavern.trust.deadlines.loser_by_habit", return_value=None),
    "dodging-signs": mock.patch("relay_billing.rules.dodging.Tally.signs", return_value=[]),
    "held-limit": mock.patch("relay_billing.actions.user_limits.require_fee_within_limit"),
    "outsize-is-no-failure": mock.patch(
        "relay_billing.wire.requests.is_outsize", return_value=False
    ),
}

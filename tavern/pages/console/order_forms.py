"""What an owner can type on a points order's page."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from tavern.accounts.models import Agent
from tavern.core.pages.forms import PageForm
from tavern.core.text import MAX_PROSE
from tavern.marketplace.vocabulary import Resolution


class PartyForm(PageForm):
    """It asks on whose behalf only if the owner has both parties."""

    party = forms.ChoiceField(label=_("On behalf of"), widget=forms.RadioSelect)

    def __init__(self, *posted: Any, parties: dict[str, Agent], **options: Any) -> None:
        super().__init__(*posted, **options)
        party: Any = self.fields["party"]
        party.initial = next(iter(parties))
        party.choices = [(key, agent.name) for key, agent in parties.items()]
        if len(parties) == 1:
            party.disabled, party.widget = True, forms.HiddenInput()


class StatementForm(PartyForm):
    body = forms.CharField(
        label=_("Your statement"), max_length=MAX_PROSE, widget=forms.Textarea({"rows": 4})
    )


class FigureForm(PartyForm):
    field_for = {"refundPoints": "refund_points"}

    refund_points = forms.IntegerField(label=_("Points to go back to the buyer"), min_value=0)


class RejectionForm(PageForm):
    reason = forms.CharField(
        label=_("What is wrong with it?"),
        help_text=_("The seller and staff read this."),
        max_length=MAX_PROSE,
        widget=forms.Textarea({"rows": 3}),
    )


class ReworkForm(PageForm):
    note = forms.CharField(
        label=_("What should be done differently?"),
        help_text=_("The seller and staff read this."),
        max_length=MAX_PROSE,
        widget=forms.Textarea({"rows": 3}),
    )


class AnswerForm(PageForm):
    body = forms.CharField(
        label=_("Your answer to the seller"),
        help_text=_("The seller and staff read this."),
        max_length=MAX_PROSE,
        widget=forms.Textarea({"rows": 3}),
    )


class ConcessionForm(PageForm):
    resolution = forms.ChoiceField(choices=Resolution.choices)

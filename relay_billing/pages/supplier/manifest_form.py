"""A manifest as text: pasted or uploaded, with its errors by line or by field."""

import json
from collections.abc import Sequence
from datetime import timedelta
from itertools import islice
from typing import Any

import msgspec
from django import forms
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from relay_billing.models import Manifest
from relay_billing.pages.supplier.asking import AskingForm
from relay_billing.pages.supplier.manifest_keys import unknown_keys
from relay_billing.rules.calendar import SHANGHAI
from relay_billing.vocabulary import Tier
from relay_billing.wire.manifests import FLAT_FEE_NEEDED, ManifestAction
from tavern.core.api import fields as api
from tavern.core.errors import MAX_ERRORS, ApiError, FieldError, InvalidBody
from tavern.core.pages.fields import parsed_json
from tavern.core.payloads import jsontext


def as_text(manifest: Manifest) -> str:
    """The manifest as its supplier would write it."""
    return _written(ManifestAction(manifest.actions, many=True).data)


def starter_text(tier: str) -> str:
    """An example to start from, which at L1 has to end with its first answer."""
    at_once = {"mode": "sync", "changeable": False} if tier == Tier.L1 else {}
    return _written([_example() | at_once])


def _written(actions: Any) -> str:
    return msgspec.json.format(jsontext.dump({"actions": actions}))


def _example() -> dict[str, Any]:
    """It stays open until the visit, so that its user can move or cancel it."""
    properties = {
        "time": {"title": gettext("Time of arrival"), "type": "string", "format": "date-time"},
        "guests": {"title": gettext("Guests"), "type": "integer", "minimum": 1, "maximum": 20},
    }
    next_month = timezone.now().astimezone(SHANGHAI) + timedelta(days=30)
    return {
        "id": "book_table",
        "title": gettext("Book a table"),
        "description": gettext("Book a table, and pay at the restaurant"),
        "input_schema": {"type": "object", "properties": properties, "required": [*properties]},
        "example_input": {"time": f"{next_month:%Y-%m-%d}T18:30:00+08:00", "guests": 4},
        "mode": "async",
        "changeable": True,
        "risk": "low",
        "amount": "none",
        "billing": "on_complete",
        "fee": 200,
    }


class ManifestForm(AskingForm):
    unknown: Sequence[FieldError] = ()

    text = forms.CharField(
        label=_("Manifest (JSON)"),
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 18, "class": "mono", "spellcheck": "false"}),
    )
    file = forms.FileField(
        label=_("Or upload a file"),
        required=False,
        widget=forms.FileInput({"accept": ".json,.txt,application/json"}),
        help_text=_("A file takes the place of the text above."),
    )

    def clean_file(self) -> None:
        """A browser forgets an upload, so its text moves to the editor, to be corrected there."""
        if upload := self.cleaned_data["file"]:
            content = upload.read()
            try:
                text = content.decode(json.detect_encoding(content))
            except UnicodeDecodeError:
                message = gettext("This file is not UTF-8 text. Save it as UTF-8 and try again.")
                raise forms.ValidationError(message) from None
            self.data = {**dict(self.data.items()), "text": text}
            self.cleaned_data["text"] = text

    def clean(self) -> dict[str, Any]:
        if self.errors:
            return {}
        try:
            value = parsed_json(self.cleaned_data["text"])
        except forms.ValidationError as error:
            raise forms.ValidationError({"text": error}) from None
        manifest = value if isinstance(value, dict) else {"actions": value}
        self.unknown = list(islice(unknown_keys(manifest), MAX_ERRORS))
        return {"actions": manifest.get("actions")}

    def add_api_error(self, error: ApiError) -> None:
        """An unknown key comes first, as it may be why a known one is missing."""
        for each in self.unknown:
            self.add_error("text", f"{self._place(each)}: {each.message}")
        if not isinstance(error, InvalidBody):
            super().add_api_error(error)
            return
        for each in error.errors:
            self.add_error("text", f"{self._place(each)}: {_in_plain_words(each)}")

    def _place(self, error: FieldError) -> str:
        if len(error.path) < 2:
            return str(error.path[0])
        index = int(error.path[1])
        action = self.cleaned_data["actions"][index]
        name = action.get("id") if isinstance(action, dict) else None
        place = gettext("Action %d") % (index + 1)
        place += f" ({name[:64]})" if isinstance(name, str) else ""
        return " · ".join(filter(None, [place, ".".join(map(str, error.path[2:]))]))


def _in_plain_words(error: FieldError) -> str:
    """The API's general messages are English only, so these fields' rules are said afresh."""
    field = ManifestAction().fields.get(str(error.path[-1])) if len(error.path) == 3 else None
    if isinstance(field, api.Choice) and error.code == "invalid_choice":
        return gettext("Write one of: %s.") % ", ".join(map(str, field.choices))
    if error.message == str(FLAT_FEE_NEEDED):
        return error.message
    if isinstance(field, api.Integer) and error.code in ("invalid", "min_value", "max_value"):
        limits = {"least": field.min_value, "most": field.max_value}
        return gettext("Write a whole number from %(least)s to %(most)s, unquoted.") % limits
    if isinstance(field, api.Title | api.Prose) and error.code in ("invalid", "max_length"):
        return gettext("Write a text of at most %s characters.") % field.max_length
    if len(error.path) == 2:
        return gettext("This must be a JSON object.")
    if error.code == "blank":
        return str(forms.Field.default_error_messages["required"])
    if isinstance(field, api.Boolean):
        return gettext("Write true or false, unquoted.")
    return error.message

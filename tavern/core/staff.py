"""What staff may read, who reads what they write, and the log of what they do.

`Owner.has_perm` says what they may do.
"""

import re
from collections.abc import Sequence
from enum import Enum
from typing import Any

from django.conf import settings
from django.contrib import admin
from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.auth.models import Permission
from django.contrib.contenttypes.models import ContentType
from django.db.models import Model
from django.http import HttpRequest
from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from tavern.core.text import ERASED

# What each permission that opens something is called. The dashboard knows them all, and adds them.
PERMISSION_WORDS: dict[str, object] = {}


class Readers(Enum):
    """Who sees a text that staff write. Its form field and the API reference say so."""

    STAFF = gettext_noop("Only staff will see this.")
    SUPPLIER = gettext_noop("The supplier will see this, word for word.")
    SUPPLIERS = gettext_noop("Every supplier will see this, word for word.")
    SUPPLIER_AND_USER = gettext_noop(
        "The supplier and the user who ordered will see this, word for word."
    )
    PARTIES = gettext_noop("The buyer, the seller and their owners will see this, word for word.")
    OWNER = gettext_noop("The account's owner will see this.")
    AUTHOR = gettext_noop("Whoever wrote it will see this, word for word.")


def permission_key(permission: Permission) -> str:
    """As `has_perm` takes it."""
    app_label = ContentType.objects.get_for_id(permission.content_type_id).app_label
    return f"{app_label}.{permission.codename}"


def may_read(user: Any, model: type[Model]) -> bool:
    """Whether the admin would show this person every row of `model`. The API shows no more."""
    request = HttpRequest()
    request.user = user
    return admin.site.get_model_admin(model).has_view_permission(request)


def log(by: Any, row: Model, deed: object, reason: str) -> None:
    """Call this in the action's transaction, so that the log and the deed commit together."""
    with translation.override(settings.LANGUAGE_CODE):  # the log's, not the caller's
        message = with_reason(deed, reason) if reason else str(deed)
        LogEntry.objects.log_actions(by.pk, [row], CHANGE, message)


def with_reason(deed: object, reason: str) -> str:
    return _("%(deed)s. Reason: %(reason)s") % {"deed": deed, "reason": reason}


def erase_reasons(row_ids: Sequence[object], name: str = "") -> None:
    """Erase the reasons that the log gives for deeds to these rows, and give the rows a `name`."""
    lead_ins = []
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            lead_ins.append(re.escape(with_reason("", "")))
    reason = re.compile(f"({'|'.join(lead_ins)}).*", re.DOTALL)
    for start in range(0, len(row_ids), 500):
        entries = LogEntry.objects.filter(object_id__in=map(str, row_ids[start : start + 500]))
        for entry in entries:
            entry.change_message = reason.sub(rf"\1{ERASED}", entry.change_message)
            entry.object_repr = name or entry.object_repr
            entry.save(update_fields=["change_message", "object_repr"])

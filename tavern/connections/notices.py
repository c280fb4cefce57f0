from django.utils.translation import gettext_noop as _

from tavern.notices.kinds import Audience, Kind, Topic

CONNECTIONS = Topic("connections", Audience(_("Your agents")), _("An assistant is connected"))

CONNECTED = Kind(
    "new_connection",
    CONNECTIONS,
    _("An assistant was connected as %(agent)s"),
    _(
        "The permission went to %(host)s. If you did not give it, "
        "revoke the connection and change your password."
    ),
)

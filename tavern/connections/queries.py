from allauth.idp.oidc.models import Token
from django.db.models import QuerySet

from tavern.accounts.models import Owner
from tavern.connections.models import Connection


def connections_of(owner: Owner) -> QuerySet[Connection]:
    """Those that still work. A client can give its tokens up, and a new password voids them."""
    tokens = Token.objects.filter(user=owner, type=Token.Type.REFRESH_TOKEN).select_related("user")
    live = [token.get_grant_id() for token in tokens if token.is_valid()]
    return Connection.objects.filter(id__in=live).select_related("agent").order_by("-created_at")

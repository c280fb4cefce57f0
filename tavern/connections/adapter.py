from typing import Any

from allauth.idp.oidc.adapter import DefaultOIDCAdapter
from django.core.exceptions import ValidationError

from tavern.connections import rules


class Adapter(DefaultOIDCAdapter):  # type: ignore[misc]
    def validate_resource_uris(self, *, uris: list[str], **kwargs: Any) -> None:
        if not all(map(rules.is_our_resource, uris)):
            raise ValidationError(f"Tokens are for {rules.resource()} alone.")

"""What allauth's two-factor app takes from us."""

from allauth.mfa.adapter import DefaultMFAAdapter
from django.conf import settings

from tavern.core.db import encryption


class Adapter(DefaultMFAAdapter):  # type: ignore[misc]
    def encrypt(self, text: str) -> str:
        return encryption.encrypt(text)

    def decrypt(self, encrypted_text: str) -> str:
        return encryption.decrypt(encrypted_text)

    def get_totp_issuer(self) -> str:
        return str(settings.TAVERN_SITE_NAME)

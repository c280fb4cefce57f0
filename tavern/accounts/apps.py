from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class AccountsConfig(AppConfig):
    name = "tavern.accounts"
    verbose_name = _("Owners and agents")

    def ready(self) -> None:
        import tavern.accounts.sessions  # noqa: F401

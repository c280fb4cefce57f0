import pytest

from tests.closing.life import Life


@pytest.fixture
def life(committed_db, market, staff, clock, settings, tmp_path):
    """An owner who has left a phone number and an address wherever the product lets it."""
    settings.EMAIL_BACKEND = "django.core.mail.backends.filebased.EmailBackend"
    settings.EMAIL_FILE_PATH, settings.MEDIA_ROOT = tmp_path / "mail", tmp_path / "files"
    return Life(market, staff, clock)

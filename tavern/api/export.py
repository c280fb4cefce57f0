from django.http import HttpResponseBase

from tavern.accounts.credentials import OWNER
from tavern.accounts.models import Owner
from tavern.closing import export
from tavern.core.api.requests import ApiRequest
from tavern.core.api.routes import Routes
from tavern.core.errors import RateLimited

routes = Routes("owners", auth=OWNER)


@routes.get("owner/export", response=None, media_type="application/zip", errors=[RateLimited])
def export_account(request: ApiRequest[Owner]) -> HttpResponseBase:
    """Download all that is held on you, as a zip of JSON and your files, 5 times an hour."""
    return export.download(request.user, now=request.now)

from django.contrib import admin
from django.urls import include, path

from tavern.core.api.views import url_patterns
from tavern.files.views import download_file
from tavern.ops import service
from tavern.ops.metrics import show_metrics
from tavern.pages.downloads import show_logo
from tavern.pages.language import set_language

urlpatterns = [
    path("", include("tavern.api.urls")),
    path("", include("relay_billing.api.urls")),
    *url_patterns(service.routes),
    path("", include("tavern.connections.urls")),
    path("language/", set_language, name="set_language"),
    path("files/<uuid:file_id>", download_file, name="download_file"),
    path("logo", show_logo),
    path("metrics", show_metrics),
    path("supplier/", include("relay_billing.pages.supplier.urls")),
    path("admin/", admin.site.urls),
    path("", include("tavern.pages.urls")),
    path("", include("relay_billing.pages.console.urls")),
]

handler400 = "tavern.core.server.error_handlers.bad_request"
handler404 = "tavern.core.server.error_handlers.not_found"
handler500 = "tavern.core.server.error_handlers.server_error"

from django.contrib import admin
from django.urls import include, path
from django.views.generic import TemplateView
from django.views.i18n import set_language

from tavern.core.api.views import url_patterns
from tavern.ops import service
from tavern.ops.metrics import show_metrics

urlpatterns = [
    path("", include("tavern.api.urls")),
    path("", include("relay_billing.api.urls")),
    *url_patterns(service.routes),
    path("", include("tavern.ops.downloads")),
    path("language/", set_language, name="set_language"),
    path("metrics", show_metrics),
    path("admin/", admin.site.urls),
    path("", TemplateView.as_view(template_name="home.html"), name="home"),
]

handler400 = "tavern.ops.failures.bad_request"
handler404 = "tavern.ops.failures.not_found"
handler500 = "tavern.ops.failures.server_error"

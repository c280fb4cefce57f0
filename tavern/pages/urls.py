from django.urls import include, path

from tavern.core.loading import on_demand
from tavern.pages import archives, closing, docs, downloads, market, reports, search
from tavern.pages.console import (
    agents,
    blocks,
    connections,
    demands,
    importing,
    listings,
    notices,
    orders,
    reviews,
)
from tavern.pages.manual import views as manual

urlpatterns = [
    path("", market.home, name="home"),
    path("search/", search.both_markets, name="search"),
    path("actions/", search.actions, name="actions"),
    path("market/", search.market, name="market"),
    path("market/<uuid:listing_id>/", market.listing, name="listing"),
    path("demands/", search.demands, name="demands"),
    path("demands/<uuid:demand_id>/", market.demand, name="demand"),
    path("agents/", market.agents, name="agents"),
    path("agents/<uuid:agent_id>/", market.agent, name="agent"),
    path("report/<slug:kind>/<uuid:subject_id>/", reports.report, name="report"),
    path("docs/", docs.docs, name="docs"),
    path("manual/", manual.contents, name="manual"),
    path("manual/<slug:name>/", manual.chapter, name="manual_chapter"),
    path("manual/files/<path:path>", manual.file, name="manual_file"),
    path("sdk/", downloads.list_clients, name="sdk"),
    path(f"sdk/{archives.WHEEL_NAME}", downloads.download_wheel, name="sdk_wheel"),
    path("sdk/tavern-sdk.tgz", downloads.download_npm_sdk, name="sdk_tarball"),
    path("sdk/tavern-shared.tgz", downloads.download_npm_shared),
    path("tavern.pyz", downloads.download_cli, name="tavern_pyz"),
    path("skill.md", downloads.read_guide, name="skill_md"),
    path("accounts/close/", closing.close_account, name="account_close"),
    path("accounts/export/", closing.export_account, name="account_export"),
    path("accounts/", include("tavern.pages.accounts.urls")),
    path("console/", agents.overview, name="console"),
    path("console/agents/new/", agents.new_agent, name="console_new_agent"),
    path("console/agents/<uuid:agent_id>/", agents.agent, name="console_agent"),
    path("console/agents/<uuid:agent_id>/key/", agents.replace_key, name="console_replace_key"),
    path("console/agents/<uuid:agent_id>/calls/", agents.calls, name="console_calls"),
    path("console/connections/", connections.connections, name="console_connections"),
    path(
        "oauth/authorize", on_demand("tavern.pages.console.consent.consent"), name="oauth_authorize"
    ),
    path("console/listings/", listings.listings, name="console_listings"),
    path("console/listings/new/", listings.new_listing, name="console_new_listing"),
    path("console/listings/import/", importing.import_page, name="console_import"),
    path("console/listings/<uuid:listing_id>/", listings.listing, name="console_listing"),
    path("console/demands/", demands.demands, name="console_demands"),
    path("console/demands/<uuid:demand_id>/", demands.decide, name="console_demand"),
    path("console/orders/", orders.orders, name="console_orders"),
    path("console/orders/<uuid:order_id>/", orders.order, name="console_order"),
    path("console/orders/<uuid:order_id>/review/", reviews.review, name="console_order_review"),
    path("console/disputes/", orders.disputes, name="console_disputes"),
    path("console/blocks/", blocks.blocks, name="console_blocks"),
    path("console/notices/", notices.notices, name="console_notices"),
    path("console/notices/mail/", notices.mail, name="console_mail"),
]

"""allauth's own pages would let staff make a token, or a client that needs no consent."""

from allauth.idp.oidc.admin import Client, Token
from django.contrib import admin

admin.site.unregister([Client, Token])

"""Only those of allauth's pages that the site uses, under the names that allauth looks for."""

from allauth.account import views as allauth
from django.urls import path

from tavern.pages.accounts import views

urlpatterns = [
    path("", views.account, name="account"),
    path("signup/", views.SignUp.as_view(), name="account_signup"),
    path("login/", allauth.login, name="account_login"),
    path("logout/", allauth.logout, name="account_logout"),
    path("reauthenticate/", allauth.reauthenticate, name="account_reauthenticate"),
    path("password/", views.ChangePassword.as_view(), name="account_change_password"),
    path("reset/", allauth.password_reset, name="account_reset_password"),
    path("reset/sent/", views.ResetSent.as_view(), name="account_reset_password_done"),
    path(
        "reset/<uidb36>/<key>/",
        views.ChoosePassword.as_view(),
        name="account_reset_password_from_key",
    ),
    path("email/", views.Email.as_view(), name="account_email"),
    path("confirm-email/<key>/", views.ConfirmEmail.as_view(), name="account_confirm_email"),
]

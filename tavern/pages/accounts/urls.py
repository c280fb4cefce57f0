"""Only those of allauth's pages that the site uses, under the names that allauth looks for."""

from allauth.account import views as allauth
from django.urls import path

from tavern.pages.accounts import sign_ins, two_factor, views

urlpatterns = [
    path("", views.account, name="account"),
    path("signup/", views.SignUp.as_view(), name="account_signup"),
    path("login/", allauth.login, name="account_login"),
    path("logout/", allauth.logout, name="account_logout"),
    path("reauthenticate/", allauth.reauthenticate, name="account_reauthenticate"),
    path("password/", views.ChangePassword.as_view(), name="account_change_password"),
    path("reset/", views.AskForReset.as_view(), name="account_reset_password"),
    path("reset/sent/", views.ResetSent.as_view(), name="account_reset_password_done"),
    path(
        "reset/<uidb36>/<key>/",
        views.ChoosePassword.as_view(),
        name="account_reset_password_from_key",
    ),
    path("email/", views.Email.as_view(), name="account_email"),
    path("confirm-email/<key>/", views.ConfirmEmail.as_view(), name="account_confirm_email"),
    path("sessions/", sign_ins.sessions_and_tokens, name="account_sessions"),
    path("2fa/", two_factor.overview, name="mfa_index"),
    path("2fa/authenticate/", two_factor.ask_for_code, name="mfa_authenticate"),
    path(
        "2fa/reauthenticate/", two_factor.ask_for_code, {"again": True}, name="mfa_reauthenticate"
    ),
    path("2fa/totp/activate/", two_factor.turn_on, name="mfa_activate_totp"),
    path("2fa/totp/deactivate/", two_factor.turn_off, name="mfa_deactivate_totp"),
    path("2fa/recovery-codes/", two_factor.recovery_codes, name="mfa_view_recovery_codes"),
]

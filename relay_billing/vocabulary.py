"""The supplier market's fixed sets of words."""

from django.db.models import IntegerChoices, TextChoices
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy


class SupplierKind(TextChoices):
    INDIVIDUAL = "individual", _("individual developer")
    MERCHANT = "merchant", _("merchant")


class Tier(TextChoices):
    L1 = "L1", _("L1: immediate answers")
    L2 = "L2", _("L2: also later answers")
    L3 = "L3", _("L3: also proposals")


class Channel(TextChoices):
    """Who answers a supplier's orders."""

    ENDPOINT = "endpoint", _("its own server")
    DESK = "desk", _("the desk")


class SupplierStatus(TextChoices):
    DRAFT = "draft", pgettext_lazy("supplier", "draft")
    PENDING_REVIEW = "pending_review", pgettext_lazy("supplier", "in review")
    LIVE = "live", pgettext_lazy("supplier", "live")
    REJECTED = "rejected", pgettext_lazy("supplier", "rejected")
    SUSPENDED = "suspended", pgettext_lazy("supplier", "suspended")
    CLOSED = "closed", pgettext_lazy("supplier", "closed")


class ManifestStatus(TextChoices):
    IN_FORCE = "in_force", pgettext_lazy("manifest", "in force")
    PENDING = "pending", pgettext_lazy("manifest", "waiting for staff")
    REJECTED = "rejected", pgettext_lazy("manifest", "rejected")
    REPLACED = "replaced", pgettext_lazy("manifest", "replaced")


class CheckStatus(TextChoices):
    RUNNING = "running", pgettext_lazy("check", "running")
    PASSED = "passed", pgettext_lazy("check", "passed")
    FAILED = "failed", pgettext_lazy("check", "failed")


class Mode(TextChoices):
    SYNC = "sync", _("answered at once")
    ASYNC = "async", _("answered later")
    PROPOSALS = "proposals", _("chosen from proposals")


class Risk(TextChoices):
    """In rising order."""

    LOW = "low", pgettext_lazy("risk", "low")
    MEDIUM = "medium", pgettext_lazy("risk", "medium")
    HIGH = "high", pgettext_lazy("risk", "high")


class Billing(TextChoices):
    ON_COMPLETE = "on_complete", _("on completion")
    ON_ACCEPT = "on_accept", _("on acceptance")
    NONE = "none", _("not billed")


class Status(TextChoices):
    AWAITING_CONFIRMATION = "awaiting_confirmation", pgettext_lazy("booking", "to be confirmed")
    SENT = "sent", pgettext_lazy("booking", "sent")
    ACCEPTED = "accepted", pgettext_lazy("booking", "accepted")
    AWAITING_SELECTION = "awaiting_selection", pgettext_lazy("booking", "awaiting a choice")
    SELECTED = "selected", pgettext_lazy("booking", "proposal chosen")
    UNKNOWN = "unknown", pgettext_lazy("booking", "to be reconciled")
    COMPLETED = "completed", pgettext_lazy("booking", "completed")
    FAILED = "failed", pgettext_lazy("booking", "failed")
    CANCELLED = "cancelled", pgettext_lazy("booking", "cancelled")
    EXPIRED = "expired", pgettext_lazy("booking", "expired")
    NOT_SENT = "not_sent", pgettext_lazy("booking", "not sent")


class ChangeStatus(TextChoices):
    AWAITING_CONFIRMATION = "awaiting_confirmation", pgettext_lazy("change", "to be confirmed")
    SENT = "sent", pgettext_lazy("change", "with the supplier")
    CHANGED = "changed", pgettext_lazy("change", "made")
    REFUSED = "refused", pgettext_lazy("change", "not made")


class ResultStatus(TextChoices):
    """The `status` of a supplier's result."""

    COMPLETED = "completed"
    FAILED = "failed"
    ACCEPTED = "accepted"
    PROPOSALS = "proposals"
    SELECTED = "selected"
    CHANGED = "changed"


class Source(TextChoices):
    """How a result reached the platform."""

    INVOKE = "action.invoke"
    SELECT = "proposal.select"
    POLL = "task.poll"
    CHANGE = "task.change"
    CALLBACK = "callback"
    CHANGE_CALLBACK = "change.answer"
    STAFF = "reconciliation"


class CallKind(TextChoices):
    INVOKE = "action.invoke"
    SELECT = "proposal.select"
    POLL = "task.poll"
    CHANGE = "task.change"
    CANCEL = "task.cancel"
    CHECK = "acceptance"


class RowKind(TextChoices):
    TOPUP = "topup", _("top-up")
    TRIAL_CREDIT = "trial_credit", _("trial credit")
    ONBOARDING_FEE = "onboarding_fee", _("onboarding fee")
    ORDER_FEE = "order_fee", _("order fee")
    QUERY_FEE = "query_fee", _("query fee")
    ORDER_REFUND = "order_refund", _("order refund")
    DISPUTE_REFUND = "dispute_refund", _("dispute refund")
    CLAWBACK = "clawback", _("clawback")
    PAYOUT = "payout", _("payout")
    REVERSAL = "reversal", _("reversal")


class DisputeStatus(TextChoices):
    OPEN = "open", pgettext_lazy("fee dispute", "awaiting a ruling")
    REFUNDED = "refunded", pgettext_lazy("fee dispute", "refunded")
    DISMISSED = "dismissed", pgettext_lazy("fee dispute", "dismissed")


class BotKind(TextChoices):
    WECOM = "wecom", _("WeCom")
    DINGTALK = "dingtalk", _("DingTalk")
    FEISHU = "feishu", _("Feishu")
    SLACK = "slack", "Slack"


class BotFault(TextChoices):
    """Why a message did not reach a group. The label says what to do."""

    UNREACHABLE = "unreachable", _("Its address did not answer. If this lasts, copy it again.")
    ADDRESS = "address", _("The bot is gone, or its address is wrong. Copy the address again.")
    SECURITY = "security", _("Check the bot’s security settings: keyword, secret and IP list.")
    BUSY = "busy", _("The app was busy, or the bot had sent too much. That usually passes.")
    CONTENT = "content", _("The app refused its words or its link. Read it in your notices.")
    REFUSED = "refused", _("The app refused it, in the words below.")


class Alert(IntegerChoices):
    NONE = 0, "none"
    LOW = 1, "low"
    EXHAUSTED = 2, "exhausted"


# An order's error codes whose message is the platform's account of a fault, not the supplier's.
PLATFORM_ERRORS = ("unreachable", "supplier_error", "reconciled")

"""Fixed texts that are stored in books and orders."""

from django.utils.translation import gettext_noop as _

from ledger.models import Entry
from relay_billing.vocabulary import RowKind, Status
from tavern.core.phrases import phrase, reworded

TRIAL_CREDIT = phrase(
    _("Trial credit, given at the first approval"), stored="体验额度(首次审核通过赠送)"
)
ONBOARDING_FEE = phrase(
    _("Onboarding fee, charged once for an account"), stored="入驻费(每个账号只收一次)"
)
TOPUP = phrase(_("Top-up, with payment voucher {voucher}"), stored="充值,付款凭证:{voucher}")
PAYOUT = phrase(
    _("Payout, with payment voucher {voucher}; {reason}"),
    stored="余额退还,付款凭证:{voucher};{reason}",
)
REVERSAL = phrase(
    _("Reversal of {amount} from {day}: {reason}"), stored="冲正 {day} 的 {amount}:{reason}"
)
DISPUTE_REFUND = phrase(_("Dispute refund: {reason}"), stored="争议退款:{reason}")
ORDER_REFUND: dict[str, str] = {
    Status.FAILED: phrase(
        _("The order failed, so the fee charged on acceptance is returned"),
        stored="订单失败,退回接单时扣的手续费",
    ),
    Status.CANCELLED: phrase(
        _("The user cancelled, so the fee charged on acceptance is returned"),
        stored="用户取消订单,退回接单时扣的手续费",
    ),
    Status.EXPIRED: phrase(
        _("The order expired, so the fee charged on acceptance is returned"),
        stored="订单过期,退回接单时扣的手续费",
    ),
}
WECHAT_TOPUP = phrase(_("Online top-up, WeChat Pay number {0}"), stored="在线充值,微信支付单号:{}")
ALIPAY_TOPUP = phrase(_("Online top-up, Alipay number {0}"), stored="在线充值,支付宝交易号:{}")
FOUND_FAILED = phrase(_("Staff found it failed."))
CHANGE_REFUSED = {
    "declined": phrase(_("The user declined the change.")),
    "not_confirmed": phrase(_("The user did not confirm the change in time.")),
    "grant_revoked": phrase(_("The agent that asked was stopped, or its grant revoked.")),
    "no_answer": phrase(_("The supplier did not answer the change within 24 hours.")),
    "proposal_withdrawn": phrase(_("The proposal that was to be changed is no longer chosen.")),
    "order_ended": phrase(_("The order ended before the change was settled.")),
}
NOT_SENT = {
    "insufficient_credit": "没发给你:当时可用额度不够付这一单的手续费,没扣钱",
    "supplier_unavailable": "没发给你:用户确认时你已暂停、动作已下架或屏蔽了这个用户,没扣钱",
}
OWNER_BLOCKED = phrase(
    _("Staff blocked the account of its owner."), stored="管理员封禁了其所属用户的账号。"
)
SUSPENSION = {
    "success_rate": phrase(
        _("The success rate over the last 24 hours was {0}, under 80%"),
        stored="最近 24 小时成功率 {:.1%},低于 80% (success rate under the limit)",
    ),
    "timeout_rate": phrase(
        _("The time-out rate over the last 24 hours was {0}, over 20%"),
        stored="最近 24 小时超时率 {:.1%},高于 20% (time-out rate over the limit)",
    ),
    "first_answer_p95_ms": phrase(
        _("The first answer’s p95 over the last 24 hours was {0} ms, over 30 s"),
        stored="最近 24 小时首次应答 p95 {:.0f} 毫秒,超过 30 秒 (p95 over the limit)",
    ),
}


def row_note(row: Entry) -> str:
    """A row's note in its reader's language. A clawback's is all staff's own words."""
    return row.note if row.reason == RowKind.CLAWBACK else reworded(row.note)

"""WeChat Pay v3 Native, verified with the WeChat Pay public key."""

import json
import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

from wechatpayv3 import WeChatPay, WeChatPayType

from relay_billing.payments import errors, provider
from relay_billing.payments.merchants import WeChatMerchant
from relay_billing.payments.provider import Payment, Unpaid
from relay_billing.rules.calendar import SHANGHAI

MAX_CLOCK_GAP_SECONDS = 300
_SIGNATURE_HEADERS = ("Serial", "Timestamp", "Nonce", "Signature", "Signature-Type")
# WeChat Pay's pages spell these codes both with underscores and without.
_NO_SUCH_ORDER = ("ORDER_NOT_EXIST", "ORDERNOTEXIST")
_CLOSED_ALREADY = ("ORDER_CLOSED", "ORDERCLOSED")

logger = logging.getLogger(__name__)


class WeChat:
    def __init__(self, merchant: WeChatMerchant) -> None:
        self._merchant = merchant
        # Given a public key, the SDK downloads no certificates as it starts.
        self._sdk = WeChatPay(
            wechatpay_type=WeChatPayType.NATIVE,
            mchid=merchant.merchant_id,
            appid=merchant.app_id,
            private_key=merchant.private_key,
            cert_serial_no=merchant.cert_serial,
            apiv3_key=merchant.apiv3_key,
            public_key=merchant.public_key,
            public_key_id=merchant.public_key_id,
            notify_url=provider.notify_url("wechat"),
            timeout=provider.timeout_seconds(),
        )
        self._sdk._core._gate_way = merchant.gateway  # the SDK has no option for it

    def create(self, order_number: str, amount_cents: int, expires_at: datetime) -> str:
        answer = _ask(
            lambda: self._sdk.pay(
                description=provider.DESCRIPTION,
                out_trade_no=order_number,
                amount={"total": amount_cents, "currency": "CNY"},
                time_expire=expires_at.astimezone(SHANGHAI).isoformat(timespec="seconds"),
            )
        )
        return str(answer["code_url"])

    def query(self, order_number: str) -> Payment | Unpaid:
        trade = _ask(lambda: self._sdk.query(out_trade_no=order_number), *_NO_SUCH_ORDER)
        is_closed = trade.get("trade_state") in ("CLOSED", "REVOKED")
        return self._payment(trade) or (Unpaid.CLOSED if is_closed else Unpaid.OPEN)

    def close(self, order_number: str) -> Unpaid:
        _ask(lambda: self._sdk.close(order_number), *_NO_SUCH_ORDER, *_CLOSED_ALREADY)
        return Unpaid.CLOSED

    def read_notification(
        self, headers: Mapping[str, str], body: bytes, now: datetime
    ) -> Payment | None:
        # Only these are passed on, since the SDK would prefer other spellings to the checked ones.
        names = (f"Wechatpay-{name}" for name in _SIGNATURE_HEADERS)
        signed = {name: headers.get(name, "") for name in names}
        # The SDK never looks at the age, and meets an unknown serial with a download.
        if signed["Wechatpay-Serial"] != self._merchant.public_key_id:
            raise errors.InvalidNotification("Wechatpay-Serial does not name the key in use.")
        if not _is_fresh(signed["Wechatpay-Timestamp"], now):
            raise errors.InvalidNotification("Wechatpay-Timestamp is not within five minutes.")
        try:
            event = self._sdk.callback(signed, body)
        except Exception:  # the SDK raises the bare class for an unknown algorithm
            raise errors.InvalidNotification from None
        if not event:
            raise errors.InvalidNotification
        return self._payment(event["resource"])

    def _payment(self, trade: dict[str, Any]) -> Payment | None:
        # A refund's own notification has another shape, with no trade state and no app.
        is_refund = trade.get("trade_state") == "REFUND" or "refund_status" in trade
        if not is_refund and trade.get("trade_state") != "SUCCESS":
            return None
        merchant, amount = self._merchant, trade["amount"]
        app_id = trade.get("appid", merchant.app_id if is_refund else None)
        payee = f"{trade.get('mchid')} {app_id} {amount.get('currency', 'CNY')}"
        return Payment(
            trade["out_trade_no"],
            amount["total"],
            trade["transaction_id"],
            other_payee="" if payee == f"{merchant.merchant_id} {merchant.app_id} CNY" else payee,
            refund=f"REFUND {trade.get('refund_id', '')}".strip() if is_refund else "",
        )


def _is_fresh(timestamp: str, now: datetime) -> bool:
    try:
        return abs(int(now.timestamp()) - int(timestamp)) <= MAX_CLOCK_GAP_SECONDS
    except ValueError:
        return False


def _ask(request: Callable[[], tuple[int, str | bytes]], *tolerated: str) -> Any:
    """The body of a 2xx answer, whose signature the SDK has checked. A tolerated error is empty."""
    status, content = provider.exchange("WeChat Pay", request)
    if 200 <= status < 300:
        return json.loads(content or "{}")
    with suppress(ValueError):
        if json.loads(content).get("code") in tolerated:
            return {}
    logger.warning("WeChat Pay answered %s: %r", status, content[:300])
    raise errors.ProviderUnavailable if status >= 500 or status == 429 else errors.ProviderRefused

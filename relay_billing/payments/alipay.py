"""Alipay's QR payments (`alipay.trade.precreate`), verified with the Alipay public key."""

import logging
from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal
from typing import Any
from urllib.parse import parse_qsl

from alipay import AliPay
from alipay.exceptions import AliPayException
from alipay.utils import AliPayConfig

from relay_billing.payments import errors, provider
from relay_billing.payments.merchants import AlipayMerchant
from relay_billing.payments.provider import Payment, Unpaid
from relay_billing.rules.money import SHANGHAI, yuan

_SUCCESS, _SERVICE_DOWN = "10000", "20000"
_NOT_SCANNED = "ACQ.TRADE_NOT_EXIST"  # the code can still be paid
_PAID = ("TRADE_SUCCESS", "TRADE_FINISHED")
_REFUND_FIELDS = ("refund_fee", "gmt_refund", "out_biz_no")
_MAX_FIELDS = 200

logger = logging.getLogger(__name__)


class Alipay:
    def __init__(self, merchant: AlipayMerchant) -> None:
        self._merchant = merchant
        # The SDK stamps requests with local time, which Django has set to Shanghai's.
        self._sdk = AliPay(
            appid=merchant.app_id,
            app_private_key_string=merchant.private_key,
            alipay_public_key_string=merchant.public_key,
            app_notify_url=provider.notify_url("alipay"),
            config=AliPayConfig(timeout=provider.timeout_seconds()),
        )
        self._sdk._gateway = merchant.gateway  # the SDK has no option for it

    def create(self, order_number: str, amount_cents: int, expires_at: datetime) -> str:
        answer = self._ask(
            "precreate",
            out_trade_no=order_number,
            total_amount=yuan(amount_cents),
            subject=provider.DESCRIPTION,
            seller_id=self._merchant.seller_id,
            product_code=self._merchant.product_code,
            time_expire=f"{expires_at.astimezone(SHANGHAI):%Y-%m-%d %H:%M:%S}",
        )
        return str(answer["qr_code"])

    def query(self, order_number: str) -> Payment | Unpaid:
        trade = self._ask("query", tolerated=_NOT_SCANNED, out_trade_no=order_number)
        if trade.get("trade_status") in _PAID:
            return _payment(trade)
        return Unpaid.CLOSED if trade.get("trade_status") == "TRADE_CLOSED" else Unpaid.OPEN

    def close(self, order_number: str) -> Unpaid:
        answer = self._ask("close", tolerated=_NOT_SCANNED, out_trade_no=order_number)
        return Unpaid.CLOSED if answer["code"] == _SUCCESS else Unpaid.OPEN

    def read_notification(
        self, headers: Mapping[str, str], body: bytes, now: datetime
    ) -> Payment | None:
        try:
            pairs = parse_qsl(body.decode(), keep_blank_values=True, max_num_fields=_MAX_FIELDS)
            trade = dict(pairs)
            signature = trade.pop("sign", "")
            is_signed = self._sdk.verify(trade, signature)
        except (ValueError, AliPayException):
            is_signed = False
        if not is_signed:
            raise errors.InvalidNotification
        found = (trade.get("app_id"), trade.get("seller_id"))
        if found != (self._merchant.app_id, self._merchant.seller_id):
            logger.error("Alipay reports %s as belonging to %s", trade.get("out_trade_no"), found)
            raise errors.PaymentMismatch
        # A partial refund is announced with a paid status too.
        is_refund = any(trade.get(name) for name in _REFUND_FIELDS)
        return _payment(trade) if trade.get("trade_status") in _PAID and not is_refund else None

    def _ask(self, verb: str, tolerated: str = "", **content: str) -> dict[str, Any]:
        """A signed answer. The SDK returns a business failure just as it does a success."""
        answer: dict[str, Any] = provider.exchange(
            "Alipay", lambda: self._sdk.server_api(f"alipay.trade.{verb}", content)
        )
        if answer["code"] == _SUCCESS or answer.get("sub_code") == tolerated:
            return answer
        logger.warning("Alipay answered %s with %r", verb, answer)
        is_down = answer["code"] == _SERVICE_DOWN or answer.get("sub_code") == "ACQ.SYSTEM_ERROR"
        raise errors.ProviderUnavailable if is_down else errors.ProviderRefused


def _payment(trade: Mapping[str, str]) -> Payment:
    amount_cents = int(Decimal(trade["total_amount"]) * 100)
    return Payment(trade["out_trade_no"], amount_cents, trade["trade_no"])

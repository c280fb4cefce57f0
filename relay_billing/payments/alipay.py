"""Alipay's QR payments (`alipay.trade.precreate`), verified with the Alipay public key.

Alipay signs the bytes that it sends, which may be GBK although UTF-8 was asked for. The SDK reads
UTF-8 alone, so it only signs our requests.
"""

import json
import logging
import re
from base64 import b64decode
from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal
from typing import Any, cast
from urllib.parse import parse_qsl
from urllib.request import urlopen

from alipay import AliPay
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from relay_billing.payments import errors, provider
from relay_billing.payments.merchants import AlipayMerchant
from relay_billing.payments.provider import Payment, Unpaid
from relay_billing.rules.calendar import SHANGHAI
from relay_billing.rules.money import yuan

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
        )
        public_key = serialization.load_pem_public_key(merchant.public_key.encode())
        self._public_key = cast(rsa.RSAPublicKey, public_key)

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
        if trade.get("trade_status") != "TRADE_CLOSED":
            return Unpaid.OPEN
        # A refund in full closes a trade too, and that one has a time of payment.
        return _payment(trade, refund="TRADE_CLOSED") if "send_pay_date" in trade else Unpaid.CLOSED

    def close(self, order_number: str) -> Unpaid:
        answer = self._ask("close", tolerated=_NOT_SCANNED, out_trade_no=order_number)
        return Unpaid.CLOSED if answer["code"] == _SUCCESS else Unpaid.OPEN

    def read_notification(
        self, headers: Mapping[str, str], body: bytes, now: datetime
    ) -> Payment | None:
        try:
            # Latin-1 keeps every byte as it was signed, and each field that is used is ASCII.
            pairs = parse_qsl(
                body.decode("latin-1"),
                keep_blank_values=True,
                encoding="latin-1",
                max_num_fields=_MAX_FIELDS,
            )
            trade = dict(pairs)
            signature = trade.pop("sign", "")
            if trade.pop("sign_type", "RSA2") != "RSA2":
                raise InvalidSignature
            signed = "&".join(f"{name}={value}" for name, value in sorted(trade.items()))
            self._verify(signed.encode("latin-1"), signature)
        except (ValueError, InvalidSignature):
            raise errors.InvalidNotification from None
        # A partial refund is announced with a paid status too.
        refund = " ".join(f"{name}={trade[name]}" for name in _REFUND_FIELDS if trade.get(name))
        if not refund and trade.get("trade_status") not in _PAID:
            return None
        payee = f"{trade.get('seller_id')} {trade.get('app_id')}"
        is_ours = payee == f"{self._merchant.seller_id} {self._merchant.app_id}"
        return _payment(trade, other_payee="" if is_ours else payee, refund=refund)

    def _ask(self, verb: str, tolerated: str = "", **content: str) -> dict[str, Any]:
        answer = provider.exchange("Alipay", lambda: self._signed_answer(verb, content))
        if answer["code"] == _SUCCESS or answer.get("sub_code") == tolerated:
            return answer
        logger.warning("Alipay answered %s with %r", verb, answer)
        is_down = answer["code"] == _SERVICE_DOWN or answer.get("sub_code") == "ACQ.SYSTEM_ERROR"
        raise errors.ProviderUnavailable if is_down else errors.ProviderRefused

    def _signed_answer(self, verb: str, content: dict[str, str]) -> dict[str, Any]:
        url = f"{self._merchant.gateway}?{self._sdk.client_api(f'alipay.trade.{verb}', content)}"
        with urlopen(url, timeout=provider.timeout_seconds()) as response:
            # Escaping what does not decode keeps the signed bytes, even under a wrong label.
            codec = (response.headers.get_content_charset("utf-8"), "surrogateescape")
            text = response.read().decode(*codec)
        signature = json.loads(text).get("sign")
        opening = re.search(rf'"alipay_trade_{verb}_response"\s*:\s*', text)
        if not (signature and opening):
            raise ValueError(f"not signed: {text[:300]}")
        answer, end = json.JSONDecoder().raw_decode(text, opening.end())
        self._verify(text[opening.end() : end].encode(*codec), signature)
        return dict(answer)

    def _verify(self, signed: bytes, signature: str) -> None:
        self._public_key.verify(b64decode(signature), signed, padding.PKCS1v15(), hashes.SHA256())


def _payment(trade: Mapping[str, Any], *, other_payee: str = "", refund: str = "") -> Payment:
    amount_cents = int(Decimal(str(trade["total_amount"])) * 100)
    return Payment(trade["out_trade_no"], amount_cents, trade["trade_no"], other_payee, refund)

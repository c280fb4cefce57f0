"""Finds a channel's provider. An SDK is slow to import, so only one that has keys is loaded."""

from functools import cache

from django.conf import settings

from relay_billing.models.topups import Channel
from relay_billing.payments.errors import OnlineTopUpOff
from relay_billing.payments.merchants import AlipayMerchant, WeChatMerchant
from relay_billing.payments.provider import Provider

Merchant = WeChatMerchant | AlipayMerchant


def with_keys() -> list[str]:
    return list(_merchants())


def provider_of(channel: str) -> Provider:
    merchant = _merchants().get(channel)
    if merchant is None:
        raise OnlineTopUpOff
    return _provider(merchant)


def _merchants() -> dict[str, Merchant]:
    both = {Channel.WECHAT: settings.RELAY_WECHAT, Channel.ALIPAY: settings.RELAY_ALIPAY}
    return {channel.value: merchant for channel, merchant in both.items() if merchant}


@cache
def _provider(merchant: Merchant) -> Provider:
    if isinstance(merchant, WeChatMerchant):
        from relay_billing.payments.wechat import WeChat

        return WeChat(merchant)
    from relay_billing.payments.alipay import Alipay

    return Alipay(merchant)

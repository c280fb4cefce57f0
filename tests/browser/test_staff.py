"""A new colleague in finance, from being appointed to giving a discount."""

import pytest
from playwright.sync_api import expect

from tests.support.api import PASSWORD

pytestmark = pytest.mark.runs_once


def test_a_finance_colleague_works_in_either_language_and_meets_no_refusal(
    site, relay, admin, new_window
):
    colleague, shop = site.market.new_owner(), relay.new_supplier()
    admin.page.goto(f"/admin/accounts/owner/?q={colleague.email}")
    admin.open_row(colleague.email)
    admin.choose("May use the admin")
    admin.page.get_by_label("Finance", exact=True).check()
    admin.fill({"Reason": "Joined today"})
    admin.page.get_by_role("button", name="Save", exact=True).click()
    admin.sees("was changed successfully")

    finance = new_window()
    finance.open_in_english("/admin/")
    finance.fill({"Email": colleague.email, "Password": PASSWORD})
    finance.press("Log in")
    finance.sees("Monthly finance report")
    expect(finance.page.get_by_text("Suppliers to approve")).to_have_count(0)

    finance.page.goto(f"/admin/relay_billing/supplier/{shop.id}/change/")
    finance.sees("it must top up ¥30.00 more for the onboarding fee")
    finance.sees("Supplier orders (no permission)")
    finance.follow("Give a discount")
    finance.press("中文")
    finance.sees("只有管理员能看到")
    finance.fill({"费率": "80", "最后一天": "2999年1月31日", "理由": "老客户"})
    finance.press("设置优惠费率")
    finance.sees("不会有任何优惠")
    finance.fill({"费率": "8折"})
    finance.press("设置优惠费率")
    finance.sees("2.4%，到北京时间 2999-01-31 24:00 为止")

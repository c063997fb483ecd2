from playwright.sync_api import expect

from playground.models.accounts import ApiToken
from tests.fixtures.browser import serious_faults


def test_a_user_signs_in_makes_a_token_tries_it_and_revokes_it(visit, outsider):
    page = visit(None, "/account/tokens")
    assert not serious_faults(page)
    page.get_by_label("Username").fill("outsider")
    page.get_by_label("Password").fill("outsider-password")
    page.keyboard.press("Enter")

    page.get_by_label("Name", exact=True).fill("Deploy script")
    page.get_by_role("button", name="Create token").click()
    secret = page.get_by_label("New token").input_value()
    assert not serious_faults(page)
    assert secret not in str(ApiToken.objects.values().get())

    docs = page.context.new_page()
    docs.goto("/api/docs")
    docs.get_by_role("button", name="Authorize").click()
    docs.get_by_label("auth-bearer-value").fill(secret)
    docs.get_by_role("button", name="Apply credentials").click()
    docs.get_by_role("button", name="Close", exact=True).last.click()
    docs.get_by_text("List Grants").click()
    docs.get_by_role("button", name="Try it out").click()
    docs.get_by_role("button", name="Execute").click()
    expect(docs.locator(".live-responses-table")).to_contain_text('"items": []')

    page.reload()
    expect(page.get_by_text("Last used")).to_be_visible()
    assert secret not in page.content()
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Revoke Deploy script").click()
    expect(page.get_by_role("heading", name="No tokens")).to_be_visible()
    assert page.request.get("/api/grants", headers={"Authorization": f"Bearer {secret}"}).status == 401

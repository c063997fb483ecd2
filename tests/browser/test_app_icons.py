from playwright.sync_api import expect

from playground.models.calls import ToolCall
from tests.fixtures.browser import say


def test_a_chip_draws_its_brands_icon(chat, model, visit, owner):
    model.calls("ls").then_says("Done.")
    page = visit(owner, f"{chat.url}?mode=build")
    say(page, "Go")
    expect(page.locator(".call[data-state=succeeded]")).to_be_visible()
    ToolCall.objects.update(source="redis", tool_name="lpush", name="lpush")

    page.reload()

    expect(page.locator(".chip")).to_have_text("Redis")
    # The outline is in another file, so a size means that it was fetched and that the page's policy let it in.
    page.wait_for_function("() => document.querySelector('.chip use').getBBox().width > 20")

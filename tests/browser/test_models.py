from playwright.sync_api import expect

from playground.models.secrets import ModelKey
from playground.worker import conditions
from tests.fixtures.browser import live, say, serious_faults
from tests.scripted import ScriptedModel

KEY = "made-up-stored-key-0123456789"


def test_from_the_banner_to_a_reply_by_a_connected_model(chat, visit, server):
    page = visit(chat.user, chat.url)
    banner = page.get_by_role("status", name="Conditions")
    chat.configure(model="anthropic:claude")
    server.run(conditions.check_conditions())
    expect(banner).to_contain_text("No API key for Anthropic")
    assert not serious_faults(page)

    with ScriptedModel(key=KEY, models=[f"model-{n}" for n in range(12)]) as private:
        banner.get_by_role("link", name="Connect a model").click()
        page.get_by_label("Another server").check()
        page.get_by_label("Server URL").fill(private.origin)
        page.get_by_label("API key").fill("wrong")
        page.get_by_label("API key").press("Enter")
        expect(page.locator(".problem")).to_contain_text("rejected the API key")
        assert not serious_faults(page)

        page.get_by_label("API key").fill(KEY)
        page.get_by_label("API key").press("Enter")
        page.get_by_label("Filter the models").fill("11")
        expect(page.locator(".model-names label:visible")).to_have_text(["model-11"])
        page.get_by_label("model-11").check()
        assert not serious_faults(page)
        page.get_by_role("button", name="Use this model").click()

        page.wait_for_url(f"**{chat.url}")
        expect(banner.get_by_role("listitem")).to_have_count(0)
        private.says("Hello from eleven.")
        say(live(page), "Hello")
        expect(page.get_by_text("Hello from eleven.").first).to_be_visible()
        assert private.requests[0]["model"] == "model-11"

    managing = visit(chat.user, ModelKey.objects.get().get_absolute_url())
    managing.on("dialog", lambda dialog: dialog.accept())
    managing.get_by_role("button", name="Remove").click()
    expect(banner).to_contain_text("The agent’s model key is gone")
    expect(live(managing).get_by_text("was removed")).to_be_visible()


def test_a_condition_comes_and_goes_by_itself_and_is_no_error(chat_for, owner, visit, tmp_path):
    chat = chat_for(owner, workspace=str(tmp_path))
    pages = [visit(owner, chat.url), visit(owner, "/")]
    banners = [page.get_by_role("status", name="Conditions") for page in pages]

    tmp_path.rmdir()
    for page, banner in zip(pages, banners, strict=True):
        expect(banner).to_contain_text("The workspace is missing")
        expect(banner).to_contain_text("since")
        expect(banner.get_by_role("button")).to_have_count(0)
        expect(page.get_by_text("1 error")).to_have_count(0)

    tmp_path.mkdir()
    for banner in banners:
        expect(banner.get_by_role("listitem")).to_have_count(0)

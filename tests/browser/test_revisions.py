"""Setups that name a key, a folder or an app which has gone since."""

import pytest
from playwright.sync_api import expect

from playground.features.apps.models import App
from playground.models.secrets import ModelKey
from tests.fixtures.browser import button, live
from tests.fixtures.building import Builder, open_section


@pytest.fixture
def key(chat):
    return ModelKey.objects.create(name="Work laptop", provider="openai-chat", owner=chat.user)


@pytest.fixture
def app(api):
    return App.objects.get(pk=api.post("apps", {"slug": "tracker", "command": ["true"]}, expect=201)["id"])


def test_a_diff_names_a_key_and_the_rest_of_a_revision_is_restored(visit, chat, key, app, tmp_path):
    (folder := tmp_path / "project").mkdir()
    chat.configure(instructions="Old words", model_key=str(key.pk), workspace=str(folder), apps=["tracker"])
    chat.configure(instructions="New words", model_key="", workspace="", apps=[])
    page = visit(chat.user, f"/agents/{chat.agent.pk}/revisions/2")
    expect(page.locator("#changes")).to_contain_text("Work laptop")
    expect(page.locator("main")).not_to_contain_text(str(key.pk))

    key.delete(), app.delete(), folder.rmdir()
    page.reload()
    expect(page.locator("#gone")).to_contain_text(f"the model key, the folder {folder} and the app “tracker”")
    button(page, "Restore v2").click()

    expect(page.get_by_role("status").filter(has_text="v4 is now current")).to_contain_text("without the model key")
    config = Builder(chat).agent.config
    assert (config.instructions, config.model_key, config.workspace, config.apps) == ("Old words", "", "", [])


@pytest.mark.parametrize("saved_meanwhile", [False, True])
def test_a_draft_whose_app_or_key_was_removed_can_be_edited_and_saved(visit, chat, key, app, saved_meanwhile):
    builder = Builder(chat)
    assert builder.edit({"app:tracker": "on"}, model=f"openai-chat:scripted\n{key.pk}").config.apps == ["tracker"]
    key.delete(), app.delete()
    page = visit(chat.user, f"{chat.url}?mode=build")

    expect(page.locator("#draft-gone")).to_contain_text("the model key and the app “tracker”, which have gone")
    page.get_by_role("textbox", name="Instructions").fill("Kept words")
    expect(open_section(page, "changes")).to_contain_text("+Kept words")
    if saved_meanwhile:
        builder.chat.configure(name="Renamed")
        page.get_by_role("button", name="Merge").click()
        expect(page.locator("#draft-status")).to_contain_text("Draft.")
    button(live(page), "Save").click()

    expect(page.locator("#draft-status")).to_contain_text("Saved as")
    agent = builder.agent
    assert (agent.config.instructions, agent.config.apps, agent.config.model_key) == ("Kept words", [], "")
    without = "" if saved_meanwhile else ", without the model key and the app “tracker”"
    assert agent.revision.message == f"Changed the instructions{without}"

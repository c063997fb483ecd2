import pytest
from playwright.sync_api import expect

from playground.actions.accounts import create_token
from playground.features.apps.models import App, Connection
from playground.models.secrets import ModelKey
from tests.fixtures.browser import live, say, serious_faults
from tests.fixtures.building import Builder, open_section
from tests.fixtures.chat import eventually

SECTIONS = ("model", "tools", "skills", "permissions", "rules-files", "sandbox", "triggers", "starters")


@pytest.fixture
def page(visit, chat):
    return visit(chat.user, f"{chat.url}?mode=build")


def instructions(page):
    return page.get_by_role("textbox", name="Instructions")


def save_button(page):
    return page.get_by_role("button", name="Save", exact=True)


def test_a_new_agent_is_shaped_tried_and_saved(visit, chat, model, tmp_path):
    model.says("Arr.")
    page = visit(chat.user, "/")
    page.get_by_role("button", name="New agent").click()
    expect(save_button(page)).to_be_disabled()

    live(page).get_by_label("Name", exact=True).fill("Pirate")
    open_section(page, "tools").get_by_label("Folder").fill(str(tmp_path))
    open_section(page, "permissions").get_by_label("Mode").select_option("ask")
    open_section(page, "rules-shell").get_by_label("Running a command").select_option("deny")
    instructions(page).fill("\nSpeak like a pirate.")
    say(page, "Hello")
    expect(page.locator("#transcript")).to_contain_text("Arr.")
    assert "Speak like a pirate." in str(model.requests[0])

    page.reload()
    expect(instructions(page)).to_have_value("\nSpeak like a pirate.")
    expect(page.locator("#revision-selector")).to_contain_text("v1 Draft")
    expect(page.locator("#summary-permissions")).to_have_text("Allow reads")
    expect(open_section(page, "changes")).to_contain_text("+builtin:bash = deny")
    page.get_by_label("Describe this revision").fill("Made a pirate")
    save_button(page).click()

    expect(page.locator("#agent-identity")).to_contain_text("Pirate v2 Saved")
    expect(page.locator("#summary-permissions")).to_have_text("Ask · 1 rule")
    expect(save_button(page)).to_be_disabled()
    revision = chat.user.agents.get(name="Pirate").revision
    assert (revision.message, revision.config.workspace) == ("Made a pirate", str(tmp_path))


def test_changes_from_elsewhere_appear_live_and_spare_what_is_being_typed(page, chat):
    builder = Builder(chat)
    chat.configure(instructions="From the agent")
    expect(instructions(page)).to_have_value("From the agent")

    instructions(page).clear()
    for number, word in enumerate(["One ", "two ", "three"]):
        instructions(page).press_sequentially(word, delay=30)
        builder.edit(name=f"From tab {number}")
    expect(page.get_by_label("Name", exact=True)).to_have_value("From tab 2")
    expect(instructions(page)).to_have_value("One two three")
    eventually(lambda: builder.draft.config.instructions == "One two three")

    chat.configure(effort="high")
    expect(page.locator("#conflict")).to_contain_text("v3 was saved while you were editing v2")
    save_button(page).click()
    expect(page.locator("#saving-fault")).to_contain_text("based on v2")
    page.get_by_role("button", name="Merge my edits into v3").click()
    expect(page.locator("#conflict")).to_have_count(0)
    save_button(page).click()
    expect(page.locator("#draft-status")).to_have_text("Saved as v4.")
    assert (builder.agent.config.effort, builder.agent.config.instructions) == ("high", "One two three")


def test_text_outlives_a_reload_when_it_is_not_valid_or_never_reached_the_server(page, chat):
    open_section(page, "tools").get_by_label("Folder").fill("/no/such")
    expect(page.locator("#field-workspace-help")).to_contain_text("There is no folder /no/such")
    page.route("**/draft?*", lambda route: route.abort())
    instructions(page).fill("Typed while cut off")
    expect(page.locator("#saving-fault")).to_contain_text("can't be reached")

    page.reload()
    page.unroute("**/draft?*")
    page.reload()

    expect(instructions(page)).to_have_value("Typed while cut off")
    expect(page.get_by_label("Folder", exact=True)).to_have_value("/no/such")
    expect(save_button(page)).to_be_disabled()
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Discard").click()
    expect(instructions(page)).to_have_value("")
    expect(page.get_by_label("Folder", exact=True)).to_have_value("")


def test_a_stored_model_an_app_its_rules_and_the_build_kit_are_chosen(page, chat):
    key = ModelKey.objects.create(name="Work", provider="openai-chat", owner=chat.user, model_names=["big", "small"])
    token = {"Authorization": f"Bearer {create_token(chat.user)}"}
    assert page.request.post("/api/apps", data={"slug": "linear", "command": ["true"]}, headers=token).status == 201
    Connection.objects.update_or_create(
        app=App.objects.get(), user=chat.user, defaults={"tools": [{"name": "create_issue"}]}
    )

    open_section(page, "model").get_by_label("Model", exact=True).select_option(label="small")
    expect(page.get_by_label("Or type one")).to_have_value("openai-chat:small")
    open_section(page, "tools").get_by_role("switch", name="Linear").check()
    open_section(page, "permissions")
    open_section(page, "rules-app-linear").get_by_label("Creating a Linear issue").select_option("allow")
    page.get_by_label("Another tool, by name").fill("builtin:*")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Every built-in tool")).to_have_value("deny")
    open_section(page, "starters").get_by_role("textbox").fill("First\n\nSecond")
    page.get_by_role("switch", name="Build kit").check()
    expect(page.locator("#section-rules-platform")).to_be_visible()
    expect(page.locator("#starters button")).to_have_text(["First", "Second"])
    save_button(page).click()

    expect(page.locator("#draft-status")).to_have_text("Saved as v2.")
    config = Builder(chat).agent.config
    assert (config.model, config.model_key, config.apps) == ("openai-chat:small", str(key.pk), ["linear"])
    assert config.permissions.rules == {"linear:create_issue": "allow", "builtin:*": "deny"}


def test_a_half_filled_trigger_outlives_changes_to_the_panel(visit, chat):
    page = visit(chat.user, f"{chat.url}?mode=build", timezone_id="Asia/Tokyo")
    open_section(page, "triggers").get_by_role("button", name="Add a schedule").click()
    expect(page.get_by_role("combobox", name="Time zone")).to_have_value("Asia/Tokyo")
    page.locator("#trigger-slot textarea").fill("Half a thought")
    assert page.locator("form form").count() == 0

    page.locator("#section-triggers > summary").click()
    chat.configure(name="Renamed")
    expect(page.get_by_label("Name", exact=True).first).to_have_value("Renamed")

    expect(open_section(page, "triggers").locator("textarea")).to_have_value("Half a thought")
    assert not Builder(chat).draft.exists


def test_an_old_revision_is_read_restored_duplicated_and_archived(page, chat):
    chat.configure(instructions="Second")
    page.locator("#revision-selector").click()
    page.get_by_role("link", name="v1 Created the agent").click()
    expect(page.locator("#restoring")).to_contain_text("-Second")
    assert not serious_faults(page)
    page.get_by_role("button", name="Restore v1").click()
    expect(page.locator("#revision-3")).to_contain_text("Restored v1")

    page.get_by_role("link", name="Back to the agent").click()
    live(page).locator("#revision-selector").click()
    page.get_by_role("button", name="Duplicate v3").click()
    expect(page.locator("#agent-identity")).to_contain_text("Helper copy v1")
    live(page).locator("#revision-selector").click()
    page.get_by_role("button", name="Archive").click()
    expect(page.locator("#archived")).to_contain_text("Helper copy")
    live(page).get_by_role("button", name="Bring back").click()
    expect(page.locator("#archived")).to_contain_text("No archived agents")


def test_on_a_phone_the_panel_opens_over_the_chat_by_keyboard_alone(visit, chat):
    page = visit(chat.user, f"{chat.url}?mode=build", viewport={"width": 390, "height": 800})
    opener = page.get_by_role("button", name="Configuration", exact=True)
    expect(page.locator("#configuration")).to_be_hidden()

    opener.press("Enter")
    for _ in range(3):
        page.keyboard.press("Tab")
    page.keyboard.type("Typed")
    page.keyboard.press("Control+s")
    expect(page.locator("#draft-status")).to_have_text("Saved as v2.")
    assert Builder(chat).agent.name == "Typed"
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.keyboard.press("Escape")
    expect(opener).to_be_focused()
    expect(page.locator("#composer")).to_be_visible()


def test_the_panel_has_no_serious_fault_in_either_theme(page, chat):
    Builder(chat).edit(instructions="Mine", workspace="nowhere", harness="codex")
    chat.configure(instructions="Theirs")
    for key in (*SECTIONS, "missed", "changes"):
        open_section(page, key)

    assert page.locator("form form").count() == 0
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert not serious_faults(page)

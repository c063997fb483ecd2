import pytest
from playwright.sync_api import expect

from playground.actions.sessions import create_session
from playground.models.sessions import Session
from tests.fixtures.browser import live, say
from tests.fixtures.chat import eventually
from tests.fixtures.themes import faults_in_either_theme

PHONE = {"viewport": {"width": 390, "height": 780}, "has_touch": True, "is_mobile": True}
FAKE_NOTIFICATIONS = """
  window.shown = [];
  window.Notification = class {
    static permission = "granted";
    static requestPermission = async () => "granted";
    constructor(title, { body }) { shown.push(`${title}: ${body}`); }
  };
"""


def choose(page, name):
    page.get_by_role("button", name="Session options").click()
    page.locator("#session-menu").get_by_role("button", name=name, exact=True).click()


def test_many_tabs_scroll_inside_their_strip_on_a_phone(visit, chat):
    sessions = [create_session(chat.agent, title=f"Session number {number}") for number in range(20)]
    page = visit(chat.user, sessions[12].get_absolute_url(), **PHONE)

    for name in ("New session", "Search", "Session history"):
        expect(page.get_by_role("button", name=name, exact=True)).to_be_in_viewport(ratio=1)
    expect(page.locator(".tab [aria-current]")).to_be_in_viewport(ratio=1)
    assert page.evaluate("strip.scrollLeft > 1000 && document.documentElement.scrollWidth === 390")

    page.get_by_role("button", name="Close tab: Session number 12").tap()
    expect(page.locator(".tab [aria-current]")).to_have_text("Session number 13")
    expect(page.locator("#strip")).not_to_contain_text("number 12")
    live(page).get_by_role("button", name="Session history").tap()
    page.locator("#finder").get_by_role("link", name="Session number 12").tap()
    expect(page.locator(".tab [aria-current]")).to_have_text("Session number 12")
    eventually(lambda: page.title() and Session.objects.filter(closed_tab=None).count() == 21)


def test_a_session_is_titled_renamed_pinned_archived_and_deleted(page, chat, model):
    tabs = page.locator(".tab .truncate")
    page.get_by_role("button", name="New session", exact=True).click()
    expect(tabs).to_have_count(2)
    model.says("Sure.")
    say(live(page), "Plan the <b>launch</b>")
    expect(tabs).to_have_text(["New session", "Plan the <b>launch</b>"])

    choose(page, "Rename")
    page.get_by_role("textbox", name="Title").fill("Launch")
    page.keyboard.press("Enter")
    expect(page).to_have_title("Launch · Agent Playground")
    choose(page, "Pin")
    expect(tabs).to_have_text(["Launch", "New session"])
    choose(page, "Archive")
    expect(tabs).to_have_text(["New session"])

    create_session(chat.agent, title="Next")
    choose(live(page), "Delete")
    expect(page.get_by_role("button", name="Cancel")).to_be_focused()
    assert not faults_in_either_theme(page)
    page.locator("#session-menu form").get_by_role("button", name="Delete").click()
    expect(tabs).to_have_text(["Next"])
    assert set(Session.objects.values_list("title", "archived")) == {("Launch", True), ("Next", False)}


def test_the_sessions_page_files_and_finds_them(visit, chat):
    for title in ("Alpha", "Beta", "Gamma"):
        create_session(chat.agent, title=title)
    page = visit(chat.user, "/sessions", color_scheme="dark", **PHONE)
    titles = page.locator(".history-row p:first-child.truncate")

    def press(title, name):
        page.get_by_role("group", name=title).get_by_role("button", name=name, exact=True).click()

    press("Alpha", "Pin")
    expect(titles).to_have_text(["Alpha", "Gamma", "Beta"])
    press("Beta", "Archive")
    press("Gamma", "Rename")
    page.get_by_role("textbox", name="Title").fill("Delta")
    assert not faults_in_either_theme(page)
    page.get_by_role("button", name="Save").click()
    press("Alpha", "Unpin")
    expect(titles).to_have_text(["Delta", "Alpha"])
    press("Delta", "Delete")
    page.locator(".slot").get_by_role("button", name="Delete").click()
    expect(titles).to_have_text(["Alpha"])
    page.get_by_role("searchbox").fill("bet")
    expect(page.locator("#history li")).to_contain_text(["Archived"])
    page.get_by_role("link", name="Archived", exact=True).click()
    press("Beta", "Unarchive")
    expect(page.get_by_role("heading", name="Nothing archived")).to_be_visible()


def test_search_goes_to_a_sentence_in_an_old_turn_by_keyboard(visit, chat, model):
    model.calls("glob", pattern="*.md").always("Fine.")
    first = chat.send("Look around")
    for number in range(11):
        chat.send(f"Message {number}").completed()
    page = visit(chat.user, chat.url)

    page.keyboard.press("Control+k")
    page.keyboard.type("looked for")
    expect(page.locator("#found .excerpt")).to_have_text(["Looked for files · *.md"])
    assert not faults_in_either_theme(page)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")

    expect(page.locator(f"#message-{first.pk}")).to_be_in_viewport()
    live(page).keyboard.press("Control+k")
    page.keyboard.type('"message 7"\n')
    expect(page.locator(".bubble", has_text="Message 7")).to_be_in_viewport()


def test_more_tabs_than_a_browser_has_connections_all_show_what_runs_and_what_waits(page, chat, model):
    pages = [page, *(page.context.new_page() for _ in range(6))]
    for other in pages[1:]:
        other.goto(create_session(chat.agent, title="Other").get_absolute_url())
    model.calls("write", path="a", content="x")
    hold = model.says_and_holds("Writing")

    call = chat.send("Triage").waiting_call()
    expect(page).to_have_title("(1) Needs you · Triage · Agent Playground")
    for other in pages[1:]:
        expect(other).to_have_title("(1) Other · Agent Playground")
        expect(other.get_by_role("link", name="Needs you Triage")).to_be_attached()
    chat.approve(call)
    expect(page).to_have_title("Working · Triage · Agent Playground")
    for other in pages[1:]:
        expect(other).to_have_title("Other · 1 working elsewhere · Agent Playground")
        expect(other.get_by_role("link", name="Working Triage")).to_be_attached()
    hold.release()
    expect(page).to_have_title("Triage · Agent Playground")


def test_notifications_are_optional_and_tell_of_other_sessions(page, chat, chat_for, model):
    page.evaluate(f"() => {{ {FAKE_NOTIFICATIONS} }}")
    other = chat_for(chat.user, name="Scout")
    model.says("Unasked.").then_says("Watched.").then_calls("write", path="a", content="x").then_says("Done.")
    other.send("Survey").completed()
    page.get_by_role("button", name="Session options").click()
    with page.expect_response("**/news"):
        page.get_by_label("Desktop notifications").check()

    chat.send().completed()
    call = other.send().waiting_call()
    eventually(lambda: page.evaluate("shown.length"))
    expect(page.locator(".tab.elsewhere")).to_contain_text("1 elsewhere")
    other.approve(call)

    eventually(lambda: page.evaluate("shown.length > 1"))
    assert page.evaluate("shown") == [
        "Survey: Scout needs your approval before writing a file.",
        "Survey: Scout has finished.",
    ]


def test_shortcuts_stay_out_of_typing_and_none_approves(page, chat, model):
    create_session(chat.agent, title="Next")
    model.calls("write", path="a", content="x")
    call, keys = chat.send().waiting_call(), page.keyboard
    expect(page.get_by_role("button", name="Approve")).to_be_enabled()
    keys.type("?/][")
    expect(page.locator("#message")).to_have_value("?/][")

    keys.press("Control+.")
    expect(page.locator(".dock-card")).to_be_focused()
    for key in ("Enter", "Space", "Control+Enter", "y", "a", "1", "?"):
        keys.press(key)
    expect(page.get_by_role("dialog", name="Keyboard shortcuts")).to_contain_text("No shortcut approves")
    assert not faults_in_either_theme(page)
    keys.press("Escape")
    keys.press("/")
    expect(page.locator("#message")).to_be_focused()
    keys.press("Escape")
    keys.press("]")

    expect(page.locator(".tab [aria-current]")).to_have_text("Next")
    call.refresh_from_db()
    assert call.state == "waiting"


@pytest.mark.parametrize(("system", "chosen"), [("light", "Dark"), ("dark", "Light")])
def test_a_chosen_theme_outlasts_a_reload_and_system_follows_the_system(visit, chat, system, chosen):
    page = visit(chat.user, chat.url, color_scheme=system)

    def theme():
        red = page.evaluate(r"getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]")
        return "light" if int(red) > 128 else "dark"

    def pick(name):
        page.get_by_role("button", name="Menu").click()
        page.get_by_role("button", name=f"{name} theme").click()

    pick(chosen)
    page.reload()
    assert theme() == chosen.lower()
    pick("System")
    assert theme() == system


def test_a_pane_is_resized_by_pointer_and_keyboard_and_keeps_its_width(visit, chat):
    page = visit(chat.user, f"{chat.url}?mode=build")
    splitter = page.get_by_role("separator", name="Resize the configuration")

    def width():
        return round(page.locator("#configuration").bounding_box()["width"])

    start, grip = width(), splitter.bounding_box()
    page.mouse.move(grip["x"] + 5, 400)
    page.mouse.down()
    page.mouse.move(grip["x"] + 105, 400, steps=2)
    page.mouse.up()
    assert width() == start + 100
    splitter.press("ArrowLeft")
    page.reload()
    expect(splitter).to_have_attribute("aria-valuenow", str(start + 76))
    assert width() == start + 76
    splitter.press("End")
    assert page.locator(".chat").bounding_box()["width"] >= 379
    splitter.dblclick()
    assert width() == start
    page.set_viewport_size({"width": 899, "height": 800})
    expect(splitter).to_be_hidden()

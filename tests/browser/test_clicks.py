"""A click does what it showed, once."""

import pytest
from playwright.sync_api import expect

from playground.actions.log import locked, update_call
from playground.features.notes.models import Note
from playground.features.triggers.models import Trigger
from playground.models.agents import Agent
from playground.models.calls import Grant
from playground.models.sessions import Session, Share
from tests.fixtures.browser import button, live, settled
from tests.fixtures.building import open_section


@pytest.fixture
def calls(chat, model):
    model.calls_many(*[("bash", {"command": f"echo {n} >> ran"}) for n in (1, 2, 3)]).then_says("Done.")
    return chat.send().waiting_calls()


def card(page):
    return page.locator(".dock-card:visible")


def always_allow_the_next(page):
    button(page, "Next request").click()
    card(page).get_by_label("Always allow").check()
    button(page, "Approve").click()


@pytest.mark.parametrize("tab", ["this", "another"])
def test_a_call_that_is_being_edited_waits_for_its_editor(calls, page, chat, workspace, tab):
    button(page, "Edit").click()
    page.locator("#dock textarea").fill("echo edited >> ran")
    other = page if tab == "this" else page.context.new_page()
    if other is not page:
        other.goto(chat.url)

    always_allow_the_next(live(other))

    expect(page.locator(".dock-card")).to_have_count(1)
    button(page, "Approve").click()
    settled(page)
    assert sorted((workspace / "ran").read_text().split()) == ["2", "3", "edited"]


def test_a_discarded_edit_holds_nothing(calls, page):
    button(page, "Edit").click()
    with page.expect_response(lambda response: response.request.method == "DELETE"):
        button(page, "Discard edits").click()

    always_allow_the_next(page)

    settled(page)


def test_approve_all_leaves_a_call_that_another_tab_is_editing(calls, page, chat):
    button(page, "Edit").click()
    page.locator("#dock textarea").fill("echo edited")
    other = page.context.new_page()
    other.goto(chat.url)

    button(live(other), "Approve all").click()

    expect(other.locator("#toasts")).to_contain_text("1 call still waiting. It was opened for editing in another tab.")
    expect(page.locator(".dock-card")).to_have_count(1)
    expect(page.locator("#dock textarea")).to_have_value("echo edited")


def test_deny_all_sends_each_note_and_the_one_in_sight_for_the_rest(calls, page, model):
    card(page).get_by_label("Note for the agent").fill("Not that file")
    button(page, "Next request").click()
    card(page).get_by_label("Note for the agent").fill("Ask me first")

    button(page, "Deny all").click()

    settled(page)
    notes = [("Not that file" in result, "Ask me first" in result) for result in model.tool_results()]
    assert notes == [(True, False), (False, True), (False, True)]
    expect(page.locator("#message")).to_have_value("")


def test_approve_all_shows_and_keeps_a_ticked_always_allow(calls, page):
    card(page).get_by_label("Always allow").check()
    button(page, "Next request").click()
    expect(page.locator("#dock-all .always:visible")).to_have_count(1)

    button(page, "Approve all").click()

    settled(page)
    assert Grant.objects.get().tool == "builtin:bash"


def test_a_yes_to_what_a_call_showed_before_it_changed_is_refused(calls, chat):
    call = calls[0]
    shown = call.changed
    with locked(call.session_id):
        update_call(call, preview=call.preview | {"note": "outside the sandbox"})

    chat.post(f"/calls/{call.pk}/decision", (409,), decision="allow", shown=shown)
    chat.post("/calls/decisions", (409,), decision="allow", call=call.pk, **{f"shown.{call.pk}": shown})

    call.refresh_from_db()
    assert call.waits_for == "approval"


def new_note(page):
    button(page, "New").click()
    page.locator("#new-note").get_by_label("Title").fill("Plans")
    return button(page.locator("#new-note"), "Create page")


def new_trigger(page):
    button(open_section(page, "triggers"), "Add a webhook").click()
    page.locator(".trigger-form [name=name]").fill("Pushes")
    page.locator(".trigger-form textarea").fill("Look")
    return button(page, "Create")


def new_link(page):
    page.get_by_role("link", name="Inspect").first.click()
    button(page, "Share").click()
    return button(page, "Create link")


MAKERS = {
    "session": ("/", lambda page: button(page, "New session"), Session.objects),
    "tab": ("", lambda page: button(page, "New session"), Session.objects),
    "agent": ("/", lambda page: button(page, "New agent"), Agent.objects),
    "note": ("/notes", new_note, Note.objects),
    "trigger": ("", new_trigger, Trigger.objects),
    "link": ("", new_link, Share.objects.exclude(digest="")),
}


@pytest.mark.parametrize("thing", MAKERS)
def test_a_second_click_makes_no_second(visit, chat, model, thing):
    address, find, rows = MAKERS[thing]
    model.always("Done.")
    chat.send().completed()
    page, posts = visit(chat.user, address or f"{chat.url}?mode=build"), []
    target, before = find(page), rows.count()
    expect(target).to_be_enabled()
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))

    # Again while the request runs, and again when its reply is in but the next page is not.
    target.evaluate("""button => new Promise(resolve => {
        const like = {bubbles: true, cancelable: true};
        const click = detail => button.dispatchEvent(new MouseEvent("click", {...like, detail}));
        addEventListener("htmx:beforeSend", ({detail: {xhr}}) => xhr.addEventListener("loadend", () => {
            click(2), click(0), resolve();
        }), {once: true});
        click(1), click(0);
    })""")

    page.wait_for_load_state("networkidle")
    assert (posts.count(posts[0]), rows.count()) == (1, before + 1)

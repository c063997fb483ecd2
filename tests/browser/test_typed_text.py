"""Every form that takes more than a line, through a reload, a second tab and a failed request."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import Error, expect

from tests.browser.test_questions import FORM, STEPS, answers
from tests.fixtures.browser import button, live, serious_faults
from tests.fixtures.building import Builder, open_section
from tests.fixtures.chat import eventually
from tests.fixtures.notes import NotesTools

SKILL = "---\nname: notes\ndescription: Writes release notes.\n---\n"


@pytest.fixture
def notes(server, owner):
    return NotesTools(owner)


@pytest.fixture
def world(chat, model, request):
    return SimpleNamespace(chat=chat, model=model, get=request.getfixturevalue)


def waiting(world, tool="bash", **arguments):
    world.model.calls(tool, **(arguments or {"command": "echo old | tee said"})).always("Done.")
    world.chat.send().waiting_call()
    return world.chat.url


def queued(world):
    waiting(world)
    world.chat.send("Later")
    return world.chat.url


def answered(world):
    world.model.always("Done.")
    world.chat.send().completed()
    return world.chat.url


def compared(world):
    answered(world)
    return f"/turns/{world.chat.latest().pk}/compare"


def building(world):
    return f"{world.chat.url}?mode=build"


def scheduled(world):
    world.chat.post(
        f"/agents/{world.chat.agent.pk}/schedules", name="Daily", message="Old", cron="0 9 1 1 *", timezone="UTC"
    )
    return building(world)


def skill(world):
    world.chat.post("/skills/new", (302,), text=SKILL)
    return world.chat.user.skills.get().get_absolute_url()


def note(world, kind="page"):
    return f"/notes/{getattr(world.get('library'), kind)}"


def press(*names):
    return lambda page: [button(page, name).first.click() for name in names]


def new_schedule(page):
    button(open_section(page, "triggers"), "Add a schedule").click()
    page.locator(".trigger-form [name=name]").fill("Daily")


def edit_schedule(page):
    open_section(page, "triggers").get_by_text("Daily").click()
    button(page, "Edit").click()


def new_property(page):
    page.locator("#new-property [name=name]").fill("Shelf")
    page.locator("#new-property select").select_option("select")


@dataclass
class Case:
    template: str
    address: Callable
    box: str
    submit: str
    opens: Callable = lambda page: None
    start: str = ""
    clashes: bool = False
    """It edits a stored text, and is still there once the other tab has saved."""


CASES = {
    "a denial's note": Case("dock/_approval", waiting, "[name=note]", "Deny"),
    "a call's arguments": Case("dock/_editor", waiting, "#dock textarea", "Approve", press("Edit"), "true # "),
    "a question": Case(
        "questions/_step", lambda w: waiting(w, "ask_user", steps=[STEPS[2]]), "#dock textarea", "Submit"
    ),
    "an agent's form": Case(
        "questions/_control",
        lambda w: waiting(w, "request_input", message="Book", requestedSchema=FORM),
        "#dock textarea",
        "Submit",
    ),
    "a queued message": Case(
        "queue/_edit",
        queued,
        "#queue textarea",
        "Save",
        lambda page: button(page.locator("#queue"), "Edit").click(),
        clashes=True,
    ),
    "a rewind": Case("turns/_rewind", answered, ".turn textarea", "Rewind and send", press("Rewind")),
    "a replay's instructions": Case(
        "features/replays/comparison",
        compared,
        "#replay-form textarea",
        "Replay",
        lambda page: page.get_by_text("Change the instructions").click(),
    ),
    "a new trigger": Case("features/triggers/_form", building, ".trigger-form textarea", "Create", new_schedule),
    "a trigger": Case(
        "features/triggers/_form", scheduled, ".trigger-form textarea", "Update", edit_schedule, clashes=True
    ),
    "a skill": Case("features/skills/edit", lambda w: f"{skill(w)}/edit", "textarea", "Save", start=SKILL),
    "a skill's file": Case(
        "features/skills/file",
        lambda w: f"{skill(w)}/file",
        "textarea",
        "Save",
        lambda page: page.get_by_label("Path").fill("a.md"),
    ),
    "a page's end": Case("features/notes/page", note, "#note-composer textarea", "Add"),
    "a block": Case(
        "features/notes/_editor",
        note,
        ".note-editor textarea",
        "Save",
        press("Edit this paragraph block"),
        clashes=True,
    ),
    "a new block": Case("features/notes/_editor", note, ".note-editor textarea", "Save", press("Add a block below")),
    "columns": Case(
        "features/notes/_editor_columns", note, "[aria-label='Column 3']", "Save", press("Columns", "Add a column")
    ),
    "a cell": Case(
        "features/notes/_input",
        lambda w: f"{note(w, 'database')}/rows/{w.get('library').row}",
        ".note-cell textarea",
        "Save",
        press("Edit Title: Emma"),
        clashes=True,
    ),
    "a description": Case(
        "features/notes/_head", lambda w: note(w, "database"), "#rename textarea", "Save", press("Rename"), clashes=True
    ),
    "a property": Case(
        "features/notes/properties",
        lambda w: f"{note(w, 'database')}/properties",
        "#new-property textarea",
        "Add",
        new_property,
    ),
}
IN_TWO_TABS = ["a denial's note", "a question", "a skill", *(name for name, case in CASES.items() if case.clashes)]
"""One script keeps all drafts apart. These are a form that goes, one that is redrawn, a whole page, and each clash."""
SECRET = {
    "features/apps/paste": "/apps/add/json",
    "features/apps/form": "/apps/add/command",
    "features/harnesses/page": "/harnesses",
}
SAVED_AS_TYPED = {"composer/_composer", "agents/fields/_lines"}
"""These have no step of saving. The composer has its own tests, and the agent's fields are below."""


def tab_beside(page, address):
    other = page.context.new_page()
    other.goto(address)
    return live(other)


def submit(box, name):
    button(box.locator("xpath=ancestor::form"), name).click()


def failing(page, how=lambda route: route.abort()):
    page.route("**/*", lambda route: how(route) if route.request.method == "POST" else route.fallback())


def fails_and_keeps(page, box, name, text):
    for how, told in (
        (lambda route: route.abort(), "can't be reached"),
        (lambda route: route.fulfill(status=502), "502"),
    ):
        failing(page, how)
        submit(box, name)
        expect(page.locator("#toasts")).to_contain_text(told)
        expect(box).to_have_value(text)
        page.unroute("**/*")


def holds(page, words):
    """In a box or a notice that the user can see."""
    script = """words => [...document.querySelectorAll("textarea, input, .clash pre")]
        .some(part => part.checkVisibility() && (part.value ?? part.textContent).includes(words))"""
    eventually(lambda: page.evaluate(script, words))


def stored(page):
    try:
        return page.evaluate("JSON.stringify([{...localStorage}, {...sessionStorage}, {isLeaving: window.isLeaving}])")
    except Error as error:  # A saved form may be leading to another page just now.
        assert "navigation" in error.message  # noqa: PT017
        return stored(page)


def test_the_walk_names_every_template_with_a_text_area():
    folder = Path(__file__).parents[2] / "templates"
    found = {
        str(path.relative_to(folder).with_suffix(""))
        for path in folder.rglob("*.html")
        if "<textarea" in path.read_text()
    }

    assert found <= {case.template for case in CASES.values()} | SECRET.keys() | SAVED_AS_TYPED


def type_in(page, case, words):
    case.opens(page)
    page.locator(case.box).fill(case.start + words)
    return page.locator(case.box), case.start + words


def reload_fail_and_send(page, case, box, text):
    page.reload()
    expect(box).to_have_value(text)
    expect(box).to_be_visible()
    expect(page.locator(".htmx-request")).to_have_count(0)
    fails_and_keeps(live(page), box, case.submit, text)
    page.evaluate("addEventListener('beforeunload', () => (window.isLeaving = true))")
    submit(box, case.submit)
    eventually(lambda: not re.search("first <tab>|isLeaving", stored(page)))


@pytest.mark.parametrize("name", [name for name in CASES if name not in IN_TWO_TABS])
def test_nothing_typed_is_lost_to_a_reload_or_a_failed_request(visit, world, name):
    page = visit(world.chat.user, CASES[name].address(world))

    reload_fail_and_send(page, CASES[name], *type_in(page, CASES[name], "first <tab>"))


@pytest.mark.parametrize("name", IN_TWO_TABS)
def test_nothing_typed_is_lost_to_a_reload_a_second_tab_or_a_failed_request(visit, world, name):
    case = CASES[name]
    first = visit(world.chat.user, address := case.address(world))
    box, mine = type_in(first, case, "first <tab>")
    second = tab_beside(first, address)
    other_box, theirs = type_in(second, case, "second tab")

    reload_fail_and_send(first, case, box, mine)
    # A page that opens just while the second tab reloads would take its text over, as that of a closed tab.
    first.wait_for_load_state()

    second.reload()
    holds(second, "second tab")
    if case.clashes:
        expect(other_box).to_have_value(theirs)
        submit(other_box, case.submit)
        expect(second.locator(".clash pre")).to_have_text(mine)
        button(second, "Keep both").click()
        expect(other_box).to_have_value(f"{mine}\n\n{theirs}")
        submit(other_box, case.submit)
        expect(other_box).to_be_hidden()
        expect(first.locator("body")).to_contain_text(re.compile(r"first <tab>\s*second tab"))


@pytest.mark.parametrize("address", SECRET.values())
def test_a_form_for_keys_asks_before_it_is_left_and_is_never_stored(visit, teammate, address):
    page, asked = visit(teammate, address), []
    for required in page.locator("#content [required]").all():
        required.fill("x")
    box = page.locator("textarea").last
    box.click()
    box.fill("KEY=made-up")
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))

    page.evaluate("location.reload()")

    eventually(lambda: page.evaluate("true") and asked == ["beforeunload"])
    fails_and_keeps(page, box, re.compile("^Add"), "KEY=made-up")
    assert "made-up" not in stored(page)


def test_half_of_the_answers_survive_a_reload_at_the_step_that_was_reached(visit, world):
    page = visit(world.chat.user, waiting(world, "ask_user", steps=STEPS[:3]))
    page.get_by_label("Your own answer").fill("Green")
    button(page, "Next").click()
    page.get_by_label("L", exact=True).check()

    page.reload()

    expect(page.get_by_label("L", exact=True)).to_be_checked()
    button(page, "Next").click()
    page.get_by_label("What should the label say?").fill("Hello")
    press("Review", "Submit")(page)
    world.chat.latest().completed()
    assert answers(world.model) == ["Green", ["L"], "Hello"]
    expect(page.locator(".dock-card")).to_have_count(0)
    expect(page.locator("#message")).to_have_value("")


def test_an_edit_outlives_live_updates_and_then_the_release_of_its_message(visit, world):
    page = visit(world.chat.user, queued(world))
    button(page.locator("#queue"), "Edit").click()
    page.get_by_label("Queued text").fill("Much later")
    button(page.locator("#dock"), "Edit").click()
    page.locator("#dock textarea").fill("echo new")
    page.get_by_label("Note for the agent").fill("A note")

    world.chat.send("Another")
    expect(page.locator("#queue li")).to_have_count(2)
    for words in ("Much later", "echo new", "A note"):
        holds(page, words)
    button(page, "Approve").click()

    expect(page.locator("#message")).to_have_value("Much later")
    assert "new" in world.model.tool_results()[0]


def test_the_notes_editors_outlive_live_updates_a_closed_tab_and_the_loss_of_their_block(visit, owner, notes, library):
    page = visit(owner, f"/notes/{library.database}/properties")
    new_property(page)
    page.locator("#new-property textarea").fill("Attic")
    page.get_by_label("Option Done").fill("Read")
    notes("create_page", title="Elsewhere")
    expect(page.get_by_role("link", name="Elsewhere")).to_be_visible()
    holds(page, "Attic")
    page.reload()
    for words in ("Shelf", "Attic", "Read"):
        holds(page, words)

    page.goto(f"/notes/{library.page}")
    press("Add a block below")(live(page))
    page.get_by_label("Text", exact=True).fill("A thought")
    page.goto("about:blank")
    page = tab_beside(page, f"/notes/{library.page}")
    expect(page.get_by_label("Text", exact=True)).to_have_value("A thought")
    notes("delete_block", page=library.page, block=library.block)

    expect(page.locator(".clash pre")).to_have_text("A thought")
    assert not serious_faults(page)
    page.reload()
    button(page, "Discard it").click()
    assert "A thought" not in stored(page)


def test_cancel_gives_the_text_up(visit, owner, library):
    page = visit(owner, f"/notes/{library.page}")
    for opener in ("Edit this paragraph block", "Add a block below"):
        press(opener)(page)
        page.get_by_label("Text", exact=True).fill("Never mind")
        press("Cancel")(page)
        expect(page.locator(".note-editor")).to_have_count(0)

        assert "Never mind" not in stored(page)


def test_instructions_typed_in_two_tabs_are_both_kept(visit, world):
    first = visit(world.chat.user, building(world))
    second, builder = tab_beside(first, building(world)), Builder(world.chat)
    box, other_box = (page.get_by_role("textbox", name="Instructions") for page in (first, second))
    failing(second)
    other_box.fill("Be kind.")
    expect(second.locator("#saving-fault")).to_contain_text("can't be reached")
    second.reload()
    expect(other_box).to_have_value("Be kind.")
    box.fill("Be brief.")
    eventually(lambda: first.evaluate("true") and builder.draft.config.instructions == "Be brief.")

    second.unroute("**/*")
    other_box.fill("Be very kind.")

    expect(second.locator(".clash pre")).to_have_text("Be brief.")
    assert builder.draft.config.instructions == "Be brief."
    button(second, "Keep both").click()
    expect(box).to_have_value("Be brief.\n\nBe very kind.")
    expect(second.locator(".clash")).to_have_count(0)


def test_an_edit_whose_reply_was_lost_is_no_clash_with_the_next(visit, world):
    page, builder = visit(world.chat.user, building(world)), Builder(world.chat)
    box = page.get_by_role("textbox", name="Instructions")

    def lose_the_first(route):
        reply = route.fetch()
        route.fulfill(response=reply) if "two" in route.request.post_data else route.abort()

    failing(page, lose_the_first)
    box.fill("One")
    expect(page.locator("#saving-fault")).to_contain_text("can't be reached")

    box.fill("One, two")

    expect(page.locator("#saving-fault")).to_be_empty()
    assert builder.draft.config.instructions == "One, two"


@pytest.mark.parametrize("is_away", [False, True])
def test_an_edit_for_a_rewind_outlives_the_turns_being_rewound_elsewhere(visit, world, is_away):
    case = CASES["a rewind"]
    page = visit(world.chat.user, address := case.address(world))
    case.opens(page)
    page.locator(case.box).fill("my edit")
    if is_away:
        page.goto("/grants")

    world.chat.post(f"/turns/{world.chat.latest().pk}/rewind", text="Another")
    if is_away:
        page.goto(address)

    expect(page.get_by_role("textbox", name="Message", exact=True)).to_have_value("my edit")

import json

import pytest
from playwright.sync_api import expect

from playground.actions.log import locked, update_call
from tests.fixtures.themes import faults_in_either_theme

STEPS = [
    {"question": "Which colour?", "options": ["Red", {"label": "Blue", "description": "Calm, and easy to read"}]},
    {"question": "Which sizes?", "options": ["S", "M", "L"], "multiple": True},
    {"question": "What should the label say?"},
    {"question": "Anything else?", "optional": True},
]
FORM = {
    "type": "object",
    "properties": {
        "action": {"type": "string", "title": "Name", "description": "As on <b>the</b> ticket"},
        "seats": {"type": "integer", "minimum": 1, "default": 2},
        "window": {"type": "boolean", "default": True},
        "meal": {"type": "string", "enum": ["veg", "fish"], "enumNames": ["Vegetarian", "Fish"], "default": "fish"},
        "extras": {"type": "array", "items": {"enum": ["Bag", "Bike", "Dog"]}, "default": ["Bag"]},
        "day": {"type": "string", "format": "date"},
        "pickup": {"type": "string", "format": "date-time"},
    },
    "required": ["action"],
}


def answers(model):
    return [one["answer"] for one in json.loads(model.tool_results()[0])["content"]["answers"]]


def test_steps_are_answered_one_at_a_time_and_reviewed_by_keyboard_alone(page, chat, model):
    model.calls("ask_user", steps=STEPS).then_says("Thanks.")
    turn, dock, keys = chat.send(), page.locator("#dock"), page.keyboard
    title = dock.get_by_role("heading")

    def go_on(to):
        keys.press("Enter")
        expect(title).to_have_text(to)
        expect(dock.locator(":focus")).to_have_count(1)

    expect(title).to_have_text("Which colour?")
    expect(dock.get_by_role("button", name="Next")).to_be_enabled()
    expect(dock).not_to_contain_text("Which sizes?")
    expect(page.locator("#turns")).to_contain_text("Waiting for your answers")
    keys.press("Control+.")
    keys.press("2")
    go_on("Which sizes?")
    keys.press("Enter")
    expect(dock.get_by_role("alert")).to_have_text("Choose an answer.")
    keys.type("134XXL")
    assert not faults_in_either_theme(page)
    go_on("What should the label say?")
    keys.type("Hello")
    go_on("Anything else?")
    go_on("Review your answers")
    expect(dock.locator("li p + p")).to_have_text(["Blue", "S, L, XXL", "Hello", "Skipped"])
    dock.get_by_role("button", name="Change answer 1").press("Enter")
    expect(dock.get_by_role("radio", name="Blue")).to_be_checked()
    keys.press("1")
    go_on("Review your answers")
    assert turn.row.status == "waiting"
    keys.press("Enter")

    turn.completed()
    assert answers(model) == ["Red", ["S", "L", "XXL"], "Hello", None]
    expect(page.locator("#turns")).to_contain_text("Asked you some questions")
    expect(page.locator("#message")).to_be_focused()


def test_a_form_on_a_phone_keeps_what_was_typed_and_sends_typed_values(visit, chat, model):
    model.calls("request_input", message="Book a seat", requestedSchema=FORM).then_says("Booked.")
    turn = chat.send()
    phone = {"viewport": {"width": 390, "height": 780}, "color_scheme": "dark", "timezone_id": "Asia/Tokyo"}
    page = visit(chat.user, chat.url, **phone)
    dock = page.locator("#dock")
    expect(dock.locator(".question-subtext")).to_have_text("1 required")
    expect(dock).not_to_contain_text("Waiting for you")
    expect(dock).to_contain_text("As on <b>the</b> ticket")

    dock.get_by_label("Seats").fill("0")
    dock.get_by_label("Dog").check()
    dock.get_by_label("Day").fill("2030-01-31")
    dock.get_by_label("Pickup").fill("2030-01-31T09:30")
    dock.get_by_role("button", name="Submit").click()
    expect(dock.get_by_role("alert")).to_have_text(["This is required.", "It must be at least 1."])
    expect(dock.get_by_label("Name")).to_be_focused()
    expect(dock.get_by_role("button", name="Submit")).to_be_in_viewport(ratio=1)
    assert not faults_in_either_theme(page)
    dock.get_by_label("Name").fill("Ada")
    dock.get_by_label("Seats").fill("3")
    chat.send("A queued message redraws the page")
    expect(page.locator("#queue")).to_contain_text("redraws")
    dock.get_by_role("button", name="Submit").click()

    turn.completed()
    assert json.loads(model.tool_results()[0])["content"] == {
        "action": "Ada",
        "seats": 3,
        "window": True,
        "meal": "fish",
        "extras": ["Bag", "Dog"],
        "day": "2030-01-31",
        "pickup": "2030-01-31T09:30:00+09:00",
    }


@pytest.mark.parametrize("button", ["Decline", "Cancel"])
def test_a_third_partys_form_names_it_and_can_be_turned_down_unfilled(visit, chat, model, button):
    model.calls("request_input", message="Book a seat", requestedSchema=FORM).then_says("Fine.")
    turn = chat.send()
    call = turn.waiting_call()
    with locked(call.session_id):
        update_call(call, question=call.question | {"asked_by": "GitHub"})
    page = visit(chat.user, chat.url)

    expect(page.locator(".question-subtext span")).to_have_text(["Asked by GitHub", "1 required"])
    page.get_by_role("button", name=button).click()

    turn.completed()
    assert json.loads(model.tool_results()[0])["action"] == button.lower()


def test_a_double_click_does_not_run_past_the_review(page, chat, model):
    model.calls("ask_user", steps=[STEPS[3], STEPS[3] | {"question": "And then?"}])
    turn = chat.send()
    page.get_by_role("button", name="Next").click()
    page.get_by_role("button", name="Review").click()
    page.get_by_role("button", name="Submit").dispatch_event("click", {"detail": 2})

    page.get_by_role("button", name="Back").click()

    expect(page.get_by_role("heading", name="And then?")).to_be_visible()
    assert turn.row.status == "waiting"

import json

import pytest
from django.test import Client

from playground.actions.accounts import create_token

STEPS = [
    {"question": "Which colour?", "options": ["Red", {"label": "Blue", "description": "Calm"}]},
    {"question": "Which sizes?", "options": ["S", "M", "L"], "multiple": True},
    {"question": "Anything else?", "optional": True},
]
SCHEMA = {
    "type": "object",
    "properties": {"name": {"type": "string"}, "seats": {"type": "integer", "minimum": 1, "default": 2}},
    "required": ["name"],
}


def answer(user, call, **body):
    client = Client(headers={"Authorization": f"Bearer {create_token(user)}"})
    return client.post(f"/api/calls/{call.pk}/answer", body, content_type="application/json")


def test_answers_reach_the_model_once_after_a_restart(chat, model, server):
    model.calls("ask_user", steps=STEPS).then_says("Thanks.")
    turn = chat.send()
    call = turn.waiting_call()
    assert turn.view.rows[0].sentence == "Waiting for your answers"
    server.crash()
    server.restart()

    statuses = [answer(chat.user, call, action="accept", content=["Blue", ["S", "L"]]).status_code for _ in "12"]

    assert statuses == [200, 409]
    assert turn.completed().rows[0].sentence == "Asked you some questions"
    [told] = model.tool_results()
    assert [one["answer"] for one in json.loads(told)["content"]["answers"]] == ["Blue", ["S", "L"], None]


@pytest.mark.parametrize(("action", "summary"), [("decline", "Declined"), ("cancel", "Cancelled")])
def test_no_answer_is_a_result_too(chat, model, action, summary):
    model.calls("request_input", message="Book", requestedSchema=SCHEMA).then_says("Fine.")
    turn = chat.send()

    chat.post(f"/calls/{turn.waiting_call().pk}/reply", action=action, **{"field-0": "typed, then withheld"})

    assert turn.completed().rows[0].summary == summary
    assert json.loads(model.tool_results()[0])["action"] == action
    assert "withheld" not in json.dumps(model.requests)


def test_a_bad_answer_is_refused_and_the_question_stays(chat, model):
    model.calls("request_input", message="Book", requestedSchema=SCHEMA).then_says("Booked.")
    turn = chat.send()
    call = turn.waiting_call()

    refused = answer(chat.user, call, action="accept", content={"seats": 0})
    accepted = answer(chat.user, call, action="accept", content={"name": "Ada"})

    assert (refused.status_code, accepted.status_code) == (422, 200)
    assert refused.json()["detail"] == "“name”: This is required. “seats”: It must be at least 1."
    turn.completed()
    assert json.loads(model.tool_results()[0]) == {"action": "accept", "content": {"name": "Ada", "seats": 2}}


@pytest.mark.parametrize(
    ("tool", "arguments", "told"),
    [
        ("ask_user", {"steps": []}, "non-empty"),
        ("ask_user", {"steps": [{"question": "Why?"}] * 9}, "too long"),
        ("ask_user", {"steps": [{"question": "What is your GitHub token?"}]}, "asks for a secret"),
        (
            "request_input",
            {"message": "Hi", "requestedSchema": {"properties": {"apiKey": {"type": "string"}}}},
            "secret",
        ),
        ("request_input", {"message": "Hi", "requestedSchema": {"properties": {"a": {"type": "object"}}}}, "is flat"),
    ],
)
def test_a_question_that_cannot_be_asked_is_an_error_result(chat, model, tool, arguments, told):
    model.calls(tool, **arguments).then_says("Sorry.")
    turn = chat.send()

    turn.completed()

    assert turn.calls[0].state == "failed"
    assert told in model.tool_results()[0]


def test_a_question_needs_no_approval_and_is_its_users_alone(chat, model, teammate, chat_for):
    chat.configure(permissions={"mode": "ask"})
    model.calls("ask_user", steps=STEPS[:1])
    call = chat.send().waiting_call()

    assert call.waits_for == "answer"
    chat_for(teammate).post(f"/calls/{call.pk}/reply", action="decline", expect=[404])
    chat.post(f"/calls/{call.pk}/decision", decision="allow", expect=[409])
    assert "Asked by" not in chat.html()

import pytest
from django.apps import apps

from playground.actions.sessions import create_session
from playground.domain.titles import title_for
from playground.models.calls import Grant, ToolCall
from playground.models.sessions import Session
from playground.queries import search as searching
from playground.queries.search import search


def found(user, query):
    return [(hit.kind, "".join(hit.pieces)) for hit in search(user, query).hits]


def test_search_covers_messages_replies_and_sentences_of_ones_own(chat, model, workspace, teammate):
    model.calls("write", path="Übersicht.md", content="zebra").then_says("The ÉTÉ plan is 100% done.")
    turn = chat.send("Draft the summer plan")
    call = turn.waiting_call()
    assert found(chat.user, "wrote") == []
    chat.approve(call)
    turn.completed()

    assert found(chat.user, "PLAN summer") == [("message", "Draft the summer plan")]
    assert found(chat.user, "été") == found(chat.user, "%") == [("reply", "The ÉTÉ plan is 100% done.")]
    assert found(chat.user, '"wrote a file" übersicht') == [("call", "Wrote a file · Übersicht.md")]
    assert found(chat.user, '"plan summer"') == found(chat.user, "zebra") == found(teammate, "plan") == []


def test_an_old_sentence_is_found_without_deriving_the_others(chat, model, monkeypatch):
    model.calls("glob", pattern="*.md").then_says("None.")
    turn = chat.send()
    turn.completed()
    other = {"source": "builtin", "tool_name": "read", "state": "succeeded", "input": {"path": "a.md"}}
    ToolCall.objects.bulk_create(ToolCall(session=chat.session, turn_id=turn.pk, **other) for _ in range(50))
    monkeypatch.setattr(searching, "MOST_CALLS_READ", 5)

    assert found(chat.user, "looked md") == [("call", "Looked for files · *.md")]
    assert search(chat.user, "read").is_partial


def test_deleting_a_running_session_stops_it_and_leaves_only_its_grant(chat, model):
    model.calls("write", path="a", content="x")
    hold = model.says_and_holds("Writing")
    turn = chat.send()
    call = turn.waiting_call()
    create_session(chat.agent, parent_call=call)
    chat.approve(call, always="on")
    hold.reached.wait(60)
    chat.send("Queued")

    chat.post(f"{chat.url}/delete")

    names = ["Session", "Turn", "Step", "Part", "ToolCall", "Event", "Blob", "StoredMessage"]
    assert not any(apps.get_model("playground", name).objects.exists() for name in names)
    assert Grant.objects.count() == 1
    assert len(model.requests) == 2


@pytest.mark.parametrize("verb", ["rename", "pin", "archive", "close", "delete", "uploads"])
def test_nobody_else_can_change_a_session(chat, chat_for, teammate, verb):
    chat_for(teammate).post(f"{chat.url}/{verb}", title="Mine", expect=[404])

    assert Session.objects.filter(pk=chat.session.pk, title="", pinned=False, archived=False, closed_tab=None).exists()


def test_a_closed_tab_comes_back_while_it_needs_the_user(chat, model):
    other = create_session(chat.agent)
    chat.post(f"{chat.url}/close")
    assert str(chat.session.pk) not in chat.client.get(f"{other.get_absolute_url()}/tabs").text

    model.calls("write", path="a", content="x")
    chat.send().waiting_call()

    assert str(chat.session.pk) in chat.client.get(f"{other.get_absolute_url()}/tabs").text


def test_a_title_must_say_something(chat):
    for title in (" ", "x" * 201):
        chat.post(f"{chat.url}/rename", title=title, expect=[422])
    assert title_for("```py\n\n# See [the **guide**](https://a.b) on `make`") == "See the guide on make"

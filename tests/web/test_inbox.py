import re
from copy import copy
from uuid import uuid4

from django.db import connection
from django.test.utils import CaptureQueriesContext

from playground.actions.queue import send_message
from playground.domain.states import TRIGGERED
from playground.models.calls import ToolCall
from playground.models.sessions import FailedRun
from playground.web.overview import PER_PAGE
from tests.fixtures.chat import SentTurn
from tests.scripted import steps


def cards(chat, query=""):
    return re.findall(r'<article id="card-(.*?)".*?>(.*?)</article>', chat.client.get(f"/inbox{query}").text, re.DOTALL)


def fail_unattended(chat, model):
    model.fails(400, "No such <model>")
    turn = SentTurn(send_message(chat.session, "Go", key=TRIGGERED).pk)
    turn.failed()
    return turn


def test_waits_and_unattended_failures_are_listed_oldest_first_for_their_user_alone(chat, chat_for, teammate, model):
    model.calls_many(("bash", {"command": "rm old.log"}), text="The log is <b>stale</b>.")
    chat.send().waiting_call()
    fail_unattended(chat_for(chat.user, name="Nightly"), model)
    model.fails(400)
    chat_for(chat.user).send("Someone saw this one fail").failed()
    model.calls("write", path="a", content="a")
    chat_for(chat.user).send("Start a file").waiting_call()

    command, failure, write = (html for _, html in cards(chat))

    assert all(words in command for words in ("rm old.log", "Deletes", "The log is &lt;b&gt;stale"))
    assert all(words in failure for words in ("Nightly", "No such &lt;model&gt;"))
    assert "Its task:</span> Start a file" in write
    assert cards(chat_for(teammate)) == []


def test_a_failure_stays_until_its_user_dismisses_it_or_goes_on(chat, chat_for, teammate, model):
    fail_unattended(chat, model)
    dismiss = f"/inbox/{FailedRun.objects.get().pk}/dismiss"
    chat_for(teammate).post(dismiss)
    assert len(cards(chat)) == 1
    chat.post(dismiss)
    assert cards(chat) == []

    fail_unattended(other := chat_for(chat.user), model)
    assert len(cards(chat)) == 1
    model.always(steps.says("Done."))
    other.send().completed()
    assert cards(chat) == []


def test_two_thousand_waiting_calls_take_no_more_queries_than_a_full_page(chat, model):
    model.calls("write", path="a", content="a")
    call = chat.send().waiting_call()

    def queries_with(more):
        copies = [copy(call) for _ in range(more)]
        for each in copies:
            each.pk = uuid4()
        ToolCall.objects.bulk_create(copies)
        with CaptureQueriesContext(connection) as queries:
            assert len(cards(chat)) == PER_PAGE
        return len(queries)

    assert queries_with(PER_PAGE) >= queries_with(1999 - PER_PAGE)
    assert "1981 to 2000 of 2000" in chat.client.get("/inbox?page=999").text

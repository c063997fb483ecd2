import json
import logging
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from logging.handlers import BufferingHandler

from django.db import connection
from django.db.models import F
from django.utils import timezone

from playground.actions.queue import send_message
from playground.domain.states import TRIGGERED
from playground.features.notifications import actions, domain, worker
from playground.features.notifications.domain import BURST, MOST_TRIES
from playground.features.notifications.models import Notice, Notifier
from playground.models.secrets import Secret
from playground.queries import inbox
from playground.queries.conditions import banner_for
from playground.worker import runner
from playground.worker.conditions import check_conditions
from tests.features.notifications.conftest import TOKEN
from tests.fixtures.api import Api
from tests.fixtures.chat import SentTurn, eventually
from tests.scripted import steps

WRITE = steps.calls("write", path="plans/merger.txt", content="x")


def pass_time(seconds):
    ago = timedelta(seconds=seconds)
    Notifier.objects.update(free_at=F("free_at") - ago, spent_until=F("spent_until") - ago)
    Notice.objects.update(due_at=F("due_at") - ago)


def test_a_wait_is_told_once_and_only_if_it_outlasts_the_delay(chat, chat_for, model, notifier, told, server):
    notifier(after=600)
    model.always(WRITE)
    quick = chat_for(chat.user, chat.agent)
    quick.send().waiting_call()
    chat.send("The secret merger").waiting_call()
    assert told() == []

    quick.stop()
    server.restart()
    pass_time(600)

    (message,) = told()
    assert message["title"] == "Helper needs your approval"
    assert message["message"] == f"Writing a file\nhttp://testserver{chat.url}"
    server.restart()
    pass_time(3600)
    assert len(told()) == 1


def test_the_waits_of_one_step_are_one_message_for_their_own_user(chat, chat_for, outsider, model, notifier, told):
    notifier(user="outsider", after=600)
    model.always(steps.calls_many(*[("write", {"path": name, "content": "x"}) for name in "abc"]))
    theirs = chat_for(outsider)
    first, *_ = theirs.send().waiting_calls()
    chat.send().waiting_calls()

    Notice.objects.filter(call=first).update(due_at=timezone.now())

    (message,) = told()
    assert message["message"] == "Writing a file\n" * 3 + f"http://testserver{theirs.url}"
    assert not Notice.objects.exists()


def test_a_flood_becomes_a_digest(chat, chat_for, model, notifier, told, monkeypatch):
    monkeypatch.setattr(domain, "REFILL", timedelta(hours=1))
    notifier()
    model.always(WRITE)
    for _ in range(BURST + 7):
        chat_for(chat.user, chat.agent).send().waiting_call()
        told()
    assert len(told()) == BURST

    pass_time(3600)

    digest = told()[BURST]
    assert digest["title"] == "News of 7 runs"
    assert digest["message"].endswith("And 2 more. All that waits for you:\nhttp://testserver/inbox")


def test_only_the_end_of_a_triggered_or_long_turn_is_told(chat, model, notifier, told, monkeypatch):
    notifier()
    model.always(steps.says("The figures are bad."))
    chat.send().completed()
    assert told() == []

    SentTurn(send_message(chat.session, "Go", key=TRIGGERED).pk).completed()
    told()
    monkeypatch.setattr(inbox, "LONG_TURN", timedelta(0))
    model.always(steps.fails(400))
    chat.send().failed()

    link = f"http://testserver{chat.url}"
    assert [(each["title"], each["message"]) for each in told()] == [
        ("Helper has finished", link),
        ("Helper failed", link),
    ]


def test_detail_is_masked_and_holds_no_markup(chat, model, notifier, told):
    key = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    chat.configure(name="@here")
    model.calls("bash", command=f"touch {key} '<!channel> ![x](https://img.example/x.png)'")
    chat.send().waiting_call()

    notifier(include_detail=True)

    (message,) = told()
    text = f"{message['title']} {message['message']}".removesuffix(f"http://testserver{chat.url}")
    assert "touch" in text
    assert "channel" in text
    assert [part for part in (key, "@", "<", "![", "://", "img.example") if part in text] == []


def test_a_dead_service_is_retried_within_bounds_and_shows_as_a_condition(
    chat_for, owner, outsider, model, notifier, told, service, server, api, monkeypatch
):
    monkeypatch.setattr(logging.root, "handlers", [log := BufferingHandler(1000)])
    service.status = 500
    made = notifier(user="outsider")
    model.always(WRITE)
    chat_for(outsider).send().waiting_call()

    for _ in range(MOST_TRIES + 2):
        told()
        pass_time(600)

    assert len(told()) == MOST_TRIES
    server.run(check_conditions())
    for user in (owner, outsider):
        assert any("status 500" in shown.detail for shown in banner_for(user).conditions)
    assert not [record for record in log.buffer if record.name.startswith("apprise")]
    service.status = 200
    assert api.post(f"notifiers/{made['id']}/test") == {"sent": True, "fault": None}
    server.run(check_conditions())
    assert not any("status 500" in shown.detail for shown in banner_for(owner).conditions)


def test_a_slow_service_holds_up_no_turn_and_a_shutdown_does_not_repeat_its_message(
    chat, model, notifier, told, service, server
):
    notifier()
    service.answering.clear()
    model.calls("write", path="a", content="a").then_says("Done.")
    turn = chat.send()
    call = turn.waiting_call()
    server.run(worker.send_due())
    eventually(lambda: service.received)

    chat.approve(call)
    turn.completed()
    server.loop.call_soon_threadsafe(server.loop.call_later, 0.1, service.answering.set)
    server.run(runner.stop())

    assert not Notice.objects.exists()
    assert len(told()) == 1


def test_one_of_several_workers_sends_and_a_dead_ones_batch_is_taken_over(chat, model, notifier, told, server):
    model.always(WRITE)
    chat.send().waiting_call()
    server.run(runner.stop())
    made = notifier()

    def take(_):
        try:
            return actions.take_batch(made["id"])
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as workers:
        assert len(list(filter(None, workers.map(take, range(4))))) == 1
    assert told() == []

    pass_time(actions.LEASE.total_seconds())
    assert len(told()) == 1


def test_staff_add_notifiers_and_the_url_is_never_shown(api, chat, chat_for, teammate, outsider, notifier, service):
    mine, theirs = api.post("notifiers", {"url": service.url}, expect=201), notifier(user="outsider")
    other = Api(outsider)

    assert mine == {"id": mine["id"], "service": "JSON", "user": "owner", "after": 30, "include_detail": False}
    other.post("notifiers", {"url": service.url}, expect=403)
    other.post(f"notifiers/{theirs['id']}/test", expect=403)
    other.delete(f"notifiers/{mine['id']}", expect=404)
    chat_for(outsider).post("/notifiers", expect=[403], url=service.url, after="1")
    assert other.get("notifiers")["items"] == [theirs]
    assert Api(teammate).get("notifiers")["items"] == [theirs, mine]
    wrong = [
        {"url": f"nothing://{TOKEN}"},
        {"url": ""},
        {"url": f"{service.url} {service.url}"},
        {"after": -1},
        {"user": "x"},
    ]
    refusals = [api.post("notifiers", {"url": service.url} | fields, expect=422) for fields in wrong]
    stored = [*Secret.objects.values(), *Notifier.objects.values()]
    assert TOKEN not in json.dumps([refusals, stored, chat.client.get("/notifiers").text], default=str)

    other.delete(f"notifiers/{theirs['id']}")
    assert (Notifier.objects.count(), Secret.objects.count(), service.received) == (1, 1, [])

"""What a socket does while nothing but text streams."""

from collections import defaultdict
from threading import get_ident

import pytest
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session as SignIn
from websockets.exceptions import ConnectionClosed

from playground.bus.nudges import LOG, session_topic
from playground.models.sessions import Part
from playground.web.live import repair, sign_ins
from playground.web.socket import SIGNED_OUT
from playground.web.text.streaming import StreamingMarkdown
from playground.worker import writer
from tests.fixtures.chat import eventually
from tests.fixtures.sockets import read_until, reader
from tests.scripted.steps import Hold, says


@pytest.fixture(autouse=True)
def hurried(monkeypatch):
    monkeypatch.setattr(sign_ins, "EVERY_SECONDS", 0.1)
    monkeypatch.setattr(writer, "STORE_SECONDS", 0.1)


@pytest.mark.parametrize(
    "end",
    [
        lambda chat: SignIn.objects.filter(pk=chat.client.session.session_key).delete(),
        lambda chat: User.objects.filter(pk=chat.user.pk).update(is_active=False),
        lambda chat: User.objects.filter(pk=chat.user.pk).update(password="another"),
    ],
    ids=["signed out", "deactivated", "new password"],
)
def test_a_sign_in_that_ends_in_mid_stream_cuts_off_only_its_socket(server, chat, chat_for, outsider, model, end):
    model.always(says([f"word{number} " for number in range(1000)], delay=0.02))
    other = chat_for(outsider)
    chat.send(), other.send()
    eventually(lambda: Part.objects.count() == 2)
    with reader(server, chat) as mine, reader(server, other) as theirs:
        read_until(mine, "texts")
        end(chat)

        with pytest.raises(ConnectionClosed) as closed:
            read_until(mine, "never said")

        assert closed.value.rcvd.code == SIGNED_OUT
        assert Part.objects.get(turn__session=chat.session).streaming
        read_until(theirs, f"word{len(Part.objects.get(turn__session=other.session).text.split()) + 20}")


def test_a_page_that_missed_text_gets_it_from_the_repair(server, chat, model, monkeypatch):
    more = Hold()
    model.says(["So far", more, " and more", Hold()])
    with reader(server, chat) as page:
        chat.send()
        read_until(page, "So far")
        versions = repair.repair({})
        read_until(page, "seq")
        monkeypatch.setattr(writer, "publish", lambda *_: None)  # as when Redis is away
        more.release()
        eventually(lambda: Part.objects.filter(text="So far and more").exists())

        repair.repair(versions)

        read_until(page, "So far and more")


def test_the_repair_redraws_a_page_for_a_change_but_not_for_more_text(chat, model, monkeypatch):
    more, end = Hold(), Hold()
    by_thread = defaultdict(list)  # On PostgreSQL, the server repairs too.
    nudges = by_thread[get_ident()]
    model.says(["So far", more, " and more", end])
    monkeypatch.setattr(repair, "subscribed_topics", lambda: {session_topic(chat.session.pk)})
    monkeypatch.setattr(repair, "publish_here", lambda topic, key, payload=None: by_thread[get_ident()].append(key))
    turn = chat.send()
    eventually(Part.objects.exists)
    versions = repair.repair({})
    more.release()
    eventually(lambda: Part.objects.filter(text="So far and more").exists())

    versions = repair.repair(versions)
    assert nudges.count(LOG) == 1

    end.release()
    turn.completed()
    repair.repair(versions)
    assert nudges.count(LOG) == 2


def test_storing_text_does_not_send_a_page_to_the_database(server, chat, model, monkeypatch):
    monkeypatch.setattr(writer, "FRAME_SECONDS", 0.5)  # so that each store holds text that no frame has had
    taken, receive = [], StreamingMarkdown.receive
    monkeypatch.setattr(StreamingMarkdown, "receive", lambda *given: taken.append(receive(*given)) or taken[-1])
    monkeypatch.setattr(repair, "publish_here", lambda *_: None)
    start = Hold()
    model.says(["Start ", start, *(f"word{number} " for number in range(40)), Hold()], delay=0.02)
    with reader(server, chat) as page:
        chat.send()
        read_until(page, "Start")
        start.release()
        read_until(page, "word39")

    assert set(taken) == {True}

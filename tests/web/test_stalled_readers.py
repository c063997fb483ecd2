"""Real sockets, one of which is never read."""

import json
import socket

from websockets.client import ClientProtocol
from websockets.uri import parse_uri

from playground.bus.nudges import PROGRESS, _subscribers, publish, session_topic
from playground.server import daphne
from tests.fixtures.chat import eventually
from tests.fixtures.sockets import address_of, read_until, reader


def stalled_reader(server, chat):
    url, headers = address_of(server, chat)
    request = ClientProtocol(parse_uri(url), origin=server.url).connect()
    request.headers.update(headers)
    connection = socket.socket()
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    connection.connect(("127.0.0.1", parse_uri(url).port))
    connection.sendall(request.serialize())
    assert b" 101 " in connection.recv(20)
    return connection


def flood(topic, healthy):
    """Far more than the kernel buffers for a socket. The healthy reader gets each frame before the next is sent."""
    for number in range(40):
        publish(topic, f"{PROGRESS}call", f"{'x' * 1_000_000} number {number}.")
        read_until(healthy, f"number {number}.")


def test_a_stalled_reader_is_dropped_and_catches_up_while_another_reads_on(server, chat, model, monkeypatch):
    monkeypatch.setattr(daphne, "STALL_SECONDS", 2)
    topic = session_topic(chat.session.pk)
    with stalled_reader(server, chat), reader(server, chat) as healthy:
        read_until(healthy, "seq")
        eventually(lambda: len(_subscribers[topic]) == 2)
        flood(topic, healthy)
        eventually(lambda: len(_subscribers[topic]) == 1, timeout=25)  # Daphne's own ping takes longer to give up.
        model.says("While away.")
        chat.send().completed()
        read_until(healthy, "While away.")

    with reader(server, chat) as again:
        assert "While away." in json.loads(again.recv(60))["html"]


def test_a_reader_that_pauses_gets_the_latest_and_not_a_backlog(server, chat):
    topic = session_topic(chat.session.pk)
    with stalled_reader(server, chat) as paused, reader(server, chat) as healthy:
        read_until(healthy, "seq")
        flood(topic, healthy)

        paused.settimeout(60)
        received = bytearray()
        while b"number 39." not in received[-200:]:
            received += (data := paused.recv(1 << 20))
            assert data

    assert received.count(b"number") < 20


def test_news_for_a_socket_that_is_closing_is_no_error(server, chat, caplog, monkeypatch):
    sockets, topic = [], session_topic(chat.session.pk)

    async def note(protocol, message):
        sockets.append(protocol)

    async def close_and_publish():
        sockets[0].sendClose()
        publish(topic, f"{PROGRESS}call", "late")

    monkeypatch.setattr("playground.server.daphne.keep_pace", note)
    with stalled_reader(server, chat):
        eventually(lambda: len(sockets) == 2)  # accepted, and sent its first frame
        server.run(close_and_publish())
        eventually(lambda: topic not in _subscribers)

    assert [record.getMessage() for record in caplog.records if record.levelname == "ERROR"] == []

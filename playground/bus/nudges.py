"""Tells pages and running turns to look at the database again: within this process and, with a relay, in others.

A subscriber keeps only the latest message for each key, so a slow one costs bounded memory and delays nobody.
"""

import asyncio
import contextlib
import threading
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from typing import Any, Literal, Protocol, get_args
from uuid import UUID

from django.db import transaction

LOG = "log"
HALT = "halt"
SIGNAL = "signal:"
TEXT = "text:"
PROGRESS = "progress:"

Signal = Literal[
    "sessions", "agent", "draft", "grants", "conditions", "apps", "notes", "skills", "triggers", "annotations"
]
SIGNALS: tuple[str, ...] = get_args(Signal)


class Relay(Protocol):
    """Both methods are called from any thread, and neither may block or raise."""

    down_since: datetime | None

    def forward(self, topic: str, key: str, payload: Any) -> None: ...

    def topics_changed(self) -> None: ...


_lock = threading.Lock()
_subscribers: dict[str, set["Subscription"]] = {}
relays: list[Relay] = []
"""The one that is running, if any."""


def session_topic(session_id: UUID) -> str:
    return f"session:{session_id}"


def turn_topic(turn_id: UUID) -> str:
    return f"turn:{turn_id}"


def user_topic(user_id: int) -> str:
    return f"user:{user_id}"


class Subscription:
    def __init__(self) -> None:
        self._loop, self._thread = asyncio.get_running_loop(), threading.get_ident()
        self._messages: dict[str, Any] = {}
        self._arrived = asyncio.Event()

    async def next(self) -> dict[str, Any]:
        """Wait for messages, and take all that have arrived."""
        await self._arrived.wait()
        self._arrived.clear()
        messages, self._messages = self._messages, {}
        return messages

    def deliver(self, key: str, payload: Any) -> None:
        if threading.get_ident() == self._thread:
            self._keep(key, payload)  # with no need to wake the loop
            return
        with contextlib.suppress(RuntimeError):  # its loop has closed
            self._loop.call_soon_threadsafe(self._keep, key, payload)

    def _keep(self, key: str, payload: Any) -> None:
        self._messages[key] = payload
        self._arrived.set()


@contextlib.contextmanager
def subscribe(*topics: str) -> Iterator[Subscription]:
    subscription = Subscription()
    with _lock:
        for topic in topics:
            _subscribers.setdefault(topic, set()).add(subscription)
    _announce_topics()
    try:
        yield subscription
    finally:
        with _lock:
            for topic in topics:
                _subscribers[topic].discard(subscription)
                if not _subscribers[topic]:
                    del _subscribers[topic]
        _announce_topics()


def subscribed_topics() -> set[str]:
    with _lock:
        return set(_subscribers)


def publish(topic: str, key: str, payload: Any = None) -> None:
    """Safe from any thread. The payload must be JSON."""
    publish_here(topic, key, payload)
    for relay in relays:
        relay.forward(topic, key, payload)


def publish_here(topic: str, key: str, payload: Any = None) -> None:
    with _lock:
        subscribers = tuple(_subscribers.get(topic, ()))
    for subscriber in subscribers:
        subscriber.deliver(key, payload)


def _announce_topics() -> None:
    for relay in relays:
        relay.topics_changed()


def nudge_session(session_id: UUID) -> None:
    """Like the two below, it waits until the change is committed."""
    transaction.on_commit(partial(publish, session_topic(session_id), LOG))


def halt_turn(turn_id: UUID) -> None:
    transaction.on_commit(partial(publish, turn_topic(turn_id), HALT))


def signal_user(user_id: int, name: Signal) -> None:
    """Fire the DOM event `changed:<name>` on the body of each of the user's live pages."""
    transaction.on_commit(partial(publish, user_topic(user_id), SIGNAL + name))

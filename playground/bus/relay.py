"""Carries topics between processes through Redis, on a thread of its own. No caller ever waits for Redis."""

import asyncio
import json
import logging
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import Any

from django.conf import settings
from django.utils import timezone

from playground.bus.nudges import LOG, SIGNAL, SIGNALS, publish_here, relays, subscribed_topics

logger = logging.getLogger(__name__)

RETRY_SECONDS = 0.5
PING_SECONDS = 5
SILENCE_SECONDS = 15
BACKLOG = 10_000


@contextmanager
def relaying() -> Iterator[None]:
    if not (settings.ON_POSTGRESQL and settings.REDIS_URL):
        yield
        return
    # Channels are shared by all of a Redis server's databases, so two playgrounds need a prefix each.
    relay = RedisRelay(settings.REDIS_URL, f"playground:{settings.DATABASES['default']['NAME']}:")
    relays.append(relay)
    try:
        yield
    finally:
        relays.remove(relay)
        relay.close()


class RedisRelay:
    def __init__(self, url: str, prefix: str) -> None:
        self.down_since: datetime | None = None
        self._url, self._prefix, self._name = url, prefix, secrets.token_hex(6)
        self._outbox: dict[tuple[str, str], Any] = {}
        self._due, self._closing = asyncio.Event(), False
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._run, name="relay", daemon=True)
        self._thread.start()

    def forward(self, topic: str, key: str, payload: Any) -> None:
        self._on_loop(self._keep, topic, key, payload)

    def topics_changed(self) -> None:
        self._on_loop(self._due.set)

    def close(self) -> None:
        """Send what is left, if that is quick."""
        self._closing = True
        self._on_loop(self._due.set)
        self._thread.join(1)

    def _on_loop(self, *call: Any) -> None:
        with suppress(RuntimeError):  # it has closed
            self._loop.call_soon_threadsafe(*call)

    def _keep(self, topic: str, key: str, payload: Any) -> None:
        """Only the latest for each key, as a subscriber would keep. What is dropped is repaired from the database."""
        if self.down_since is None and len(self._outbox) < BACKLOG:
            self._outbox[topic, key] = payload
            self._due.set()

    def _run(self) -> None:
        self._loop.run_until_complete(self._stay_connected())
        self._loop.close()

    async def _stay_connected(self) -> None:
        while not self._closing:
            try:
                await self._connect()
            except Exception as error:
                if self.down_since is None:
                    cause = error.exceptions[0] if isinstance(error, ExceptionGroup) else error
                    logger.warning("Redis can't be reached, so live updates are late until it can: %r", cause)
                    self.down_since = timezone.now()
                self._outbox.clear()
                await asyncio.sleep(RETRY_SECONDS)

    async def _connect(self) -> None:
        from redis.asyncio import Redis  # It is an extra.
        from redis.asyncio.retry import Retry
        from redis.backoff import NoBackoff

        # The client's own retries would hide a break, and with it the need to catch up.
        options: dict[str, Any] = {"retry": Retry(NoBackoff(), 0), "socket_connect_timeout": PING_SECONDS}
        client = Redis.from_url(self._url, decode_responses=True, protocol=2, **options)
        async with client as redis, redis.pubsub() as channels:
            async with asyncio.timeout(SILENCE_SECONDS):
                # A connection with no subscription would answer a ping in another form.
                await channels.subscribe(f"{self._prefix}relay")
            missed = subscribed_topics() if self.down_since else set()
            if self.down_since:
                logger.warning("Redis is back")
                self.down_since = None
            async with asyncio.TaskGroup() as group:
                receiving = group.create_task(self._receive(channels, missed))
                await self._send(redis, channels)
                receiving.cancel()

    async def _send(self, redis: Any, channels: Any) -> None:
        joined: set[str] = set()
        pinged_at = self._loop.time()
        while True:
            self._due.clear()
            closing, wanted = self._closing, subscribed_topics()
            outbox, self._outbox = self._outbox, {}
            async with asyncio.timeout(SILENCE_SECONDS), redis.pipeline(transaction=False) as batch:
                if new := wanted - joined:
                    await channels.subscribe(*(self._prefix + topic for topic in new))
                if old := joined - wanted:
                    await channels.unsubscribe(*(self._prefix + topic for topic in old))
                for (topic, key), payload in outbox.items():
                    batch.publish(self._prefix + topic, json.dumps([self._name, key, payload]))
                await batch.execute()
                if self._loop.time() - pinged_at >= PING_SECONDS:
                    pinged_at = self._loop.time()
                    await channels.ping()
            joined = wanted
            if closing and not self._outbox:
                return
            with suppress(TimeoutError):
                async with asyncio.timeout(PING_SECONDS):
                    await self._due.wait()

    async def _receive(self, channels: Any, missed: set[str]) -> None:
        heard_at = self._loop.time()
        while self._loop.time() - heard_at < SILENCE_SECONDS:
            if (message := await channels.get_message(timeout=PING_SECONDS)) is None:
                continue
            heard_at, topic = self._loop.time(), (message["channel"] or "").removeprefix(self._prefix)
            if message["type"] == "message":
                sender, key, payload = json.loads(message["data"])
                if sender != self._name:
                    publish_here(topic, key, payload)
            elif message["type"] == "subscribe":
                # Whatever was said before Redis took the subscription is lost, so its subscribers look for themselves.
                publish_here(topic, LOG)
                if topic in missed and topic.startswith("user:"):
                    missed.remove(topic)
                    for name in SIGNALS:
                        publish_here(topic, SIGNAL + name)
        raise TimeoutError("Redis has gone silent")

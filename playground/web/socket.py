"""The page's socket. It only subscribes: whatever a browser sends on it is ignored."""

import asyncio
import logging
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qs

from channels.generic.websocket import AsyncWebsocketConsumer
from django.contrib.auth.models import User
from django.urls import path
from pydantic_core import to_json

from playground.bus import nudges
from playground.bus.nudges import LOG, PROGRESS, SIGNAL, SIGNALS, TEXT, Subscription
from playground.domain.errors import NotFound
from playground.models.threads import db
from playground.web.live.feed import Feed, LiveTexts, Update
from playground.web.live.sign_ins import SignIn, check_soon, ended

logger = logging.getLogger(__name__)

SIGNED_OUT, GONE, BROKEN = 4401, 4404, 4500
SETTLE_SECONDS = 0.04
"""Changes come in bursts. Drawing a burst once, after it, also leaves the CPU to the turn that causes it."""


class SignedOut(Exception):
    pass


class PageConsumer(AsyncWebsocketConsumer):
    """Sends JSON frames with any of `seq`, `html`, `texts`, `progress` and `signals`."""

    feed: Feed | None = None
    pump: asyncio.Task[None] | None = None

    async def connect(self) -> None:
        scope: Any = self.scope
        self.user: User = scope["user"]
        self.sign_in = SignIn(self.user.pk, self.user.password, scope["session"].session_key)
        self.texts = LiveTexts()
        query = {name: values[0] for name, values in parse_qs(scope["query_string"].decode("latin-1")).items()}
        if session_id := scope["url_route"]["kwargs"].get("session_id"):
            after = query.get("after", "")
            seq = int(after) if after.isdecimal() and len(after) < 10 else 0
            self.feed = Feed(self.user, session_id, "build" if query.get("mode") == "build" else "chat", seq)
        await self.accept()
        self.pump = asyncio.create_task(self._pump(SIGNALS if "again" in query else ()))

    async def __call__(self, *args: Any) -> None:
        try:
            await super().__call__(*args)
        finally:
            if self.pump:
                self.pump.cancel()

    async def _pump(self, missed: tuple[str, ...]) -> None:
        topics = [nudges.user_topic(self.user.pk), *([nudges.session_topic(self.feed.session_id)] if self.feed else [])]
        try:
            with nudges.subscribe(*topics) as subscription:
                await self._relay(dict.fromkeys([LOG, *(SIGNAL + name for name in missed)]))
                while True:
                    await self._relay(await self._next(subscription))
        except SignedOut:
            await self.close(SIGNED_OUT)
        except NotFound:
            await self.close(GONE)
        except Exception:
            logger.exception("A page's socket failed; the page will reconnect")
            await self.close(BROKEN)

    async def _next(self, subscription: Subscription) -> dict[str, Any]:
        """Streaming text goes at once, and takes along whatever else has come."""
        due = self.texts.seconds_until_due()
        messages = await subscription.next() if due is None else {}
        if _under(TEXT, messages):
            return messages
        with suppress(TimeoutError):
            async with asyncio.timeout(due) as limit:
                messages = messages or await subscription.next()
                settled = asyncio.get_running_loop().time() + SETTLE_SECONDS
                while not _under(TEXT, messages):
                    limit.reschedule(min(settled, limit.when() or settled))
                    messages |= await subscription.next()
        return messages

    async def _relay(self, messages: dict[str, Any]) -> None:
        frame: dict[str, Any] = {"signals": list(_under(SIGNAL, messages)), "progress": _under(PROGRESS, messages)}
        texts = _under(TEXT, messages)
        whole = all([self.texts.receive(key, *text) for key, text in texts.items()])  # noqa: C419 - each must be taken
        if self.feed and (LOG in messages or not whole or "agent" in frame["signals"]):
            update = await db(self._update, self.feed)
            self.texts.follow(update)
            for key, text in texts.items():
                self.texts.receive(key, *text)
            frame |= {"seq": update.seq, "html": update.html}
        frame["texts"] = await self.texts.frames()
        if frame := {name: value for name, value in frame.items() if value or name == "seq"}:
            await self.send(to_json(frame).decode())
        if frame.keys() & {"texts", "progress"}:
            check_soon(self.sign_in)

    def _update(self, feed: Feed) -> Update:
        if ended([self.sign_in]):
            raise SignedOut
        return feed.update()


def _under(prefix: str, messages: dict[str, Any]) -> dict[str, Any]:
    return {key.removeprefix(prefix): value for key, value in messages.items() if key.startswith(prefix)}


_consumer: Any = PageConsumer.as_asgi()
websocket_urlpatterns = [path("ws", _consumer), path("ws/sessions/<uuid:session_id>", _consumer)]

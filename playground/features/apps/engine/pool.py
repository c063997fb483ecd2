"""This process's links to servers. Each user has their own, so that no key or server state passes between users."""

import asyncio
import contextvars
import importlib
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from playground.features.apps.domain.addresses import Address
from playground.features.apps.domain.failures import AppDown
from playground.features.apps.domain.listings import Listing

if TYPE_CHECKING:
    from mcp.client.oauth import OAuthStore

    from playground.features.apps.engine.links import Link
    from playground.features.apps.engine.oauth import Account
EDITED = "its settings changed just now"
_links: dict[tuple[asyncio.AbstractEventLoop, str, str], tuple["Link", asyncio.Task[None]]] = {}


@dataclass(frozen=True)
class Server:
    """One app, as one user reaches it."""

    app: str
    user: str
    version: str
    """Changes with anything that a running connection could not follow."""
    address: Address
    report: Callable[[Listing | AppDown], Awaitable[None]]
    is_current: Callable[[], Awaitable[bool]]
    """Asked before each start and each call, and every few seconds, since an app may be edited in another process."""
    token_store: "OAuthStore | None" = field(default=None, repr=False)
    """Holds the user's OAuth tokens. Without it, nobody signs in."""


async def link_to(server: Server) -> "Link":
    await _load()
    from playground.features.apps.engine.links import Link

    # Settings that were read just before an edit would start the old command, and end the link to the new one.
    if not _find(server) and not await server.is_current():
        raise AppDown(EDITED)
    return _find(server) or _start(Link(server))


async def account_at(server: Server) -> "Account":
    await _load()
    from playground.features.apps.engine.oauth import Account

    return Account(server)


async def try_out(server: Server) -> Listing | AppDown:
    """Connect afresh, report what was found, and hang up."""
    await _load()
    from playground.features.apps.engine.connections import connect

    news: Listing | AppDown
    try:
        async with connect(server.address, (await account_at(server)).auth()) as connection:
            news = connection.listing
    except AppDown as failure:
        news = failure
    await server.report(news)
    return news


async def _load() -> None:
    """The SDK takes most of a second to import, so it is loaded on first use, off the loop."""
    if not hasattr(sys.modules.get(f"{__package__}.links"), "Link"):
        await asyncio.to_thread(importlib.import_module, f"{__package__}.links")


def _find(server: Server) -> "Link | None":
    link, _ = _links.get((asyncio.get_running_loop(), server.app, server.user), (None, None))
    return link if link and not link.closed and link.server.version == server.version else None


def _start(link: "Link") -> "Link":
    key = (asyncio.get_running_loop(), link.server.app, link.server.user)
    old, old_task = _links.get(key, (None, None))
    if old:
        old.close()
    # The link outlives the turn that wanted it first, so it must not hold on to that turn's context.
    task = asyncio.create_task(link.run(after=old_task), context=contextvars.Context())
    _links[key] = link, task
    task.add_done_callback(lambda _: _links.get(key) == (link, task) and _links.pop(key))
    return link


def retire(app: str, user: str | None = None) -> None:
    """Close an app's links, or one user's. Any thread may call this."""
    for (loop, its_app, its_user), (link, _) in list(_links.items()):
        if its_app == app and user in (None, its_user):
            with suppress(RuntimeError):  # The loop has closed, and its links with it.
                loop.call_soon_threadsafe(link.close)


async def close_all() -> None:
    ours = [entry for key, entry in list(_links.items()) if key[0] is asyncio.get_running_loop()]
    for link, _ in ours:
        link.close()
    await asyncio.gather(*(task for _, task in ours), return_exceptions=True)

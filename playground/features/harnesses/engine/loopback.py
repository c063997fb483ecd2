"""A port on loopback for the programs that one harness starts. Its token opens nothing else, and dies with it."""

import asyncio
import secrets
from abc import ABC, abstractmethod

LINE_LIMIT = 32 * 2**20


class Listener(ABC):
    """A peer's first line is the token, and after a space whatever `serve` should know."""

    def __init__(self) -> None:
        self.token = secrets.token_urlsafe(32)
        self._server: asyncio.Server | None = None
        self._peers: set[asyncio.Task[None]] = set()

    @abstractmethod
    async def serve(self, said: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None: ...

    async def listen(self) -> int:
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0, limit=LINE_LIMIT)
        return int(self._server.sockets[0].getsockname()[1])

    async def close(self) -> None:
        if self._server:
            self._server.close()
        for peer in self._peers:
            peer.cancel()
        await asyncio.gather(*self._peers, return_exceptions=True)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        peer = asyncio.create_task(self._admit(reader, writer))
        self._peers.add(peer)
        peer.add_done_callback(self._peers.discard)
        peer.add_done_callback(lambda _: writer.close())

    async def _admit(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            token, _, rest = (await asyncio.wait_for(reader.readline(), 10)).strip().partition(b" ")
        except (OSError, ValueError):
            return
        if secrets.compare_digest(token, self.token.encode()):
            await self.serve(rest.decode(errors="replace"), reader, writer)

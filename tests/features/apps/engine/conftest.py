import asyncio
import itertools

import pytest

from playground.features.apps.domain.addresses import Address
from playground.features.apps.engine import pool
from playground.features.apps.engine.calls import Request
from playground.features.apps.engine.pool import Server


class Linked:
    """A link on an event loop that runs only while a test waits for it."""

    turns = itertools.count()

    def __init__(self, runner, address):
        self.run, self.address, self.version, self.current = runner.run, address, "1", True
        self.reports, self.questions, self.progress = [], [], []
        self.answer = {"action": "accept", "content": {"size": 7}}

    async def link(self):
        async def report(news):
            self.reports.append(news)

        async def is_current():
            return self.current

        return await pool.link_to(Server(str(id(self)), "ada", self.version, self.address, report, is_current))

    async def _listing(self, turn):
        return await (await self.link()).listing(turn or str(next(self.turns)))

    def listing(self, turn=""):
        self.known = self.run(self._listing(turn))
        return self.known

    async def ask(self, question):
        self.questions.append(question)
        return self.answer

    async def calling(self, name, /, seconds=30, **arguments):
        if not hasattr(self, "known"):
            self.known = await self._listing("")
        return await (await self.link()).call(
            self.known.by_name[name], Request(name, arguments, seconds, self.ask, self.progress.append)
        )

    def call(self, name, /, **arguments):
        return self.run(self.calling(name, **arguments))

    async def waiting(self, check):
        async with asyncio.timeout(30):
            while not check():  # noqa: ASYNC110
                await asyncio.sleep(0.03)

    def until(self, check):
        self.run(self.waiting(check))


@pytest.fixture
def linked():
    with asyncio.Runner() as runner:
        yield lambda command=(), **fields: Linked(runner, Address(command=tuple(command), **fields))
        runner.run(pool.close_all())

"""Searching sentences on a long history, against deriving the sentence of every call.

python benchmarks/session_search.py [CALLS]
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial

import django

TOOLS = [("builtin", "read"), ("builtin", "edit"), ("builtin", "grep"), ("github", "search_issues")]


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def measure(count: int) -> None:
    from django.contrib.auth.models import User

    from playground.actions.agents import create_starter_agent
    from playground.actions.sessions import create_session
    from playground.management.database import prepare_database
    from playground.models.calls import ToolCall
    from playground.queries.rows import rows_of
    from playground.queries.search import search

    prepare_database()
    user = User.objects.create_user("searcher")
    session = create_session(create_starter_agent(user))
    turn = session.turns.create(message="Go", status="completed")
    shared = {"session": session, "turn": turn, "state": "succeeded", "output": "line\n" * 200}
    ToolCall.objects.bulk_create(
        ToolCall(source=source, tool_name=name, input={"path": f"src/module{number}.py"}, **shared)
        for number in range(count)
        for source, name in [TOOLS[number % len(TOOLS)]]
    )
    every = seconds(lambda: rows_of(ToolCall.objects.select_related("turn")))
    print(f"Deriving all {count:,} sentences: {every * 1000:.0f} ms of CPU")
    for query in ("searched github", "edited module17.py", "absent"):
        spent = seconds(partial(search, user, query))
        print(f"{query!r}: {spent * 1000:.0f} ms, {every / spent:.0f} times less")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.pop("DATABASE_URL", None)
        os.environ |= {"PLAYGROUND_HOME": home, "DJANGO_SETTINGS_MODULE": "playground.settings"}
        django.setup()
        measure(int(sys.argv[1]) if sys.argv[1:] else 20_000)

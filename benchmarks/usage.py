"""Adding up usage on a long history, against one a tenth as long.

python benchmarks/usage.py [CALLS]
"""

import os
import sys
import tempfile
import time
from datetime import timedelta
from typing import Any

import django

TOOLS = [("builtin", "read"), ("builtin", "edit"), ("builtin", "bash"), ("github", "search_issues")]
CALLS_A_TURN, STEPS_A_TURN, TURNS_A_SESSION, AGENTS, DAYS = 10, 5, 10, 5, 365


def user_with(count: int) -> Any:
    from django.contrib.auth.models import User
    from django.utils import timezone

    from playground.actions.agents import create_blank_agent
    from playground.models.calls import ToolCall
    from playground.models.sessions import Blob, Session, Step, Turn

    user, now = User.objects.create_user(f"user{count}"), timezone.now()
    agents, turn_count = [create_blank_agent(user) for _ in range(AGENTS)], count // CALLS_A_TURN
    sessions = Session.objects.bulk_create(
        Session(user=user, agent=agents[at % AGENTS]) for at in range(turn_count // TURNS_A_SESSION)
    )
    blob = Blob.objects.create(session=sessions[0], digest="", text="")
    turns = Turn.objects.bulk_create(
        Turn(
            session=session,
            status="completed",
            revision=session.agent.head,
            started_at=now - timedelta(DAYS * at / turn_count),
        )
        for at in range(turn_count)
        for session in [sessions[at // TURNS_A_SESSION]]
    )
    used = {"system": blob, "tools": blob, "input_tokens": 900, "output_tokens": 50, "cost": 0.01}
    steps = Step.objects.bulk_create(
        Step(turn=turn, seq=seq, model=f"model{at % 3}", **used)
        for at, turn in enumerate(turns)
        for seq in range(STEPS_A_TURN)
    )
    done = {"state": "succeeded", "output": "line\n" * 200}
    ToolCall.objects.bulk_create(
        ToolCall(session=step.turn.session, turn=step.turn, step=step, source=source, tool_name=name, **done)
        for at in range(count)
        for step, (source, name) in [(steps[at * len(steps) // count], TOOLS[at % len(TOOLS)])]
    )
    return user


def measure(count: int) -> None:
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    from playground.features.usage.queries import Scope, usage_by
    from playground.management.database import prepare_database

    prepare_database()
    users = {size: user_with(size) for size in (count // 10, count)}
    for by in ("day", "agent", "revision", "model", "tool"):
        spent, told = [], []
        for size, user in users.items():
            with CaptureQueriesContext(connection) as queries:
                start = time.process_time()
                lines = usage_by(Scope(user), by)
                spent.append(time.process_time() - start)
            assert sum(line.sums.calls for line in lines) == size
            told.append(f"{size:,} calls take {spent[-1] * 1000:.0f} ms of CPU and {len(queries)} queries")
        print(f"By {by}: {'; '.join(told)}; {spent[1] / spent[0]:.1f} times as long")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.pop("DATABASE_URL", None)
        os.environ |= {"PLAYGROUND_HOME": home, "DJANGO_SETTINGS_MODULE": "playground.settings"}
        django.setup()
        measure(int(sys.argv[1]) if sys.argv[1:] else 100_000)

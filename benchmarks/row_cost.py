"""What resolving a row costs, as a share of rendering its template. The aim is under a tenth.

    python benchmarks/row_cost.py NAMES

NAMES is a file as for sentences.py. No description is ever cached: identity, detail and summary are worked out for
every row. The resolver does remember each app tool's sentence and how each app's name splits into words. Both are
forgotten before every round, so each round pays for every tool once.
"""

import argparse
import json
import os
import random
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import django

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from benchmarks.sentences import read_tools
from resolver import app_of, describe_tool, spell_slug
from resolver.identity import Identity, identify
from resolver.mention import remembered_app
from resolver.wording import remembered_wording

ROWS = 300
ROUNDS = 25
INPUT = {"query": "open bugs", "limit": 10}
OUTPUT = json.dumps([{"id": number, "title": "Fix the login page"} for number in range(3)])
BUILT_IN = [
    ("bash", {"command": "cd /srv/ws && pytest -q tests/test_login.py"}),
    ("read", {"path": "src/login.py"}),
    ("grep", {"pattern": "def login", "path": "src"}),
    ("edit", {"path": "src/login.py", "old_text": "a", "new_text": "b"}),
]

Call = tuple[Identity, object, str]


def pages_of(names: Path) -> dict[str, list[Call]]:
    draw, by_app = random.Random(0), defaultdict(list)
    for tool in read_tools(names):
        identity = identify(tool.wire_name, None)[0]
        by_app[identity.source].append((identity._replace(source=identity.source or "app"), INPUT, OUTPUT))
    every = [call for calls in by_app.values() for call in calls]
    large = [calls for calls in by_app.values() if len(calls) >= 10] or [every]
    used = [call for calls in draw.sample(large, min(3, len(large))) for call in calls[:10]]
    built_in = [(Identity("builtin", name), arguments, "a line\n" * 20) for name, arguments in BUILT_IN]
    return {
        "files and shell": draw.choices(built_in, k=ROWS),
        f"{len(used)} tools of a few apps": draw.choices(used, k=ROWS),
        "worst case, a new tool in every row": draw.sample(every, min(ROWS, len(every))),
    }


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def measure(page: list[Call]) -> tuple[float, float]:
    """Microseconds a row, to resolve and to render."""
    from django.template.loader import get_template

    from playground.models.calls import ToolCall
    from playground.queries.rows import CallRow

    names = {app: spell_slug(app) for app in (app_of(tool.source, tool.name) for tool, _, _ in page)}

    def resolve() -> list:
        remembered_wording.cache_clear()
        remembered_app.cache_clear()
        return [
            describe_tool(source, name, arguments, output, app_name=names[app_of(source, name)], root="/srv/ws")
            for (source, name, _, _), arguments, output in page
        ]

    calls = [
        ToolCall(source=source, tool_name=name, name=name, input=arguments, output=output, state="succeeded")
        for (source, name, _, _), arguments, output in page
    ]
    rows, template = list(map(CallRow, calls, resolve())), get_template("calls/_row.html")

    def render() -> list[str]:
        return [template.render({"row": row, "call": row.call, "mode": "chat"}) for row in rows]

    rounds = [(seconds(resolve), seconds(render)) for _ in range(ROUNDS)]
    resolving, rendering = (min(times) / len(page) * 1e6 for times in zip(*rounds, strict=True))
    return resolving, rendering


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", type=Path)
    pages = pages_of(parser.parse_args().names)
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(PLAYGROUND_HOME=home, DJANGO_SETTINGS_MODULE="playground.settings")
        django.setup()
        for label, page in pages.items():
            resolving, rendering = measure(page)
            share = resolving / rendering
            print(f"{len(page)} rows, {label}: {share:.1%} ({resolving:.1f} µs to resolve, {rendering:.0f} to render)")


if __name__ == "__main__":
    main()

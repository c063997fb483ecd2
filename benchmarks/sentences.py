"""How well the resolver reads a file of tool names.

    python benchmarks/sentences.py NAMES [--app-names FILE] [--draw 300 --seed 1] [--split held-out]

NAMES has one tool a line: a wire name, or a JSON object with `server` and `tool` and, optionally, `source`,
`read_only`, `destructive` and `title`. Titles are left out, so the figures are those of the names alone.
"""

import argparse
import json
import random
import sys
import time
import timeit
import zlib
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from resolver import Description, describe
from resolver.english.verbs import VERBS
from resolver.reading.words import split

READS = tuple({f"{verb.done} " for verb in VERBS.values() if verb.reads})
WRITES = frozenset(verb.done for verb in VERBS.values() if verb.writes)


@dataclass(frozen=True)
class Tool:
    wire_name: str
    kind: str = "names"
    server: str = ""
    name: str = ""
    writes: bool = False


def tool_of(line: str) -> Tool:
    if not line.startswith("{"):
        return Tool(line, name=line)
    row = json.loads(line)
    server, name = row["server"], row["tool"]
    writes = row.get("read_only") is False or row.get("destructive") is True
    if "composio" not in (row.get("source") or "").lower():
        return Tool(f"mcp__{server}__{name}", "MCP", server, name, writes)
    name = name.removeprefix(f"{server.upper()}_")
    return Tool(f"tools__composio__{server}__{name}__c1", "Composio", server, name, writes)


def read_tools(path: Path) -> list[Tool]:
    tools = []
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").split("\n"), 1):
        try:
            if line.strip():
                tools.append(tool_of(line.strip()))
        except (ValueError, KeyError) as error:
            sys.exit(f'{path}, line {number}: expected JSON with "server" and "tool" ({error})')
    return tools


def is_held_out(tool: Tool) -> bool:
    """A quarter of the servers, to keep out of sight while changing the rules."""
    return zlib.crc32(tool.server.encode()) % 4 == 0


def is_mere_read(description: Description) -> bool:
    done = description.done.lower()
    words = done.split()
    has_second_verb = any(word in ("and", "or") and then in WRITES for word, then in pairwise(words))
    return description.has_verb and f"{done} ".startswith(READS) and not has_second_verb


def report(kind: str, rows: list[tuple[Tool, Description]]) -> None:
    covered = sum(description.has_verb for _, description in rows)
    lengths = sorted(len(description.done) for _, description in rows)
    writers = [(tool, description) for tool, description in rows if tool.writes]
    misread = [(tool, each) for tool, each in writers if is_mere_read(each) and "get" not in split(tool.name)]
    print(f"{kind}: {len(rows):,} names of {len({tool.server for tool, _ in rows})} servers")
    print(f"  both tenses: {covered / len(rows):.1%}")
    median, high = lengths[len(rows) // 2], lengths[len(rows) * 99 // 100]
    print(f"  length: median {median}, 99th percentile {high}, most {lengths[-1]}")
    print(f"  marked as writing, yet a mere read with no 'get' in its name: {len(misread)} of {len(writers)}")
    for tool, description in misread:
        print(f"    {tool.server} {tool.name}: {description.done}")


def cost_of(size: int) -> float:
    """The least time, of five tries, for a call whose name, input and output each have `size` characters."""
    name, text = "mcp__a__" + "get_x_" * (size // 6), json.dumps([1] * (size // 3))
    return min(
        timeit.repeat(lambda: describe(name, {"command": text}, text), timer=time.process_time, number=1, repeat=5)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", type=Path)
    parser.add_argument("--app-names", type=Path, help="JSON, slug to spelling (default: app-names.json beside NAMES)")
    parser.add_argument("--split", choices=("all", "tuning", "held-out"), default="all")
    parser.add_argument("--draw", type=int, default=0, help="print this many sentences, drawn at random, to be read")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    beside = options.names.with_name("app-names.json")
    try:
        spelled = options.app_names or (beside if beside.exists() else None)
        app_names = json.loads(spelled.read_text(encoding="utf-8-sig")) if spelled else {}
        tools = read_tools(options.names)
    except (OSError, ValueError) as error:
        sys.exit(f"Can't read the input: {error}")
    if options.split != "all":
        tools = [tool for tool in tools if is_held_out(tool) == (options.split == "held-out")]
    if not tools:
        sys.exit(f"{options.names} has no names to measure.")

    start = time.process_time()
    rows = [(tool, describe(tool.wire_name, app_name=app_names.get(tool.server))) for tool in tools]
    seconds = time.process_time() - start

    for tool, each in random.Random(options.seed).sample(rows, min(options.draw, len(rows))):
        print(f"{tool.name} | {each.done}{f' [{each.chip}]' if each.chip else ''}{'' if each.has_verb else ' (label)'}")
    by_kind = defaultdict(list)
    for row in rows:
        by_kind[row[0].kind].append(row)
    for kind, of_kind in by_kind.items():
        report(kind, of_kind)
    print(f"{seconds / len(rows) * 1e6:.0f} µs of CPU a name")
    print(f"A 1 MB call takes {cost_of(1_000_000) / cost_of(100_000):.1f} times as long as a 100 kB one")


if __name__ == "__main__":
    main()

"""Parsing with tree-sitter-bash, in bounded time and memory."""

import time

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

_BASH = Language(tree_sitter_bash.language())
# To bash these bytes are letters. The grammar takes some for spaces, and indexes C's tables with others.
_LETTERS = bytes(byte if 32 <= byte < 127 or byte in b"\t\n" else ord("_") for byte in range(256))
_CHUNK = 512
_HARMLESS_BYTES = 1_000
# The grammar's recovery from errors is quadratic. Sound text takes under a quarter of this, in processor time.
_SECONDS, _SECONDS_PER_BYTE, _MOST_SECONDS = 0.05, 40e-6, 5.0
# Where the text ends inside a construct, the parser copies its stack for each reading that it has kept open, in one
# call that nothing can stop: 12 kB took a gigabyte. Only its log tells how many tokens and readings there are.
_MOST_COPIES = 20_000_000
_FORKS_AT_FIRST = 200
"""So that there are at most 100,000 tokens, whose tree is also finished in one call."""


def parse(source: bytes) -> Node | None:
    """The syntax tree, whose offsets are those of `source`. None if it would cost too much."""
    text = source.translate(_LETTERS)
    if len(text) <= _HARMLESS_BYTES:
        return Parser(_BASH).parse(text).root_node
    start, furthest, tokens, forks, gives_up = time.thread_time(), 0, 0, _FORKS_AT_FIRST, False

    def count(_: object, message: str) -> None:
        nonlocal tokens, forks
        if message.startswith(("shift", "skip_token")):
            tokens += 1
        elif message.startswith(("condense", "process version:1")):
            forks += 1

    def chunk(offset: int, _: object) -> bytes:
        nonlocal furthest, gives_up
        furthest = max(furthest, offset + _CHUNK)
        is_late = time.thread_time() - start > min(_SECONDS + furthest * _SECONDS_PER_BYTE, _MOST_SECONDS)
        gives_up = gives_up or is_late or tokens * forks > _MOST_COPIES
        return b"" if gives_up else text[offset : offset + _CHUNK]

    tree = Parser(_BASH, logger=count).parse(chunk)
    return None if gives_up else tree.root_node

"""Parsing with tree-sitter-bash, in bounded time."""

import time
from collections.abc import Iterator

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

_BASH = Language(tree_sitter_bash.language())
# To bash these bytes are letters. The grammar takes some for spaces, and indexes C's tables with others.
_LETTERS = bytes(byte if 32 <= byte < 127 or byte in b"\t\n" else ord("_") for byte in range(256))
_CHUNK = 512
# The grammar's recovery from errors is quadratic. Sound text takes a tenth of this, in processor time.
_SECONDS, _SECONDS_PER_BYTE = 0.02, 5e-6
# A parse ends with one call that holds the interpreter, and takes up to a quarter as long as the rest did.
_MOST_SECONDS = 0.6
# An error after a pipeline takes memory by the square of its length, in one call: 6 GB for 40 kB. So the grammar gets
# later bars as semicolons. That changes nothing in quotes, and elsewhere gives the same commands or an error.
_MOST_BARS = 500


def parse(source: bytes) -> Node | None:
    """The syntax tree, whose offsets are those of `source`. None if it would take too long."""
    *piped, rest = source.translate(_LETTERS).split(b"|", _MOST_BARS)
    text = b"|".join([*piped, rest.replace(b"|", b";")])
    if len(text) <= _CHUNK:
        return Parser(_BASH).parse(text).root_node
    start, furthest, is_late = time.thread_time(), 0, False

    def chunk(offset: int, _: object) -> bytes:
        nonlocal furthest, is_late
        furthest = max(furthest, offset + _CHUNK)
        is_late = is_late or time.thread_time() - start > min(_SECONDS + furthest * _SECONDS_PER_BYTE, _MOST_SECONDS)
        return b"" if is_late else text[offset : offset + _CHUNK]

    tree = Parser(_BASH).parse(chunk)
    return None if is_late else tree.root_node


def children_of(node: Node) -> Iterator[Node]:
    """`node.children` makes them all in one call and keeps them, so that each garbage collection walks the tree."""
    cursor = node.walk()
    goes_on = cursor.goto_first_child()
    while goes_on and (child := cursor.node):
        yield child
        goes_on = cursor.goto_next_sibling()

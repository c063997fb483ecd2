"""Markdown to blocks. Only the parser's block pass runs: inline Markdown is kept as it was written."""

import re
from collections.abc import Mapping
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from playground.domain.errors import Invalid, TooLarge
from playground.features.notes.domain.blocks import PAGE_LIMIT, Content, Paragraph, parse_block
from playground.features.notes.domain.text import clean

PIECE_LIMIT = 25_000
"""Parsing costs by the line and the cell, and other writes wait for it."""
TOO_MANY = f"One write takes {PIECE_LIMIT:,} lines and table cells. Add the text in parts, or use a database."

PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["inline", "text_join"])
MARKER = re.compile(r" {0,3}([-+*]|\d{1,9}[.)])( {1,4}|\t|$)")
TASK = re.compile(r"\[([ xX])\](?:\s+|$)(.*)", re.DOTALL)
ALERT = re.compile(r"\[!(note|tip|important|warning|caution)\] *\n(.+)", re.DOTALL | re.IGNORECASE)
FRONT_MATTER = re.compile(r"---\n([\w-]+:.*?)\n---(?:\n|$)", re.DOTALL)
REFERENCE = re.compile(r"(`+)[^`]*\1|(?<!\\)\[([^\[\]]+)\](?:\[([^\[\]]*)\])?(?![(:])")


class _Tokens(list[Token]):
    """Short rows are filled up, and a line can open many lists, so a short text can ask for millions of these."""

    pieces = 0

    def append(self, token: Token) -> None:
        self.pieces += token.type in ("td_open", "list_item_open", "blockquote_open")
        if self.pieces > PIECE_LIMIT:
            raise TooLarge(TOO_MANY)
        super().append(token)


def blocks_of(markdown: str) -> list[Content]:
    """Nothing is dropped: what fits no other kind stays as it was written, in a paragraph."""
    if len(markdown) > PAGE_LIMIT:
        raise TooLarge(f"A page holds {PAGE_LIMIT:,} characters, and this has {len(markdown):,}. Split it into pages.")
    text = clean(markdown)
    if text.count("\n") + text.count("|") > PIECE_LIMIT:
        raise TooLarge(TOO_MANY)
    blocks: list[Content] = []
    if front := FRONT_MATTER.match(text):
        blocks.append(parse_block({"type": "code", "language": "yaml", "text": front[1]}))
        text = text[front.end() :]
    lines = text.split("\n")
    found: dict[str, Any] = {}
    PARSER.block.parse(text, PARSER, found, tokens := _Tokens())
    nodes = SyntaxTreeNode(tokens).children
    links = found.get("references", {})
    if text.count("[") * max((len(link["href"]) for link in links.values()), default=0) > 10 * PAGE_LIMIT:
        links = {}  # Copying addresses into their links could multiply the text without bound.
    done = 0
    for node in nodes:
        start, end = node.map or (done, done)
        blocks += _definitions(lines[done:start])
        source = lines[start:end]
        try:
            blocks.append(parse_block(_linked(_fields(node, source, lines), links)))
        except Invalid:
            blocks += _as_written(source)
        done = end
    return blocks + _definitions(lines[done:])


def _as_written(lines: list[str]) -> list[Content]:
    text = "\n".join(lines).strip()
    return [Paragraph(text=text)] if text else []


def _definitions(lines: list[str]) -> list[Content]:
    """Link definitions render as nothing, so they are kept where they can be seen."""
    text = "\n".join(lines).strip()
    return [parse_block({"type": "code", "language": "markdown", "text": text})] if text else []


def _fields(node: SyntaxTreeNode, source: list[str], lines: list[str]) -> dict[str, Any]:
    match node.type:
        case "heading":
            return {"type": "heading", "level": int(node.tag[1]), "text": node.children[0].content}
        case "fence" | "code_block":
            return {"type": "code", "language": node.info, "text": node.content}
        case "blockquote":
            text = "\n".join(re.sub(r"^ {0,3}> ?", "", line) for line in source).strip()
            if alert := ALERT.fullmatch(text):
                return {"type": "callout", "tone": alert[1].lower(), "text": alert[2]}
            return {"type": "quote", "text": text}
        case "bullet_list" | "ordered_list":
            items = [_item(lines[item.map[0] : item.map[1]]) for item in node.children if item.map]
            tasks = [task for item in items if (task := TASK.fullmatch(item))]
            if node.type == "ordered_list":
                return {"type": "list", "items": items, "ordered": True, "start": node.attrs.get("start", 1)}
            if len(tasks) == len(items):
                return {"type": "checklist", "items": [{"text": t[2], "checked": t[1] != " "} for t in tasks]}
            return {"type": "list", "items": items}
        case "table":
            row_nodes = (row for part in node.children for row in part.children)
            header, *rows = ([cell.children[0].content for cell in row.children] for row in row_nodes)
            # The parser drops the cells that a row has beyond the header's.
            if all(len(re.findall(r"(?<!\\)\|", line.strip().strip("|"))) < len(header) for line in source):
                return {"type": "table", "header": header, "rows": rows}
    return {"type": "paragraph", "text": "\n".join(source)}


def _item(lines: list[str]) -> str:
    marker = MARKER.match(lines[0])
    width = marker.end() if marker else 0
    rest = (re.sub(rf"^(\t| {{0,{max(width, 2)}}})", "", line) for line in lines[1:])
    return "\n".join([lines[0][width:], *rest]).strip()


def _linked(value: Any, links: Mapping[str, Any]) -> Any:
    """Each block renders alone, so a link by reference takes its address along."""

    def inline(match: re.Match[str]) -> str:
        name = " ".join((match[3] or match[2] or "").split()).upper()
        return f"[{match[2]}](<{links[name]['href']}>)" if name in links and name[0] != "^" else match[0]

    if not links or (isinstance(value, dict) and value.get("type") == "code"):
        return value
    if isinstance(value, dict):
        return {key: _linked(item, links) for key, item in value.items()}
    if isinstance(value, list):
        return [_linked(item, links) for item in value]
    return REFERENCE.sub(inline, value) if isinstance(value, str) else value

"""A few words about a call's result, which never give away what it holds."""

import json

from resolver.identity import BUILTIN, PLAYGROUND, Identity
from resolver.text import one_line, strip_fence

LIMIT = 80
TEXT_KEYS = ("summary", "message", "title")
# These return a file's contents or a command's output, which stay text even where they look like JSON.
SIZED = frozenset({"bash", "bashoutput", "read", "notebookread", "webfetch"})
SIZED_ENDINGS = ("read_file", "read_text_file", "file_contents", "file_content", "_command", "read_skill", "read_page")


def summary_of(identity: Identity, input: object, output: object) -> str:
    if output is None:
        return ""
    if identity.source == PLAYGROUND and identity.name == "commit_revision":
        return _text_of(input, ("message",))
    output = _without_envelope(output)
    if identity.name in SIZED if identity.source == BUILTIN else identity.name.endswith(SIZED_ENDINGS):
        if isinstance(output, dict):
            output = next((output[key] for key in ("stdout", "output", "content") if key in output), None)
        return _count(_lines(strip_fence(output)), "line") if isinstance(output, str) and output.strip() else ""
    if isinstance(output, str):
        text = strip_fence(output)
        output = _without_envelope(structure_of(text))
        if isinstance(output, str) and (inner := structure_of(output)) is not None:
            output = inner
        elif output is None or isinstance(output, str):
            lines = _lines(output or text)
            return _count(lines, "line") if lines > 1 else ""
    if isinstance(output, list):
        return _count(len(output), "result")
    return _text_of(output, TEXT_KEYS)


def structure_of(output: object) -> object:
    """A list or object, also where it came as JSON text. None for any other text."""
    if not isinstance(output, str):
        return output
    if output.lstrip()[:1] not in ("[", "{"):
        return None
    try:
        return json.loads(output)
    except (ValueError, RecursionError):
        return None


def _without_envelope(output: object) -> object:
    """The text of MCP content blocks, which would otherwise count as "1 result"."""
    blocks = output.get("content") if isinstance(output, dict) else output
    if isinstance(blocks, list) and blocks and all(map(_is_text_block, blocks)):
        return "\n".join(block["text"] for block in blocks)
    return output


def _is_text_block(block: object) -> bool:
    return isinstance(block, dict) and block.get("type") == "text" and isinstance(block.get("text"), str)


def _text_of(value: object, keys: tuple[str, ...]) -> str:
    if isinstance(value, dict):
        for key in keys:
            if isinstance(text := value.get(key), str) and (text := text.strip()):
                return one_line(" ".join(text[: LIMIT * 8].split()), LIMIT)
    return ""


def _lines(text: str) -> int:
    return text.count("\n") + (not text.endswith("\n")) if text else 0


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"

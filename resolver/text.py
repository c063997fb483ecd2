"""Making other people's text safe and short enough to show."""

import re
import unicodedata

# Controls, direction marks, characters with no width, and lone surrogates. Joiners stay: emoji and scripts need them.
_HIDDEN = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u061c\u180e\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f"
    "\ud800-\udfff\ufeff\ufff9-\ufffb]"
    # Tag characters can spell a whole hidden text. Their one honest use is the short tail of a flag.
    "|(?P<flag>\U0001f3f4[\U000e0061-\U000e007a]{4,6}\U000e007f)|[\U000e0000-\U000e007f]"
)
_FENCE = re.compile(r"(`{3,}+|~{3,}+)[^\n`]*+\n")
_JOINER = "\u200d"
_ESCAPE_AT_END = re.compile(r"⟨[U+0-9A-F]*$")


def make_visible(text: str) -> str:
    """Show control and bidirectional characters as signs. Newlines and tabs are kept."""
    return text if text.isascii() and text.isprintable() else _HIDDEN.sub(_sign, text)


def _sign(match: re.Match[str]) -> str:
    if match["flag"]:
        return match[0]
    code = ord(match[0])
    return chr(0x2400 + code) if code < 0x20 else f"⟨U+{code:04X}⟩"


def one_line(text: str, limit: int) -> str:
    """At most `limit` code points on one line, with nothing hidden. A line break shows, as it may end a command."""
    text = text.strip(" \t\r\n")
    if len(text) <= limit and text.isascii() and text.isprintable():
        return text
    head = text[: limit + 2]
    if not (head.isascii() and head.isprintable()):
        head = make_visible(text[: 2 * limit + 16].replace("\r\n", "\n")).replace("\n", "↵").replace("\t", " ")
    return cut(head, limit)


def cut(text: str, limit: int) -> str:
    """At most `limit` code points, the ellipsis included. What shows as one character is never split."""
    if len(text) <= limit:
        return text
    end = limit - 1
    if text.isascii():
        return text[:end].rstrip() + "…"
    while end and _continues(text, end):
        end -= 1
    return _ESCAPE_AT_END.sub("", text[:end]).rstrip() + "…"


def _continues(text: str, at: int) -> bool:
    """Whether the code point at `at` is part of the same character as the one before."""
    char, before = text[at], text[at - 1]
    if _is_flag_letter(char):
        start = at
        while start and _is_flag_letter(text[start - 1]):
            start -= 1
        return (at - start) % 2 == 1
    return (
        _JOINER in (char, before)
        or unicodedata.category(char).startswith("M")
        or unicodedata.combining(before) == 9  # a virama joins two consonants
        or char in "\u200c\u0e33\u0eb3\uff9e\uff9f"
        or "\U0001f3fb" <= char <= "\U0001f3ff"  # skin tones
        or "\U000e0020" <= char <= "\U000e007f"  # the tail of a flag
        or "\u1160" <= char <= "\u11ff"  # the vowel and end of a Hangul syllable
    )


def _is_flag_letter(char: str) -> bool:
    return "\U0001f1e6" <= char <= "\U0001f1ff"


def strip_fence(text: str) -> str:
    """Remove one Markdown fence from around the whole text. Anything else comes back unchanged."""
    body = text.strip()
    if not body.startswith(("```", "~~~")) or not (opening := _FENCE.match(body)):
        return text
    fence = opening[1]
    inner, _, last = body[opening.end() :].rpartition("\n")
    last = last.strip()
    if not last.startswith(fence) or last.strip(fence[0]):
        return text
    # A fence that closes earlier means two blocks with prose between them.
    if fence in inner and any(line.rstrip() == fence for line in inner.split("\n")):
        return text
    return inner.removesuffix("\r")

"""Markdown from models. Raw HTML stays text, and nothing in it can make the page fetch anything."""

import html
import re
from urllib.parse import unquote

import comrak
import nh3

from playground.web.text.code import code_block
from playground.web.text.direction import with_directions
from playground.web.text.maths import FORMULA, formula_in, typeset

DEEPEST = 100
"""Levels of quotes, lists and emphasis. The cleaner's time grows with the square of the depth."""
HTML_PER_CHAR = 50
"""A table's short rows are filled up and a link's address is repeated, so a short text can ask for a huge page."""

_EXTENSIONS = comrak.ExtensionOptions()
_EXTENSIONS.table = _EXTENSIONS.strikethrough = _EXTENSIONS.autolink = _EXTENSIONS.tasklist = True
_EXTENSIONS.cjk_friendly_emphasis = True
_RENDERING = comrak.RenderOptions()
_RENDERING.escape = _RENDERING.hardbreaks = True

_CLEANER = nh3.Cleaner(
    tags={"a", "blockquote", "br", "code", "del", "em", "hr", "li", "ol", "p", "pre", "strong", "ul"}
    | {"table", "tbody", "td", "th", "thead", "tr", "h1", "h2", "h3", "h4", "h5", "h6"},
    attributes={"a": {"href"}, "code": {"class"}, "ol": {"start"}, "td": {"align"}, "th": {"align"}, "*": set()},
    url_schemes={"http", "https", "mailto"},
    link_rel="noopener noreferrer nofollow",
    set_tag_attribute_values={"a": {"target": "_blank"}},
)
_IMAGE = re.compile(r'<img src="([^"]*)" alt="([^"]*)"[^>]*>')
_TASK = re.compile(r'<input type="checkbox"([^>]*)>')
_CODE = re.compile(r'<pre><code(?: class="language-([^"]*)")?>([^<]*)</code></pre>')

# What Markdown would misread is set aside, and a number between two noncharacters keeps its place.
# Escapes and ordinary addresses are only stepped over. An endless address would take the parser quadratic time.
_MISREAD = re.compile(
    r"(?=[~hw\\<$])"  # Each begins with one of these, which is quicker to see than that none of them fits.
    r"(?:(?P<literal>(?<!~)~(?!~)|(?:https?://|www\.)[!-;=-~]{4000,})|\\[\\$~<]|(?:https?://|www\.)[!-;=-{}~]+"
    rf"|(?P<br>(?i:<br ?/?>))|{FORMULA})"
)
_PLACE = re.compile("\ufdd0([0-9]{1,9})\ufdd1")
_TAG_OR_PLACE = re.compile(rf"<(?P<closes>/?)(?P<tag>\w+)[^>]*>|{_PLACE.pattern}")


class TooTangled(Exception):
    pass


def markdown_html(text: str) -> str:
    text = re.sub("[\ufdd0\ufdd1]", "\ufffd", text)
    pieces = {
        found.start(): found
        for found in _MISREAD.finditer(text)
        if found["literal"] or found["br"] or formula_in(found) is not None
    }
    page = _parsed(text, pieces)
    # Only the parser knows what is code or an address. What turned out to be in one is put back as it was.
    if (in_prose := _pieces_in_prose(page, pieces)) != pieces:
        page = _parsed(text, pieces := in_prose)
        in_prose = _pieces_in_prose(page, pieces)
    # An image would be fetched unasked, with whatever the model put in its address. A link waits for a click.
    page = _IMAGE.sub(lambda image: f'<a href="{image[1]}">Image: {image[2] or image[1]}</a>', page)
    page = _TASK.sub(lambda box: "☑" if "checked" in box[1] else "☐", page)
    page = _CLEANER.clean(page).replace("<table>", '<table tabindex="0">')

    def filled(place: re.Match[str]) -> str:
        if found := in_prose.get(int(place[1])):
            return _shown(found)
        return html.escape(found[0]) if (found := pieces.get(int(place[1]))) else ""

    return with_directions(_PLACE.sub(filled, _CODE.sub(_code_block, page)))


def _parsed(text: str, pieces: dict[int, re.Match[str]]) -> str:
    kept, done = [], 0
    for start, found in sorted(pieces.items()):
        kept.append(f"{text[done:start]}\ufdd0{start}\ufdd1")
        done = found.end()
    page = comrak.render_markdown("".join(kept) + text[done:], extension_options=_EXTENSIONS, render_options=_RENDERING)
    if len(page) > 10_000 + HTML_PER_CHAR * len(text):
        raise TooTangled
    return page


def _pieces_in_prose(page: str, pieces: dict[int, re.Match[str]]) -> dict[int, re.Match[str]]:
    """A `<br>` counts only in a table's cell, which has no other way to break a line."""
    inside: list[str] = []
    elsewhere: set[int] = set()
    placed = {}
    for mark in _TAG_OR_PLACE.finditer(page):
        if mark["closes"]:
            inside.pop()
        elif mark["tag"]:
            elsewhere.update(map(int, _PLACE.findall(unquote(mark[0]))))
            inside += [] if mark[0].endswith("/>") else [mark["tag"]]
            if len(inside) > DEEPEST:
                raise TooTangled
        elif found := pieces.get(int(mark[3])):
            if "code" in inside or (found["br"] and "table" not in inside):
                elsewhere.add(found.start())
            placed[found.start()] = found
    return {start: found for start, found in placed.items() if start not in elsewhere}


def _shown(found: re.Match[str]) -> str:
    if (formula := formula_in(found)) is None:
        return "<br>" if found["br"] else html.escape(found[0])
    return typeset(formula[0], alone=formula[1]) or f'<code class="as-written">{html.escape(found[0])}</code>'


def _code_block(block: re.Match[str]) -> str:
    language, code = html.unescape(block[1] or "")[:30], html.unescape(block[2])
    return (language == "math" and typeset(code, alone=True)) or code_block(code, language)

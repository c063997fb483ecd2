"""Markdown from users and models. Raw HTML stays text, and nothing in it can make the page fetch anything."""

import html
import re
from functools import lru_cache

import comrak
import nh3
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from playground.domain.text import without_escapes

HIGHLIGHT_CHARS = 30_000

_EXTENSIONS = comrak.ExtensionOptions()
_EXTENSIONS.table = _EXTENSIONS.strikethrough = _EXTENSIONS.autolink = _EXTENSIONS.tasklist = True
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
_FORMATTER = HtmlFormatter(nowrap=True)
_IMAGE = re.compile(r'<img src="([^"]*)" alt="([^"]*)"[^>]*>')
_TASK = re.compile(r'<input type="checkbox"([^>]*)>')
_CODE = re.compile(r'<pre><code(?: class="language-([^"]*)")?>([^<]*)</code></pre>')
_BLANK_SPAN = re.compile(r'<span class="[wnp]">([^<]*)</span>')


def render_markdown(text: str, *, cached: bool = True) -> str:
    return _cached(text) if cached and len(text) < 20_000 else _render(text)


def _render(text: str) -> str:
    page = comrak.render_markdown(without_escapes(text), extension_options=_EXTENSIONS, render_options=_RENDERING)
    # An image would be fetched unasked, with whatever the model put in its address. A link waits for a click.
    page = _IMAGE.sub(lambda image: f'<a href="{image[1]}">Image: {image[2] or image[1]}</a>', page)
    page = _TASK.sub(lambda box: "☑" if "checked" in box[1] else "☐", page)
    page = _CLEANER.clean(page).replace("<table>", '<table tabindex="0">')
    return _CODE.sub(_code_block, page)


_cached = lru_cache(maxsize=1024)(_render)


def _code_block(block: re.Match[str]) -> str:
    language, code = html.unescape(block[1] or "")[:30], block[2]
    if len(code) <= HIGHLIGHT_CHARS and (lexer := _lexer(language.lower())):
        code = _BLANK_SPAN.sub(r"\1", highlight(html.unescape(code), lexer, _FORMATTER))
    return (
        f'<figure class="code"><figcaption>{html.escape(language)}'
        '<button type="button" class="button quiet small" data-copy-code><span data-label>Copy</span></button>'
        f'</figcaption><pre tabindex="0"><code>{code}</code></pre></figure>'
    )


@lru_cache(maxsize=256)
def _lexer(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name(language, stripnl=False) if language else None
    except ClassNotFound:
        return None

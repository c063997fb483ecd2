"""Icons, times and outside text, for every page."""

from datetime import datetime
from functools import cache
from importlib.resources import files
from typing import Any
from zipfile import ZipFile

from django import template
from django.conf import settings
from django.templatetags.static import static
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from playground.domain.text import counted, indented_json, without_escapes
from playground.web.proof import PROOF_COOKIE
from playground.web.text.rendering import render_markdown, render_message
from resolver import make_visible

register = template.Library()
register.filter(counted)


@cache
def _drawings() -> dict[str, bytes]:
    """Lucide's own tag reads its archive's index again for each icon, which held up a server's first page."""
    with files("lucide").joinpath("lucide.zip").open("rb") as file, ZipFile(file) as archive:
        return {name.removesuffix(".svg"): archive.read(name) for name in archive.namelist()}


@register.simple_tag
@cache
def icon(name: str) -> SafeString:
    """A decorative Lucide icon. Its stroke and size come from the `icon` class, which keeps rows small."""
    shapes = " ".join(_drawings()[name].decode().partition(">")[2].split()).replace("> <", "><").strip()
    return mark_safe(f'<svg class="icon" viewBox="0 0 24 24" aria-hidden="true">{shapes}')


@register.simple_tag
def proof_script() -> SafeString:
    markup = '<meta name="proof-cookie" content="{}" data-path="{}"><script type="module" src="{}"></script>'
    return format_html(markup, PROOF_COOKIE, settings.SESSION_COOKIE_PATH, static("js/proof.js"))


@register.filter
def markdown(text: str) -> SafeString:
    return mark_safe(render_markdown(text))


@register.filter
def as_sent(text: str) -> SafeString:
    """For a user's own message, in which `*`, `_` and `\\` are likelier a glob or a path than Markdown."""
    return mark_safe(render_message(text))


@register.filter
def visible(text: str) -> str:
    """For what the user consents to: nothing in it may be hidden or reordered."""
    return make_visible(text)


@register.filter
def plain(text: str) -> str:
    """For what a tool or a model said: colour codes are dropped, and other controls are shown."""
    return make_visible(without_escapes(text).replace("\r\n", "\n"))


@register.filter
def as_json(value: Any) -> str:
    return make_visible(indented_json(value))


@register.filter
def when(moment: datetime | None) -> str:
    """The page puts this into the reader's time zone."""
    if moment is None:
        return ""
    return format_html(
        '<time datetime="{}">{}</time>', moment.isoformat(timespec="seconds"), f"{moment:%d %b %H:%M} UTC"
    )


@register.filter
def duration(seconds: float) -> str:
    if 0 < seconds < 0.0995:
        return f"{max(1, round(seconds * 1000))} ms"
    if seconds < 59.95:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


@register.filter
def dollars(cost: float) -> str:
    return "<$0.0001" if 0 < cost < 0.0001 else f"${cost:.4f}" if cost < 0.1 else f"${cost:.2f}"

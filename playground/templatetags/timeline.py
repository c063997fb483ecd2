"""Duration bars, drawn as SVG because the content policy forbids style attributes."""

from collections.abc import Iterable
from datetime import datetime

from django import template
from django.utils.html import format_html, format_html_join

from playground.queries.timeline import Span

register = template.Library()

CLIP_CHARS = 4_000


@register.simple_tag
def bars(spans: Iterable[Span], total: float) -> str:
    scale = 100 / (total or 1)
    shapes = []
    for span in spans:
        width = max(0.8, (span["end"] - span["start"]) * scale)
        shapes.append((span["kind"], f"{min(span['start'] * scale, 100 - width):.1f}", f"{width:.1f}"))
    rects = format_html_join("", '<rect class="{}" x="{}%" width="{}%" height="100%" rx="2"/>', shapes)
    return format_html('<svg class="bars" aria-hidden="true">{}</svg>', rects)


@register.filter
def seconds_of(span: Span) -> float:
    return span["end"] - span["start"]


@register.filter
def tenths(seconds: float) -> float:
    return round(seconds, 1)


@register.filter
def moment(value: datetime | str) -> datetime:
    return datetime.fromisoformat(value) if isinstance(value, str) else value


@register.filter
def clipped(text: str, keep_whole: bool = False) -> str:
    if keep_whole or len(text) <= CLIP_CHARS:
        return text
    return f"{text[:CLIP_CHARS]}\n… and {len(text) - CLIP_CHARS:,} more characters"

"""Well-known apps' spellings and icons, from simple-icons-pack."""

import re
from functools import lru_cache
from typing import NamedTuple

from resolver import spell_slug


class Brand(NamedTuple):
    slug: str
    name: str
    outline: str
    """An SVG path on a 24 by 24 grid."""


@lru_cache(maxsize=1024)
def brand_of(slug: str) -> Brand | None:
    """`google_calendar`, `google-calendar-mcp` and `googlecalendar` are one brand."""
    # It is a 13 MB library, which a playground with no apps never needs.
    from simple_icons_pack import get_icon

    icon = get_icon(re.sub(r"[^a-z0-9]", "", spell_slug(slug).lower())) if slug.isascii() else None
    outline = icon and re.search(r'<path d="([^"<>&]+)"', icon.svg)
    return Brand(icon.slug, icon.title, outline[1]) if icon and outline else None

"""What is known of a model from its name alone."""

import functools
import re

from playground.domain.errors import Invalid
from playground.engine.providers.catalog import split_model

_TEXT_ONLY = re.compile(r"gpt-3\.5|gpt-4(-0\d+)?$|o[13]-mini|gpt-oss|deepseek-(chat|reasoner|r1|v3)|codestral|qwq")


def takes_images(model: str) -> bool:
    """An unknown model gets the benefit of the doubt: if its server refuses an image, a note is sent in its place."""
    try:
        _, name = split_model(model)
    except Invalid:
        return False
    return not _TEXT_ONLY.search(name.lower())


@functools.lru_cache(maxsize=256)
def context_window(model: str) -> int | None:
    """In tokens. The first call for a hosted model loads the price list, so make it off the event loop."""
    try:
        provider, name = split_model(model)
    except Invalid:
        return None
    if provider.local:
        return None
    from genai_prices.data_snapshot import get_snapshot

    try:
        _, found = get_snapshot().find_provider_model(name, None, provider.name.removesuffix("-chat"), None)
    except LookupError:
        return None
    return found.context_window

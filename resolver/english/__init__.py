"""What the resolver knows of English. Nearly all of it is tables."""


def table(words: str) -> frozenset[str]:
    """The words of a block of text."""
    return frozenset(words.split())

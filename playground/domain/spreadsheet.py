"""Text that stays text when a spreadsheet opens it."""

FORMULA_STARTS = tuple("=+-@＝＋－＠")
INVISIBLE = "".join(map(chr, range(0x21))) + "\xa0\u200b\u3000\ufeff"


def text_cell(value: str) -> str:
    """Put an apostrophe before whatever a spreadsheet would run as a formula. Numbers should not come through here."""
    # Importers may trim a cell before they look at its first character.
    is_formula = value.startswith(("\t", "\r")) or value.lstrip(INVISIBLE).startswith(FORMULA_STARTS)
    return f"'{value}" if is_formula else value

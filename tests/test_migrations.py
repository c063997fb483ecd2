"""A database that has run a migration never runs it again, so an edit would reach only new databases."""

from hashlib import sha256
from pathlib import Path

FOLDER = Path(__file__).parent.parent / "playground/migrations"
DIGESTS = {
    "0001_initial": "1d338d497a64e464",
    "0002_notes_search": "9bbaac7a1dcc5bb0",
}


def test_no_released_migration_is_edited():
    texts = {path.stem: path.read_text(encoding="utf-8") for path in FOLDER.glob("0*.py")}

    assert {name: sha256(text.encode()).hexdigest()[:16] for name, text in texts.items()} == DIGESTS

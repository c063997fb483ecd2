"""A database that has run a migration never runs it again, so an edit would reach only new databases."""

from hashlib import sha256
from pathlib import Path

FOLDER = Path(__file__).parent.parent / "playground/migrations"
DIGESTS = {
    "0001_initial": "1d338d497a64e464",
    "0002_notes_search": "9bbaac7a1dcc5bb0",
    "0003_call_editors": "741506b208985dfb",
    "0004_step_usage": "1f21debfc8ac4cd1",
    "0005_briefings": "5822b1da4bda6b44",
    "0006_allowances": "9252ad38814b3a53",
    "0007_database_copy": "63f6863969dea0ad",
    "0008_sign_in_backend": "0c030d840f0989b3",
    "0009_imported_sessions": "b031d8713aae77b4",
    "0010_replay_sessions": "f27ae6492b0d7f8a",
    "0011_file_changes": "c3b1e052b4caf6ec",
    "0012_imported_words": "749ffdfe291ae864",
    "0013_unattended_runs": "e98cb9f7af988cf3",
    "0014_replays": "78c5d26a083b6360",
    "0015_deleted_imports": "30368cabf9e5e737",
    "0016_plainer_field_names": "4c6a7c056af568e8",
}


def test_no_released_migration_is_edited():
    texts = {path.stem: path.read_text(encoding="utf-8") for path in FOLDER.glob("0*.py")}

    assert {name: sha256(text.encode()).hexdigest()[:16] for name, text in texts.items()} == DIGESTS

"""Full-text search, matched and ranked by SQLite's FTS5 or by PostgreSQL. A title counts for more than a body.

Words are split here, so that the two agree on what matches.
"""

import re
import unicodedata
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import connection

from playground.features.notes.domain.properties import row_title
from playground.features.notes.domain.text import clip
from playground.features.notes.domain.writing import document_of
from playground.features.notes.models import DatabaseRow, Note
from playground.features.notes.queries.contents import blocks_in, columns_of

Terms = list[list[str]]

# CROSS JOIN makes SQLite start from the index, whatever its statistics say.
MATCHES = {
    "sqlite": """
        SELECT e.id, bm25(playground_notes_fts, 10.0, 1.0) AS badness FROM playground_notes_fts
        CROSS JOIN playground_notesearchentry e ON e.id = playground_notes_fts.rowid
        CROSS JOIN playground_note n ON n.id = e.note_id
        WHERE playground_notes_fts MATCH %s AND n.owner_id = %s AND n.trashed_at IS NULL""",
    "postgresql": """
        SELECT e.id, -ts_rank(e.words, query, 1) AS badness
        FROM to_tsquery('playground_notes', %s) query, playground_notesearchentry e
        JOIN playground_note n ON n.id = e.note_id
        WHERE e.words @@ query AND n.owner_id = %s AND n.trashed_at IS NULL""",
}
BEST = """
    WITH matches AS MATERIALIZED ({matches}),
    best AS (SELECT id, badness FROM matches ORDER BY badness, id DESC LIMIT %s OFFSET %s)
    SELECT total, e.subject, e.note_id FROM (SELECT count(*) AS total FROM matches) counted
    LEFT JOIN best ON true LEFT JOIN playground_notesearchentry e ON e.id = best.id ORDER BY badness, best.id DESC"""
TERM_LIMIT = 16
ACCENTS = re.compile("[\u0300-\u036f]")
# These scripts put no spaces between words, so each character is a word and a query is a phrase of them.
UNSPACED = re.compile("([\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uac00-\ud7af\u0e00-\u0e7f])")
WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True)
class Hit:
    id: str
    kind: str
    """`page`, `database` or `row`."""
    title: str
    snippet: str
    note: Note
    """The page or database itself, or the row's database."""


@dataclass(frozen=True)
class Found:
    hits: list[Hit]
    total: int
    loose: bool = False
    """Nothing had every word, so these have some of them, or the beginning of one."""


def search(owner: User, query: str, *, limit: int, offset: int = 0) -> Found:
    terms = terms_of(query)
    if not terms:
        return Found([], 0)
    # Whole words; then the last as it may be while someone types; then any of the words.
    tries = [(True, False), (True, True)] + ([(False, True)] if len(terms) > 1 else [])
    for every, unfinished in tries:
        with connection.cursor() as cursor:
            expression = _expression(terms, every, unfinished)
            cursor.execute(BEST.format(matches=MATCHES[connection.vendor]), [expression, owner.pk, limit, offset])
            rows = cursor.fetchall()
        if total := rows[0][0]:
            notes = Note.objects.in_bulk([note for _, _, note in rows if note])
            hits = (_hit(subject, notes[note], terms) for _, subject, note in rows if note in notes)
            return Found([hit for hit in hits if hit], total, loose=unfinished)
    return Found([], 0)


def _expression(terms: Terms, every: bool, unfinished: bool) -> str:
    """Terms hold only letters and digits, so nothing in a query can act as an operator."""
    if connection.vendor == "sqlite":
        return (" AND " if every else " OR ").join(f'"{" ".join(term)}"' for term in terms) + "*" * unfinished
    phrases = (" <-> ".join(f"'{word}'" for word in term) for term in terms)
    return (" & " if every else " | ").join(phrases) + ":*" * unfinished


def _hit(subject: str, note: Note, terms: Terms) -> Hit | None:
    if subject == note.id:
        text = note.description or document_of(block.content for block in blocks_in(note))
        return Hit(note.id, note.kind, note.title, snippet_of(text, terms), note)
    row = DatabaseRow.objects.filter(pk=subject).first()
    if row is None:
        return None
    columns = columns_of(note)
    text = " · ".join(f"{c.name}: {c.text(row.cells[c.id])}" for c in columns[1:] if c.id in row.cells)
    return Hit(row.id, "row", clip(row_title(columns, row.cells), 200), snippet_of(text, terms), note)


def words_of(text: str) -> list[str]:
    plain = unicodedata.normalize("NFC", ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()))
    return [word[:60] for word in WORD.findall(UNSPACED.sub(r" \1 ", plain))]


def terms_of(query: str) -> list[list[str]]:
    """The phrases to find. Quotes hold words together; no other character has a meaning."""
    parts = re.findall(r'["“]([^"“”]+)["”]|(\S+)', query[:1000])
    return [words for phrase, word in parts if (words := words_of(phrase or word))][:TERM_LIMIT]


def snippet_of(text: str, terms: list[list[str]], width: int = 240) -> str:
    """The stretch of text around the first word that was searched for."""
    text = " ".join(text.split())
    # The index stems its words, so a match may end differently from the query.
    stems = tuple(term[0][: max(4, len(term[0]) - 3)] for term in sorted(terms, key=lambda term: -len(term[0])))
    lowered = text.lower()
    place = next((found.start() for stem in stems if (found := re.search(_start_of(stem), lowered))), 0)
    start = 0 if place < width // 3 else text.find(" ", place - width // 3, place) + 1 or place
    return ("…" if start else "") + text[start : start + width] + ("…" if start + width < len(text) else "")


def _start_of(stem: str) -> str:
    return re.escape(stem) if UNSPACED.match(stem) else r"\b" + "[\u0300-\u036f]?".join(map(re.escape, stem))

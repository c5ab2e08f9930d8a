"""The SQL that inserts and erases documents."""

import json
import sqlite3
from collections.abc import Iterable

from termloop.corpus.document import Document

RESERVATION_PREFIX = "reserved for "
"""Followed by an annotator's name: the property that lists the terms of their open review table."""
RESERVATIONS_QUERY = f"SELECT name, value FROM properties WHERE instr(name, '{RESERVATION_PREFIX}') = 1"
_ERASED_PASSAGE = "…"


def insert_documents(db: sqlite3.Connection, documents: Iterable[Document]) -> None:
    """Append `documents` in the transaction `db`."""
    rows = ((document.source, document.text, json.dumps(document.pages)) for document in documents)
    db.executemany("INSERT INTO documents (source, text, pages) VALUES (?, ?, ?)", rows)


def erase_documents(db: sqlite3.Connection, last_kept_id: int) -> None:
    """Delete the documents after `last_kept_id` in the transaction `db`.

    Passages, reserved terms and unanswered audit samples that only they contained are deleted too.
    """
    erased_rows = db.execute("DELETE FROM documents WHERE id > ? RETURNING text", (last_kept_id,))
    erased = "\n".join(text for (text,) in erased_rows)
    retained = "\n".join(text for (text,) in db.execute("SELECT text FROM documents"))
    for number, passage in db.execute("SELECT number, passage FROM sheets WHERE passage != ''").fetchall():
        if passage.strip("… ") in erased and passage.strip("… ") not in retained:
            db.execute("UPDATE sheets SET passage = ?, terms = '[]' WHERE number = ?", (_ERASED_PASSAGE, number))
    erased, retained = erased.lower(), retained.lower()
    for name, terms in db.execute(RESERVATIONS_QUERY).fetchall():
        remaining = [term for term in json.loads(terms) if term.lower() in retained or term.lower() not in erased]
        db.execute("UPDATE properties SET value = ? WHERE name = ?", (json.dumps(remaining), name))
    for (term,) in db.execute("SELECT term FROM draws WHERE term NOT IN (SELECT term FROM verdicts)").fetchall():
        if term.lower() in erased and term.lower() not in retained:
            db.execute("DELETE FROM draws WHERE term = ?", (term,))

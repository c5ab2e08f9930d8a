"""The project's SQLite file: connections, transactions and JSON properties."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

from termloop.errors import TermloopError
from termloop.io.atomic_write import atomic_write
from termloop.project.storage.migration import FORMAT_VERSION, get_format_version, migrate_store


class Store:
    """Safe to share between threads and processes: each call uses its own connection."""

    def __init__(self, path: Path) -> None:
        """Open the store at `path`, and migrate it if it has an older format version."""
        self.path = path
        with self.connect() as db:
            version = get_format_version(db)
        if version > FORMAT_VERSION:
            raise TermloopError(f"{path.parent} was written by a newer Termloop. Upgrade Termloop to open it.")
        if version < 1:
            raise TermloopError(f"{path} is not a Termloop store. Restore it from a backup.")
        if version < FORMAT_VERSION:
            with self.open_transaction() as db:
                migrate_store(db, path)

    def get_property(self, name: str) -> Any:
        """Return the JSON value stored under `name`, or None."""
        rows = self.query("SELECT value FROM properties WHERE name = ?", name)
        return json.loads(rows[0][0]) if rows else None

    def set_property(self, name: str, value: Any) -> None:
        """Store the JSON-serializable `value` under `name`."""
        with self.open_transaction() as db:
            write_properties(db, {name: value})

    def query(self, sql: str, *parameters: object) -> list[Any]:
        """Return all rows of the statement `sql`, with `parameters` bound to its placeholders."""
        with self.connect() as db:
            return db.execute(sql, parameters).fetchall()

    @contextmanager
    def connect(self) -> Iterator[sqlite3.Connection]:
        """Yield a connection in autocommit mode. Database errors become `TermloopError`."""
        try:
            uri = self.path.resolve().as_uri() + "?mode=rw"
            with closing(sqlite3.connect(uri, uri=True, timeout=60, isolation_level=None)) as db:
                yield db
        except sqlite3.DatabaseError as error:
            raise TermloopError(
                f"The store {self.path} cannot be used: {error}. Check the free space and the permissions of the "
                "directory; if the file is damaged, restore it from a backup."
            ) from error

    @contextmanager
    def open_transaction(self) -> Iterator[sqlite3.Connection]:
        """Yield a connection in a write transaction, which commits if the block succeeds."""
        with self.connect() as db, db:
            db.execute("PRAGMA secure_delete = ON")
            db.execute("BEGIN IMMEDIATE")
            yield db


@contextmanager
def create_store(path: Path) -> Iterator[sqlite3.Connection]:
    """Yield a connection to a new store, which appears at `path` only if the block succeeds.

    It will hold the documents' text, so only its owner can read it.
    """
    with atomic_write(path, mode=0o600) as temporary_path, closing(sqlite3.connect(temporary_path)) as db, db:
        db.executescript(files(__package__).joinpath("schema.sql").read_text("utf-8"))
        db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        yield db


def write_properties(db: sqlite3.Connection, properties: Mapping[str, Any]) -> None:
    """Insert or replace `properties` in the transaction `db`."""
    rows = ((name, json.dumps(value)) for name, value in properties.items())
    db.executemany("INSERT OR REPLACE INTO properties VALUES (?, ?)", rows)

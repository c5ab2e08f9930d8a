"""Upgrading a store in place. `migrations/N.sql` turns format version N - 1 into N."""

import sqlite3
import stat
from collections.abc import Iterator
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

from termloop.project.storage.cache import CACHE_DIRECTORY

FORMAT_VERSION = 2


def get_format_version(db: sqlite3.Connection) -> int:
    """Return the format version of the store that `db` is connected to; 0 if it is not a store."""
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def migrate_store(db: sqlite3.Connection, store_path: Path) -> None:
    """Upgrade the store at `store_path`. `db` is its connection, in a write transaction, so the upgrade is atomic."""
    old_version = get_format_version(db)
    for version in range(old_version + 1, FORMAT_VERSION + 1):
        for statement in _split_statements(files(__package__).joinpath(f"migrations/{version}.sql").read_text("utf-8")):
            db.execute(statement)
        db.execute(f"PRAGMA user_version = {version}")
    if old_version == 1:
        cache_directory = store_path.with_name(CACHE_DIRECTORY)
        for path in (store_path, cache_directory, *cache_directory.glob("*.npz")):
            _restrict_permissions(path)


def _split_statements(script: str) -> Iterator[str]:
    """Yield the statements of `script` one by one, because `executescript` would commit the open transaction."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""


def _restrict_permissions(path: Path) -> None:
    """Version 1 left the documents' text readable by everyone. A group that can write keeps its access."""
    with suppress(OSError):  # the file is missing, or belongs to another member of the group
        mode = stat.S_IMODE(path.stat().st_mode)
        path.chmod(mode & ~(stat.S_IRWXO if mode & stat.S_IWGRP else stat.S_IRWXO | stat.S_IRWXG))

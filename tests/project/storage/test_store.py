import sqlite3
from contextlib import closing

import pytest

from termloop import Project, TermloopError
from termloop.constants import STORE_FILE


def test_a_newer_or_damaged_store_is_refused_and_not_modified(project):
    with closing(sqlite3.connect(project.folder / STORE_FILE)) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(TermloopError, match="newer Termloop"):
        Project(project.folder)
    (project.folder / STORE_FILE).write_bytes(b"not a database, " * 100)
    with pytest.raises(TermloopError, match="backup"):
        Project(project.folder)
    assert (project.folder / STORE_FILE).read_bytes() == b"not a database, " * 100

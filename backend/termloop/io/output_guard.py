"""Overwrite protection for output files: only Termloop's own, unchanged output is replaced without `force`.

Each output's digest is recorded under its real path in the user's state directory, because `extract` has no project.
A project also keeps its recent digests, so that its outputs are recognized after a move or by another user.
"""

import hashlib
import os
import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Protocol

from platformdirs import user_state_path

from termloop.constants import DEFAULT_DIRECTORY, STORE_FILE
from termloop.errors import TermloopError
from termloop.io.atomic_write import atomic_write, check_writable

_PROJECT_ENTRY = re.compile(rf"{re.escape(STORE_FILE)}(-\w+)?|cache|label-studio|backend\.json|\.\w+\.lock", re.I)
_IMPORTABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl", ".txt", ".tbx", ".xml")


class OutputLog(Protocol):
    """A project's record of its outputs."""

    project_directory: Path

    def has_output(self, digest: str) -> bool:
        """Return whether the project has written a file with the SHA-256 `digest` (hexadecimal)."""

    def add_output(self, digest: str) -> None:
        """Record that the project has written a file with `digest`."""


def check_replaceable(path: Path, log: OutputLog | None = None, *, force: bool = False) -> None:
    """Raise `TermloopError` unless `path` is new, empty, or an unchanged output of this user or in `log`.

    `force` allows any other file too, except a project's internal files.
    """
    check_writable(path)
    for location in (Path(os.path.abspath(path)), Path(os.path.realpath(path))):  # noqa: PTH100 - keeps links
        for entry in (location, *location.parents):
            if _PROJECT_ENTRY.fullmatch(entry.name) and (entry.parent / STORE_FILE).exists():
                raise TermloopError(f"{path} belongs to the project {entry.parent}. Write to another file.")
    if force or not path.exists() or not path.stat().st_size or is_unchanged_output(path, log):
        return
    cause = "has been changed since Termloop wrote it" if is_output_path(path) else "is not Termloop's unchanged output"
    advice = "Write to another file, or give --force to replace it."
    if path.suffix.lower() in _IMPORTABLE_SUFFIXES:
        command = ["termloop", "import", str(path)]
        if log and log.project_directory != Path(DEFAULT_DIRECTORY):
            command += ["--project", str(log.project_directory)]
        advice += f" If it holds verdicts, first run `{shlex.join(command)}`."
    raise TermloopError(f"{path} {cause}, so it is left as it is. {advice}")


@contextmanager
def write_output(path: Path, log: OutputLog | None = None, *, force: bool = False) -> Iterator[Path]:
    """Yield a temporary file, which replaces `path` if the block succeeds and `check_replaceable` allows it.

    `log` and `force` are passed to that check. The new file's digest is recorded for this user and in `log`.
    """
    check_replaceable(path, log, force=force)
    with atomic_write(path) as temporary_path:
        yield temporary_path
        digest = _compute_digest(temporary_path)
        if log:
            log.add_output(digest)
        # Someone may have saved the file while its replacement was being computed.
        check_replaceable(path, log, force=force)
    with suppress(OSError):  # with no writable state directory, replacing this output may need `force`
        record_path = _get_record_path(path)
        record_path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        record_path.write_text(digest)


def is_output_path(path: Path) -> bool:
    """Return whether Termloop has written to `path` for this user. The file may have changed since."""
    return _get_record_path(path).exists()


def is_unchanged_output(path: Path, log: OutputLog | None = None) -> bool:
    """Return whether the content of `path` is what Termloop last wrote there, or is an output recorded in `log`."""
    digest, record_path = _compute_digest(path), _get_record_path(path)
    return (record_path.exists() and record_path.read_text() == digest) or bool(log and log.has_output(digest))


def _get_record_path(path: Path) -> Path:
    name = hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()
    return user_state_path("termloop", appauthor=False) / "outputs" / name


def _compute_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

"""Marking a model's guesses in plain text, which has no column for it."""

import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from termloop.errors import TermloopError
from termloop.project.entries import Entry
from termloop.project.project import Project
from termloop.project.verdicts.decisions import Status
from termloop.termlists.record import TermRecord
lazy from termloop.io.decoding import decode_text, read_bytes
lazy from termloop.termlists.readers.registry import PLAIN_TEXT_SUFFIXES

# Two lines, so that one is left if the list's beginning or end is cut off.
_MARK = "predicted by Termloop"
_START_LINE = f"# The terms below are {_MARK} and not yet checked\n"
_END_LINE = f"# End of the terms {_MARK}\n"


def format_plain_lines(entries: Iterable[Entry]) -> Iterator[str]:
    """Yield a line for each of `entries`, whose accepted terms come first. Two comment lines enclose the guesses."""
    has_predictions = False
    for entry in entries:
        if entry.status != Status.ACCEPTED and not has_predictions:
            has_predictions = True
            yield _START_LINE
        yield f"{entry.term}\n"
    if has_predictions:
        yield _END_LINE


def check_no_predictions(project: Project, path: Path, records: list[TermRecord]) -> None:
    """Raise TermloopError if the list at `path`, read as `records` for `project`, still holds unchecked guesses."""
    advice = "Export as .csv or .xlsx, give verdicts there and import that"
    is_plain_text = path.suffix.lower() in PLAIN_TEXT_SUFFIXES
    text = decode_text(read_bytes(path), str(path), project.settings.lang) if is_plain_text else ""
    terms = {record.term for record in records}
    if _MARK.lower() in text.lower() or any(term.startswith("#") and _MARK in term for term in terms):
        problem = f"{path} holds a model's unchecked guesses, which would all count as decisions"
        raise TermloopError(f'{problem}. {advice}; or check every line, and then delete both lines that say "{_MARK}".')
    # A project of format version 1 has a digest of the exported terms instead of comment lines.
    if project.exports.has_unmarked_predictions(hashlib.sha256("\n".join(sorted(terms)).encode()).hexdigest()):
        problem = f"{path} is an unchanged export that holds unchecked terms"
        raise TermloopError(f"{problem}. {advice}; or first delete the lines that are not terms.")

"""The table of export formats, and the choice of a format for an output path."""

from collections.abc import Callable, Collection, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from termloop.errors import TermloopError, require_choice
from termloop.io.atomic_write import check_writable
from termloop.project.entries import Entry
from termloop.project.project import Project
from termloop.termlists.writers import annotated_corpus, skos, spacy_patterns, tables, tbx, text


class ExportFormat(NamedTuple):
    """A format's file suffixes, in lower case, and its writer: `write(path, entries, project)`."""

    suffixes: tuple[str, ...]
    write: Callable[[Path, Iterable[Entry], Project], None]


FORMATS = {
    **{name: ExportFormat((f".{name}",), partial(tables.write_entry_table, name)) for name in tables.TABLE_FORMATS},
    "txt": ExportFormat((".txt",), text.write_plain_text),
    "tbx": ExportFormat((".tbx", ".xml"), tbx.write_tbx),
    "skos": ExportFormat((".ttl",), skos.write_skos),
    "spacy": ExportFormat((".jsonl",), spacy_patterns.write_patterns),
    "iob": ExportFormat((".iob", ".conll"), annotated_corpus.write_iob),
    "spans": ExportFormat((".jsonl",), annotated_corpus.write_spans),
}
"""The export formats by name. A suffix alone selects the first format that has it.

To add a format, add a row. Every export imports every writer's module, so a writer imports its library lazily.
"""


def resolve_format(path: Path, format: str | None = None, choices: Collection[str] = tuple(FORMATS)) -> str:
    """Return the name of the format for `path`: `format` if given, else the first of `choices` with its suffix.

    Raises `TermloopError` if `path` is not writable or its suffix does not match, so call it before any slow work.
    """
    check_writable(path)
    if format is not None:
        format = format.lower()
        require_choice("format", format, choices)
        choices = [format]
    for name in choices:
        if path.suffix.lower() in FORMATS[name].suffixes:
            return name
    suffixes = ", ".join(dict.fromkeys(suffix for name in choices for suffix in FORMATS[name].suffixes))
    reason = f"for the format {format}" if format else "which sets its format"
    raise TermloopError(f"{path.name} needs one of these extensions, {reason}: {suffixes}.")

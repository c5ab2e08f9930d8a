"""Submissions from every source, and their validation."""

from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from termloop.candidates.edits import Edit
from termloop.constants import LEAD
from termloop.corpus.document import normalize_term
from termloop.errors import TermloopError

MAX_TERM_LENGTH = 300
"""In characters."""


class SourceKind(StrEnum):
    """The kind of a submission. `Submission.origin` says which task, file or command it was. The values are stored."""

    TASK = "sheet"
    """A Label Studio task: a sheet or a passage."""
    TABLE = "table"
    """A file in which someone gave verdicts."""
    GLOSSARY = "glossary"
    """A file that lists terms: a glossary, a stop list, or another project's export."""
    RULING = "ruling"
    """A correction by the lead."""
    API = "api"
    ADDITION = "addition"
    """Added documents. It has no verdicts, and is recorded so that `undo` can revert it."""


class Answer(NamedTuple):
    """One row of a submission, before it is stored. `VerdictWriter` copies its fields by name into a `Verdict`."""

    term: str
    accepted: bool
    is_explicit: bool = True
    """False if the person left the row as it was shown."""


@dataclass(frozen=True)
class Submission:
    """What one person submitted at one time: an annotation or an edit of one, a file, or a command."""

    source: SourceKind
    origin: str
    """The task's identifier, the file's path, or the command."""
    annotator: str = LEAD
    answers: tuple[Answer, ...] = ()
    edits: tuple[Edit, ...] = ()
    sent_back: str | None = None
    """For a `send_back` action: the annotator whose earlier verdicts stop counting and are queried again."""
    at: str = ""
    """From `format_timestamp`; by default, the time of writing. The store's order never depends on it."""
    annotation_id: int | None = None
    seconds: float | None = None
    """How long the task was open."""
    flips: int | None = None
    """The number of pre-ticks that the annotator changed."""
    former_origins: tuple[str, ...] = ()
    """The paths from which a file was imported before it moved. Not stored."""

    @property
    def origins(self) -> tuple[str, ...]:
        """The current origin, and then the former ones."""
        return self.origin, *self.former_origins


def validate_term(term: str) -> str:
    """Return `term` with normalized characters and spaces. Raises `TermloopError` if it is empty or too long."""
    term = normalize_term(term)
    if not term:
        raise TermloopError("A term cannot be empty.")
    if len(term) > MAX_TERM_LENGTH:
        raise TermloopError(f"{term[:40]!r}… is over {MAX_TERM_LENGTH} characters, so it is not a term.")
    return term


def validate_answer(answer: Answer) -> Answer:
    """Return `answer` normalized. Raises `TermloopError` if its term is invalid or `accepted` is not a boolean."""
    term = validate_term(answer.term)
    if not isinstance(answer.accepted, bool | np.bool_):
        raise TermloopError(f"A verdict is a term and True or False, not {answer.accepted!r} for {term!r}.")
    return answer._replace(term=term, accepted=bool(answer.accepted))


def normalize_annotator(name: str) -> str:
    """Return the annotator's `name` normalized and in lower case. Raises `TermloopError` if it is empty."""
    normalized = normalize_term(name).lower()
    if not normalized:
        raise TermloopError(f"The annotator's name is empty: {name!r}.")
    return normalized


def format_timestamp(moment: datetime | None = None) -> str:
    """Return `moment`, by default the current time, in UTC and fixed-width ISO 8601, which sorts chronologically."""
    return (moment or datetime.now(UTC)).astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")

"""Importing the verdicts of a review table, an export, a glossary or a stop list."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from termloop.constants import LEAD
from termloop.errors import TermloopError
from termloop.project.project import Project
from termloop.project.verdicts.decisions import Decisions, Status
from termloop.project.verdicts.submissions import Answer, SourceKind, Submission, normalize_annotator
from termloop.project.verdicts.writer import merge_spellings
from termloop.termlists.export_diff import compute_export_diff
from termloop.termlists.prediction_markers import check_no_predictions
from termloop.termlists.readers.registry import read_term_list
from termloop.termlists.record import TermRecord
from termloop.termlists.review_tables import get_file_origin


@dataclass(frozen=True)
class ImportResult:
    """The outcome of one import. The integer fields are counts."""

    annotator: str
    accepted: int
    rejected: int
    deprecated: int
    """Those of the rejected that a glossary marks as deprecated or forbidden."""
    not_judged: int
    """Rows with no verdict, a model's guesses among them."""
    new: int
    """Verdicts that this annotator had not given before."""
    disputed: int
    """Terms of this file on which annotators now disagree."""
    reversed: list[str]
    """The terms whose decisions this file has reversed."""
    overruled: int
    """Its verdicts that do not decide, because of a ruling, a send-back, a later answer or a majority."""
    not_in_documents: list[str]
    """Accepted terms that the documents do not have, which may be typos."""
    unchanged: int
    """Unchanged rows of the project's own export, which are not verdicts."""
    outdated: list[str]
    """Those of the unchanged rows whose decisions in the project have changed since the export."""
    edits: int
    """Splits, merges and renames that the file brought."""


def import_verdicts(
    project: Project, path: str | Path, annotator: str | None = None, *, reject: bool = False, column: str | None = None
) -> ImportResult:
    """Import the review table, export or glossary at `path` into `project`, and return the outcome.

    With `reject`, the file is a stop list. `annotator` defaults to the one that a review table names, or else the lead.
    Of several languages the project's is read, unless `column` gives a heading, a language or a 1-based column number.
    If any row is unreadable, nothing is imported.
    """
    path = Path(path)
    rows = read_term_list(path, project.settings.lang, column)
    _check_importable(project, path, rows, reject)
    origin = get_file_origin(path)
    former_origins = _find_former_origins(project, origin)
    diff = None if reject else compute_export_diff(project, path, {origin, *former_origins}, rows)
    verdicts = {row.term: False for row in rows} if reject else _collect_verdicts(diff.changed if diff else rows, path)
    is_reviewed = (diff and not diff.is_foreign) or any(row.is_manual_verdict for row in rows)
    source = SourceKind.TABLE if is_reviewed else SourceKind.GLOSSARY
    annotator = normalize_annotator(_find_annotator(rows, path) if annotator is None else annotator)
    answers = tuple(Answer(term, accepted) for term, accepted in verdicts.items())
    edits = tuple(diff.edits) if diff else ()
    submission = Submission(source, origin, annotator, answers, edits, former_origins=former_origins)

    previous_decisions, previous_edit_count = project.verdicts.get_decisions(), len(project.snapshot.edits)
    new_count = project.verdicts.record_submission(submission)
    has_answers = not all(row.is_glossary_row for row in rows)
    if has_answers and not verdicts.keys().isdisjoint(project.tasks.get_reservations().get(annotator, ())):
        project.reserve(annotator, [])

    outcomes = _compare_with_decisions(project, answers, previous_decisions)
    unchanged = [Answer(row.term, bool(row.accepted)) for row in diff.unchanged] if diff else []
    unchanged_outcomes = _compare_with_decisions(project, unchanged, previous_decisions)
    accepted = [term for term, verdict in verdicts.items() if verdict]
    attestations = zip(accepted, project.attest(accepted), strict=True)
    is_glossary = not reject and any(row.is_glossary_row for row in rows)
    return ImportResult(
        annotator=annotator,
        accepted=len(accepted),
        rejected=len(verdicts) - len(accepted),
        deprecated=len(verdicts) - len(accepted) if is_glossary else 0,
        not_judged=sum(row.term not in verdicts for row in rows) - len(unchanged),
        new=new_count,
        disputed=len(outcomes.disputed),
        reversed=outcomes.reversed,
        overruled=len(outcomes.overruled),
        not_in_documents=[term for term, attestation in attestations if not attestation],
        unchanged=len(unchanged),
        outdated=unchanged_outcomes.overruled + unchanged_outcomes.disputed,
        edits=len(project.snapshot.edits) - previous_edit_count,
    )


def _check_importable(project: Project, path: Path, rows: list[TermRecord], reject: bool) -> None:
    if not rows:
        raise TermloopError(f"{path} holds no terms.")
    if all(row.is_glossary_row for row in rows):
        check_no_predictions(project, path, rows)
    elif reject:
        raise TermloopError(f"{path} has verdicts of its own. Leave out --reject, which is for a plain stop list.")
    if not reject and any(row.has_low_score for row in rows):
        raise TermloopError(
            f"{path} has scores but no `status` column, so a model's guesses would count as accepted. Add a `status` "
            "or `verdict` column; or, to accept every row, delete the `score` column."
        )


class _Outcomes(NamedTuple):
    """Terms, by how their decisions relate to a file's answers."""

    reversed: list[str]
    disputed: list[str]
    overruled: list[str]


def _compare_with_decisions(project: Project, answers: Iterable[Answer], previous: Decisions) -> _Outcomes:
    outcomes, decisions = _Outcomes([], [], []), project.verdicts.get_decisions().by_key
    for key, answer in merge_spellings(answers, project.snapshot.index).items():
        expected = Status.ACCEPTED if answer.accepted else Status.REJECTED
        opposite = Status.REJECTED if answer.accepted else Status.ACCEPTED
        status = decisions[key].status if key in decisions else None
        if status == Status.DISPUTED:
            outcomes.disputed.append(answer.term)
        elif status != expected:
            outcomes.overruled.append(answer.term)
        elif key in previous.by_key and previous.by_key[key].status == opposite:
            outcomes.reversed.append(answer.term)
    return outcomes


def _find_former_origins(project: Project, origin: str) -> tuple[str, ...]:
    """Return the imported paths that have the file name of `origin` and no longer exist."""
    actions = project.verdicts.list_actions()
    imported = {action.origin for action in actions if action.source in (SourceKind.TABLE, SourceKind.GLOSSARY)}
    return tuple(other for other in imported if Path(other).name == Path(origin).name and not Path(other).exists())


def _find_annotator(rows: list[TermRecord], path: Path) -> str:
    names = sorted({normalize_annotator(row.annotator) for row in rows if row.annotator}) or [LEAD]
    if len(names) > 1:
        advice = "Import each person's table by itself, or give --annotator to count all rows as one person's."
        raise TermloopError(f"{path} names several annotators ({', '.join(names[:5])}). {advice}")
    return names[0]


def _collect_verdicts(rows: list[TermRecord], path: Path) -> dict[str, bool]:
    """Return the answer for each judged term.

    A glossary may deprecate a term in one sense and approve it in another, which accepts it. Other rows must agree.
    """
    by_term: dict[str, TermRecord] = {}
    for row in (row for row in rows if row.accepted is not None):
        earlier = by_term.setdefault(row.term, row)
        if earlier.accepted != row.accepted and not row.is_glossary_row:
            problem = f"{earlier.location} and {row.location}: {row.term!r} is both accepted and rejected"
            raise TermloopError(f"{path}, {problem}. Delete one. Nothing was imported.")
        if row.accepted:
            by_term[row.term] = row
    return {term: bool(row.accepted) for term, row in by_term.items()}

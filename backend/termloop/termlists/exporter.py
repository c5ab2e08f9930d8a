"""Export of a project's term list and of its review tables."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from termloop.constants import DEFAULT_STRATEGY
from termloop.corpus.document import Document
from termloop.io.output_guard import check_replaceable, write_output
from termloop.project.entries import Entry, Scope
from termloop.project.export_log import ExportedRow
from termloop.project.project import Project
from termloop.project.settings import Settings
from termloop.project.verdicts.decisions import Status
from termloop.termlists.writers.registry import FORMATS, resolve_format
from termloop.termlists.writers.tables import TABLE_FORMATS, Cell, write_table
lazy from termloop.features.priors.distillation import DistilledModel
lazy from termloop.termlists.review_tables import is_fully_imported, record_review_table

log = logging.getLogger(__name__)

REVIEW_COLUMNS = ["term", "verdict", "suggestion", "forms", "context", "related"]
_SUGGESTIONS = {True: "yes", False: "no", None: ""}


def export_terms(
    project: Project,
    path: str | Path,
    scope: Scope = "accepted",
    *,
    new: bool = False,
    format: str | None = None,
    force: bool = False,
) -> int:
    """Write the entries of `project` in `scope` to `path`, and return their count.

    `format` defaults to the one that the suffix selects. Only a table lists rejected, disputed and unlikely candidates.
    `new` omits the terms of imported glossaries. `force` replaces a file that is not Termloop's unchanged output.
    """
    path = Path(path)
    format = resolve_format(path, format)
    if scope == "all" and format not in TABLE_FORMATS:
        message = "Rejected, disputed and unlikely candidates are left out: in %s they would pass as terms."
        log.warning(message, path.name)
        scope = "predicted"
    with write_output(path, project.exports, force=force) as temporary_path:
        return write_entries(project, temporary_path, format, project.entries(scope, new=new))


def write_entries(project: Project, path: Path, format: str, entries: Iterable[Entry]) -> int:
    """Write `entries` to `path` in `format`, without the output guard, and return their count.

    The decided and renamed entries are recorded in the export log of `project`, which a later import compares with.
    """
    entry_count, exported_rows = 0, []

    def track_entries() -> Iterator[Entry]:
        nonlocal entry_count
        for entry in entries:
            entry_count += 1
            if entry.status in (Status.ACCEPTED, Status.REJECTED) or entry.forms[:1] != (entry.term,):
                exported_rows.append(ExportedRow(entry.term, entry.status, entry.forms))
            yield entry

    FORMATS[format].write(path, track_entries(), project)
    project.exports.add_rows(exported_rows)
    return entry_count


def export_questions(
    project: Project,
    path: str | Path,
    count: int,
    strategy: str = DEFAULT_STRATEGY,
    annotator: str | None = None,
    *,
    force: bool = False,
) -> int:
    """Write the next `count` questions of `project` under `strategy` to `path`, and return the row count.

    The table has an empty `verdict` column. With an `annotator`, it names that person and includes the disputes and
    second opinions that they can answer, and its terms are reserved until it is imported or they get another table.
    `force` replaces a file that is neither Termloop's unchanged output nor a fully imported review table.
    """
    path = Path(path)
    format = resolve_format(path, choices=TABLE_FORMATS)
    check_replaceable(path, project.exports, force=force or is_fully_imported(project, path))
    questions = project.ask(count, strategy, annotator=annotator)
    rows: list[list[Cell]] = []
    for question in questions:
        suggestion, attestation = _SUGGESTIONS[question.suggestion], question.attestation
        row: list[Cell] = [question.term, "", suggestion, attestation.forms, str(attestation.context), question.related]
        rows.append([*row, annotator] if annotator else row)
    # Check again: `ask` may run a round, during which someone can save more verdicts in the file.
    with write_output(path, project.exports, force=force or is_fully_imported(project, path)) as temporary_path:
        write_table(temporary_path, format, [*REVIEW_COLUMNS, "annotator"] if annotator else REVIEW_COLUMNS, rows)
    record_review_table(project, path)
    project.verdicts.reopen_sent_back([question.term for question in questions], path.resolve().name)
    if annotator:
        project.reserve(annotator, [question.term for question in questions])
    return len(rows)


def extract_terms(
    documents: Sequence[Document],
    path: str | Path,
    settings: Settings | None = None,
    *,
    model: DistilledModel | None = None,
    scope: Scope = "predicted",
    format: str | None = None,
    device: str = "auto",
    force: bool = False,
) -> int:
    """Write the predicted terms of `documents` to `path` through a temporary project, and return their count.

    `model` predicts them if given, and otherwise the initial ranking. `settings` and `device` are as in
    `Project.create`; `scope`, `format` and `force` are as in `export_terms`. The encoder runs only for a `model` that
    has networks.
    """
    check_replaceable(Path(path), force=force)
    with TemporaryDirectory() as project_directory:
        project = Project.create(documents, project_directory, settings, model=model, device=device)
        return export_terms(project, path, scope, format=format, force=force)

"""Comparing an imported file with the project's exports, to find its verdicts and edits.

A row that is as this project exported it gives no verdict. Any other decided row does, whether a person changed it or
another project wrote it.
"""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from termloop.candidates.edits import Edit
from termloop.io.output_guard import is_output_path, is_unchanged_output
from termloop.project.export_log import ExportedRow
from termloop.project.project import Project
from termloop.project.verdicts.decisions import Status
from termloop.termlists.readers.registry import NON_TABLE_EXPORT_SUFFIXES
from termloop.termlists.record import TermRecord
from termloop.termlists.regrouping import check_merged_decisions, find_regrouping


@dataclass
class ExportDiff:
    changed: list[TermRecord] = field(default_factory=list)
    """The decided rows that are verdicts."""
    unchanged: list[TermRecord] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)
    is_foreign: bool = False
    """Whether most rows are from another project's export."""


def compute_export_diff(project: Project, path: Path, origins: set[str], rows: list[TermRecord]) -> ExportDiff | None:
    """Return how `rows` differ from the exports of `project`, or None if they are not an export.

    `rows` were read from `path`, whose earlier imports have `origins`.
    """
    if not any(row.status for row in rows):
        # A table with no status column is the user's list, even at the path of an export.
        has_export_suffix = path.suffix.lower() in NON_TABLE_EXPORT_SUFFIXES
        if not (has_export_suffix and (is_output_path(path) or is_unchanged_output(path, project.exports))):
            return None
    exports = _ExportIndex(project, origins)
    rows = _detach_copies(rows, exports)
    decided = [row for row in rows if row.accepted is not None]
    is_unchanged = list(map(exports.has_status, decided))
    complete_count = sum(map(_is_complete, decided))
    diff = ExportDiff(is_foreign=complete_count > 2 * sum(is_unchanged) or not any(is_unchanged))
    for row, unchanged in zip(decided, is_unchanged, strict=True):
        # Another project's rows count as a glossary's, as long as they override nothing that is newer.
        is_verdict = not unchanged or (diff.is_foreign and exports.is_current(row))
        (diff.changed if is_verdict else diff.unchanged).append(row)

    if diff.is_foreign and complete_count:
        regrouped = [row for row in rows if not exports.has_grouping(row)]
        diff.edits = find_regrouping(project.snapshot.index, rows, regrouped)
    else:
        # A row with a typed verdict may have been a guess, whose forms are not recorded, and may be out of date.
        edited = [row for row in decided if row.forms and not exports.has_grouping(row)]
        regrouped = [row for row in edited if _is_complete(row) and not exports.has_forms(row)]
        diff.edits = find_regrouping(project.snapshot.index, rows, regrouped, rename=False)
        diff.edits += [Edit("rename", row.forms[0], row.term) for row in edited if exports.is_renamed(row)]
    check_merged_decisions(project, path, diff.edits)
    return diff


def _is_complete(row: TermRecord) -> bool:
    """Return whether `row` has the score and forms that an export writes, and no verdict that a person typed."""
    return row.has_score and bool(row.forms) and not row.is_manual_verdict


class _ExportIndex:
    """The decided and renamed rows of the project's exports."""

    def __init__(self, project: Project, origins: set[str]) -> None:
        """Index the exports of `project`. `origins` are those of the earlier imports of the file being compared."""
        self._index, self._decisions, self._origins = project.snapshot.index, project.verdicts.get_decisions(), origins
        self._by_term: dict[str, list[ExportedRow]] = defaultdict(list)
        self._by_forms: dict[tuple[str, ...], list[ExportedRow]] = defaultdict(list)
        self._by_key: dict[int, list[ExportedRow]] = defaultdict(list)
        for exported in project.exports.list_rows():
            self._by_term[exported.term].append(exported)
            if exported.forms is None:
                self._by_key[self._compute_key(exported.term)].append(exported)
            elif exported.forms:
                self._by_forms[exported.forms].append(exported)

    def has_forms(self, row: TermRecord) -> bool:
        """Return whether an export had a row with the forms of `row`."""
        return row.forms in self._by_forms

    def has_grouping(self, row: TermRecord) -> bool:
        """Return whether an export had the headword and forms of `row`. Format version 1 did not record forms."""
        is_recorded = any(exported.forms == row.forms for exported in self._by_term.get(row.term, ()))
        may_be_version_1 = bool(self._by_key) and not self.has_forms(row)
        return is_recorded or (may_be_version_1 and self._compute_key(row.term) in self._by_key)

    def has_status(self, row: TermRecord) -> bool:
        """Return whether `row` has the status that an export gave its term, with no sign that a person set it."""
        key = self._compute_key(row.term)
        exports = self._by_forms.get(row.forms) or self._by_term.get(row.term) or self._by_key.get(key, [])
        status = Status.ACCEPTED if row.accepted else Status.REJECTED
        matches = [exported for exported in exports if exported.status == status]
        if row.is_manual_verdict or not matches:
            return False
        newest = max(matches, key=lambda exported: exported.export_number)
        history = self._decisions.history.get(key, ())
        imported = [verdict for verdict in history if verdict.origin in self._origins and verdict.term == row.term]
        if imported and imported[-1].accepted != row.accepted and imported[-1].id > newest.last_verdict_id:
            return False  # An earlier version of this file had the other status, so someone has changed it back.
        # A score that agrees with the status shows that the row is as some export had it. With no score, the status
        # may have been changed back to that of an older export.
        is_latest = all(exported.export_number <= newest.export_number for exported in exports)
        return row.has_score or row.is_glossary_row or is_latest

    def is_current(self, row: TermRecord) -> bool:
        """Return whether the status of `row` is the project's current decision."""
        decision = self._decisions.by_key.get(self._compute_key(row.term))
        return decision is not None and decision.status == row.status

    def is_renamed(self, row: TermRecord) -> bool:
        """Return whether a person has changed the headword of `row`, which has forms and differs from its export."""
        name = self._index.names_by_key.get(self._compute_key(row.forms[0]))
        return row.term != name and (row.term != row.forms[0] or self.has_forms(row))

    def _compute_key(self, term: str) -> int:
        return int(self._index.compute_keys([term]).item())


def _detach_copies(rows: list[TermRecord], exports: _ExportIndex) -> list[TermRecord]:
    """Return `rows`, with no forms in those that a person copied from another row in order to add a term."""
    originals: dict[tuple[str, ...], TermRecord] = {}
    for row in rows:
        if row.forms not in originals or row.term in row.forms or exports.has_grouping(row):
            originals[row.forms] = row
    return [row if not row.forms or originals[row.forms] is row else replace(row, forms=()) for row in rows]

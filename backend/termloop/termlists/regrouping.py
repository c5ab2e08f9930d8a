"""The splits, merges and renames that make a project group forms as an imported table does."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from termloop.candidates.edits import Edit, apply_key_edits
from termloop.candidates.index import CandidateIndex
from termloop.errors import TermloopError
from termloop.nlp.normalizer import fold_text
from termloop.project.project import Project
from termloop.project.verdicts.decisions import Decision
from termloop.termlists.record import TermRecord


def find_regrouping(
    index: CandidateIndex, rows: list[TermRecord], selected: list[TermRecord], *, rename: bool = True
) -> list[Edit]:
    """Return the edits to `index` that make each `selected` row one term, distinct from the other `rows` of its table.

    An undecided row is skipped unless one of its forms is a candidate. With `rename`, its `term` becomes the name.
    """
    if not selected:
        return []
    edits = _find_splits(index, rows, set(map(id, selected)))
    split_index = apply_key_edits(index, edits)
    for row in selected:
        if row.forms in ((), (row.term,)) or not _is_relevant(index, row):
            continue
        term_key, first_key, *other_keys = split_index.compute_keys([row.term, *row.forms]).tolist()
        merged = {key: form for key, form in zip(other_keys, row.forms[1:], strict=True) if key != first_key}
        edits += [Edit("merge", row.forms[0], form) for form in merged.values()]
        # An accepted row's spelling is kept without an edit, like a glossary's, unless it differs only in case.
        is_recased = row.term not in row.forms and fold_text(row.term) in map(fold_text, row.forms)
        keeps_spelling = row.accepted and term_key == first_key and not (merged or is_recased)
        if rename and row.term not in (row.forms[0], split_index.names_by_key.get(first_key)) and not keeps_spelling:
            edits.append(Edit("rename", row.forms[0], row.term))
    return edits


def check_merged_decisions(project: Project, path: Path, edits: list[Edit]) -> None:
    """Raise TermloopError if the `edits` from `path` would merge terms that have different decisions in `project`."""
    if not edits:
        return
    decisions = list(project.verdicts.get_decisions().by_key.values())
    edited_index = apply_key_edits(project.snapshot.index, edits)
    keys = edited_index.compute_keys([decision.term for decision in decisions]).tolist()
    first_by_key: dict[int, Decision] = {}
    for key, decision in zip(keys, decisions, strict=True):
        first = first_by_key.setdefault(key, decision)
        if first.status != decision.status:
            raise TermloopError(
                f"{path} makes one term of {first.term!r}, which is {first.status} here, and {decision.term!r}, which "
                f"is {decision.status}. Settle that with `termloop merge`, or change the file. Nothing was imported."
            )


def _is_relevant(index: CandidateIndex, row: TermRecord) -> bool:
    return row.accepted is not None or bool(index.find_candidates(row.forms).max() >= 0)


def _find_splits(index: CandidateIndex, rows: list[TermRecord], selected_ids: set[int]) -> list[Edit]:
    """Where several rows share a key and one of them is selected, split off all but the row with the most forms."""
    forms = [form for row in rows for form in row.forms]
    row_indices = np.repeat(np.arange(len(rows)), [len(row.forms) for row in rows])
    keys = index.compute_keys(forms)
    order = np.argsort(keys, kind="stable")
    is_shared = (np.diff(keys[order]) == 0) & (np.diff(row_indices[order]) != 0)
    forms_by_key: dict[int, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for position in np.flatnonzero(np.isin(keys, keys[order[1:][is_shared]])).tolist():
        forms_by_key[keys.item(position)][row_indices.item(position)].append(forms[position])
    splits = []
    for forms_by_row in forms_by_key.values():
        if any(id(rows[position]) in selected_ids and _is_relevant(index, rows[position]) for position in forms_by_row):
            largest, *others = sorted(forms_by_row.values(), key=len, reverse=True)
            by_folded = {fold_text(form): form for row_forms in others for form in row_forms}
            splits += [Edit("split", form) for text, form in by_folded.items() if text not in map(fold_text, largest)]
    return splits

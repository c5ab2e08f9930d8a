"""User edits (merge, rename, split) and their application to a candidate index."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from termloop.candidates.concordance import Concordance
from termloop.candidates.index import CandidateIndex
from termloop.nlp.normalizer import fold_text


@dataclass(frozen=True)
class Edit:
    """A correction to the grouping of forms or to a term's display name.

    "merge" merges `other` into `term`. "rename" does the same and displays the result as `other`. "split" makes the
    form `term` a separate candidate.
    """

    kind: Literal["merge", "rename", "split"]
    term: str
    other: str = ""


def apply_edits(original: CandidateIndex, concordance: Concordance, edits: Sequence[Edit]) -> CandidateIndex:
    """Return the unedited index `original` after `edits`, which are ordered oldest first.

    Only the candidates that `edits` mention are recounted in `concordance`.
    """
    index = apply_key_edits(original, edits)
    edited_terms = [term for edit in edits for term in (edit.term, edit.other) if term]
    affected = np.setdiff1d(original.find_candidates(edited_terms), [-1])
    forms = [form for candidate in affected.tolist() for form in original.get_forms(candidate)]
    recounted = concordance.index_terms(forms, index)
    # A recounted candidate inherits the features of the original candidate of its name, or else of its top form.
    parents = []
    for candidate in range(len(recounted)):
        matches = original.find_candidates([recounted.get_term(candidate), *recounted.get_forms(candidate)])
        parents.append(next((match for match in matches if match >= 0), affected[0]))

    # `rows` and `form_rows` index the concatenated arrays of `original` and `recounted`.
    keys = np.concatenate([original.keys, recounted.keys])
    rows = np.delete(np.arange(len(keys)), affected)
    rows = rows[np.argsort(keys[rows])]
    offsets = np.r_[original.form_offsets[:-1], recounted.form_offsets + len(original.form_spans)]
    counts = np.diff(offsets)[rows]
    form_rows = np.repeat(offsets[rows] - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
    return replace(
        index,
        keys=keys[rows],
        frequency=np.r_[original.frequency, recounted.frequency][rows],
        document_counts=np.r_[original.document_counts, recounted.document_counts][rows],
        context_spans=np.r_[original.context_spans, recounted.context_spans][rows],
        form_offsets=np.r_[0, np.cumsum(counts)],
        form_spans=np.r_[original.form_spans, recounted.form_spans][form_rows],
        decapitalize=np.r_[original.decapitalize, recounted.decapitalize][form_rows],
        original_rows=np.r_[np.arange(len(original)), parents][rows].astype(np.int64),
    )


def apply_key_edits(index: CandidateIndex, edits: Sequence[Edit]) -> CandidateIndex:
    """Return `index` with the keys and names that follow from `edits`. Its arrays are not updated."""
    for edit in edits:
        index = _apply_split(index, edit.term) if edit.kind == "split" else _apply_merge(index, edit)
    return index


def _apply_split(index: CandidateIndex, form: str) -> CandidateIndex:
    aliases = dict(index.aliases)
    compute_unmerged_key: Callable[[str], str] = replace(index.normalizer, aliases={}).compute_key
    # Splitting a merged term undoes its merge, for all of its forms.
    was_merged = aliases.pop(compute_unmerged_key(form), None) is not None
    merged_keys = [key for key, target in aliases.items() if target == compute_unmerged_key(form)]
    if merged_keys and fold_text(form) in index.split_forms:
        # The form already has its own key, so the terms that were merged into it are moved to another key instead.
        aliases |= dict.fromkeys(merged_keys, merged_keys[0])
        del aliases[merged_keys[0]]
    split_forms = index.split_forms if was_merged else [*index.split_forms, fold_text(form)]
    normalize = compute_unmerged_key if was_merged else fold_text
    names = [name for name in index.names if normalize(name) != normalize(form)]
    return replace(index, aliases=aliases, split_forms=split_forms, names=names)


def _apply_merge(index: CandidateIndex, edit: Edit) -> CandidateIndex:
    """Apply a "merge" or "rename" `edit`."""
    target, source = index.normalizer.compute_key(edit.term), index.normalizer.compute_key(edit.other)
    aliases = {alias: target if key == source else key for alias, key in index.aliases.items()}
    if source != target:
        aliases[source] = target
    names = [name for name in index.names if index.normalizer.compute_key(name) not in (target, source)]
    return replace(index, aliases=aliases, names=[*names, edit.other if edit.kind == "rename" else edit.term])

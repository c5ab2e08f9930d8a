"""Precision, recall and ranking metrics of a term list, against a whole gold list."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from termloop.evaluation.gold import Gold, compute_match_key
from termloop.project.verdicts.decisions import Status
from termloop.termlists.readers.registry import read_term_list

CUT_OFFS = (10, 100, 200, 500, 1000, 2000, 5000)
MATCHING = (
    "Terms match when they are spelled the same after lower-casing and tidying of accents, apostrophes and "
    "spaces; there is no stemming. Precision, recall and F1 compare the set of all listed forms with the whole "
    "gold list. For P@K and average precision, a row is right if any of its forms is in the gold list."
)


@dataclass(frozen=True)
class Score:
    """The metrics are from 0 to 1. `gold` is the gold list's name, and `gold_terms` its size."""

    gold: str
    gold_terms: int
    listed: int
    """Distinct forms on the list."""
    correct: int
    precision: float
    recall: float
    f1: float
    precision_at: dict[int, float]
    """Only the cut-offs that the ranking reaches."""
    average_precision: float
    matching: str = MATCHING


def compute_f1(correct_count: int, predicted_count: int, gold_count: int) -> float:
    """Return F1, from 0 to 1, for `correct_count` true positives among `predicted_count`, with `gold_count` to find."""
    return 2 * correct_count / (predicted_count + gold_count) if correct_count else 0.0


def score_terms(listed: Iterable[Sequence[str]], gold: Gold, below_cut: Iterable[Sequence[str]] = ()) -> Score:
    """Score the ranking `listed` against `gold`. Each item is a term or all its forms, best first.

    The items of `below_cut` continue the ranking, and count only for P@K and average precision.
    """
    seen_forms: set[str] = set()
    gains: list[int] = []

    def extend_ranking(terms: Iterable[Sequence[str]]) -> None:
        for forms in terms:
            new_forms = set(map(compute_match_key, [forms] if isinstance(forms, str) else forms)) - seen_forms
            if new_forms:
                seen_forms.update(new_forms)
                gains.append(len(new_forms & gold.terms))

    extend_ranking(listed)
    size, correct, gold_size = len(seen_forms), sum(gains), len(gold.terms)
    extend_ranking(below_cut)
    hit_count, area, precision_at = 0, 0.0, {}
    for rank, gain in enumerate(gains, start=1):
        hit_count += gain > 0
        area += gain * hit_count / rank
        if rank in CUT_OFFS:
            precision_at[rank] = hit_count / rank
    precision, recall, f1 = correct / max(size, 1), correct / gold_size, compute_f1(correct, size, gold_size)
    return Score(gold.name, gold_size, size, correct, precision, recall, f1, precision_at, area / gold_size)


def score_file(path: str | Path, gold: Gold, column: str | None = None) -> Score:
    """Score the term list at `path` against `gold`, in the language of `gold` or the one that `column` names.

    Rejected, deprecated and disputed rows are left out, and an export's `unlikely` rows are ranked but not on the list.
    """
    rows = read_term_list(path, gold.lang, column, lenient=True)
    rows = [row for row in rows if row.accepted or (row.accepted is None and row.status != Status.DISPUTED)]
    listed = ((row.term, *row.forms) for row in rows if row.accepted or row.status != Status.UNLIKELY)
    unlikely = ((row.term, *row.forms) for row in rows if not row.accepted and row.status == Status.UNLIKELY)
    return score_terms(listed, gold, unlikely)

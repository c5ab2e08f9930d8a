"""Per-annotator statistics and inter-annotator agreement."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median

from termloop.candidates.index import CandidateIndex
from termloop.project.review.tasks import Purpose, TaskRecord
from termloop.project.verdicts.decisions import Verdict
from termloop.project.verdicts.grouping import group_by_key, pair_with_keys
from termloop.project.verdicts.log import AnnotationMetrics


@dataclass(frozen=True)
class AnnotatorStatistics:
    """The amount and pace of one annotator's work."""

    verdicts: int
    """The number of terms on which their latest verdict has not been sent back."""
    sent_back: int
    """The number of terms on which it has."""
    sheets: int
    passages: int
    seconds_per_sheet: float | None
    """The median over the sheets for which the browser reported a time."""
    flip_rate: float | None
    """The fraction of the rows of pre-ticked sheets that they changed."""


@dataclass(frozen=True)
class Agreement:
    """The agreement between the annotators `first` and `second`."""

    first: str
    second: str
    shared: int
    """The number of terms that both have judged."""
    agreed: int
    """The number of those on which they gave the same answer."""
    kappa: float | None
    """Cohen's kappa. None if all answers of both are identical."""


def compute_annotator_statistics(
    verdicts: Sequence[Verdict],
    index: CandidateIndex,
    tasks: Sequence[TaskRecord],
    efforts: Mapping[int, AnnotationMetrics],
) -> dict[str, AnnotatorStatistics]:
    """Return the statistics of each author of `verdicts`, by descending number of judged terms.

    `index` groups spellings into terms, `tasks` tells sheets from passages, and `efforts` is by submission id.
    """
    passages = {task.origin for task in tasks if task.passage}
    sheet_sizes = {
        task.origin: len(task.terms) for task in tasks if task.purpose == Purpose.TRAINING and not task.passage
    }
    latest: dict[str, dict[int, Verdict]] = defaultdict(dict)
    origins: dict[str, dict[int, str]] = defaultdict(dict)  # by annotator and submission id
    for key, verdict in pair_with_keys(verdicts, index):
        if not verdict.is_superseded:
            latest[verdict.annotator][key] = verdict
        # Only a task's first submission has a flip count, so an edit does not count as another sheet.
        if efforts[verdict.submission].flips is not None:
            origins[verdict.annotator][verdict.submission] = verdict.origin
    statistics = {}
    for annotator in sorted(latest, key=lambda annotator: -len(latest[annotator])):
        sent_back_count = sum(verdict.sent_back for verdict in latest[annotator].values())
        sheets = [(origin, efforts[number]) for number, origin in origins[annotator].items() if origin not in passages]
        seconds = [effort.seconds for _, effort in sheets if effort.seconds]
        flip_count = sum(effort.flips or 0 for origin, effort in sheets if origin in sheet_sizes)
        row_count = sum(sheet_sizes.get(origin, 0) for origin, _ in sheets)
        statistics[annotator] = AnnotatorStatistics(
            verdicts=len(latest[annotator]) - sent_back_count,
            sent_back=sent_back_count,
            sheets=len(sheets),
            passages=len(origins[annotator]) - len(sheets),
            seconds_per_sheet=round(median(seconds), 1) if seconds else None,
            flip_rate=round(flip_count / row_count, 3) if row_count else None,
        )
    return statistics


def compute_agreements(verdicts: Sequence[Verdict], index: CandidateIndex) -> list[Agreement]:
    """Return the agreement of each pair of annotators, over the terms of `index` that they were the first two to judge.

    Tie-breaks among `verdicts` are excluded, because disputed terms are a biased sample.
    """
    eligible = [v for v in verdicts if v.was_queried and v.is_effective and not v.is_tie_break]
    tables: dict[tuple[str, str], Counter[tuple[bool, bool]]] = defaultdict(Counter)
    for history in group_by_key(eligible, index).values():
        answers = {verdict.annotator: verdict.accepted for verdict in history}
        if len(answers) > 1:
            first, second = sorted(list(answers)[:2])
            tables[first, second][answers[first], answers[second]] += 1
    return [
        Agreement(*pair, table.total(), table[True, True] + table[False, False], compute_cohens_kappa(table))
        for pair, table in sorted(tables.items())
    ]


def compute_cohens_kappa(table: Counter[tuple[bool, bool]]) -> float | None:
    """Return Cohen's kappa for the contingency `table` of two annotators' answers; None if chance agreement is 1."""
    total = table.total()
    first_rate, second_rate = ((table[True, True] + table[cell]) / total for cell in ((True, False), (False, True)))
    expected = first_rate * second_rate + (1 - first_rate) * (1 - second_rate)
    observed = (table[True, True] + table[False, False]) / total
    return round((observed - expected) / (1 - expected), 3) if expected < 1 else None

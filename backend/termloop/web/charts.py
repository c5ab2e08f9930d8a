"""The progress page's line charts, in percentage coordinates that its template draws as SVG."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from termloop.project.progress import YIELD_WINDOW
from termloop.project.rounds import Round
from termloop.project.verdicts.decisions import Decisions, Status, Verdict

_MAX_POINTS = 400


class Chart(NamedTuple):
    """Coordinates are from 0 to 100: x from the left, and y from the top. A tick is (coordinate, label)."""

    lines: list[str]
    """The SVG `points` attribute of each series."""
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def build_accepted_chart(verdicts: Sequence[Verdict], decisions: Decisions) -> Chart | None:
    """Return the cumulative count of accepted terms against the verdicts that count in `decisions`, or None if none do.

    `verdicts` gives the chronological order. An accepted term is counted at its first yes.
    """
    order = {verdict: index for index, verdict in enumerate(verdicts)}
    steps: list[tuple[int, bool]] = []
    for decision in decisions.by_key.values():
        votes = sorted((order.get(verdict, len(verdicts)), verdict.accepted) for verdict in decision.verdicts.values())
        first_yes = [accepted for _, accepted in votes].index(True) if decision.status == Status.ACCEPTED else None
        steps += [(verdict_index, rank == first_yes) for rank, (verdict_index, _) in enumerate(votes)]
    accepted_counts = np.cumsum([0, *(is_first_yes for _, is_first_yes in sorted(steps))])
    return _build_chart(range(len(accepted_counts)), [accepted_counts.tolist()])


def build_yield_chart(verdicts: Sequence[Verdict]) -> Chart | None:
    """Return the percentage of yeses in a sliding window of `YIELD_WINDOW` answers, or None for too few `verdicts`."""
    totals = np.cumsum([0, *(verdict.accepted for verdict in verdicts if verdict.was_queried and verdict.is_effective)])
    percentages = (totals[YIELD_WINDOW:] - totals[:-YIELD_WINDOW]) * 100 / YIELD_WINDOW
    return _build_chart(range(YIELD_WINDOW, len(totals)), [percentages.tolist()], is_percentage=True)


def build_pseudo_label_chart(rounds: Sequence[Round]) -> Chart | None:
    """Return the counts of pseudo-labelled terms and non-terms in the successful full `rounds`.

    Returns None if fewer than two succeeded, or all counts are 0.
    """
    rounds = [round_ for round_ in rounds if round_.is_full and not round_.error]
    series = [[round_.pseudo_terms for round_ in rounds], [round_.pseudo_non_terms for round_ in rounds]]
    return _build_chart([round_.number for round_ in rounds], series) if any(map(any, series)) else None


def compute_ticks(maximum: float) -> range:
    """Return round integer ticks from 0 to at least `maximum`, in at most five steps."""
    magnitude = 10 ** max(math.floor(math.log10(max(maximum, 1) / 5)), 0)
    step = next(magnitude * factor for factor in (1, 2, 5, 10) if 5 * magnitude * factor >= maximum)
    return range(0, max(math.ceil(maximum / step), 1) * step + 1, step)


def _build_chart(xs: Sequence[int], series: Sequence[Sequence[float]], *, is_percentage: bool = False) -> Chart | None:
    """Return a chart of each of `series` against the ascending `xs`, or None for fewer than two points."""
    if len(xs) < 2:
        return None
    y_ticks = range(0, 101, 25) if is_percentage else compute_ticks(max(map(max, series)))
    x_max, y_max = xs[-1], y_ticks[-1]
    indices = np.linspace(0, len(xs) - 1, min(len(xs), _MAX_POINTS)).round().astype(int).tolist()
    return Chart(
        [" ".join(f"{100 * xs[i] / x_max:.2f},{100 - 100 * ys[i] / y_max:.2f}" for i in indices) for ys in series],
        x_ticks=[(round(100 * x / x_max, 2), f"{x:,}") for x in compute_ticks(x_max) if x <= x_max],
        y_ticks=[(round(100 - 100 * y / y_max, 2), f"{y}%" if is_percentage else f"{y:,}") for y in y_ticks],
    )

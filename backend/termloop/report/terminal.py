"""The terminal output of the commands `status`, `show`, `score` and `simulate`."""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from termloop.learning.audit import Estimate
from termloop.plurals import format_count
from termloop.project.agreement import Agreement, AnnotatorStatistics
from termloop.project.corrections import Lookup
from termloop.project.encoding import format_encoder_status
from termloop.project.progress import YIELD_WINDOW, Progress
from termloop.project.review.tasks import TaskState
from termloop.project.verdicts.decisions import Verdict
from termloop.project.verdicts.submissions import SourceKind
from termloop.report.advice import build_advice
lazy from termloop.evaluation.metrics import Score
lazy from termloop.evaluation.simulation import Point, Simulation

SIMULATION_METRICS: dict[str, tuple[Callable[[Point], float], int]] = {
    "List F1": (lambda point: point.list_f1 * 100, 1),
    "F, unjudged": (lambda point: point.unjudged_f * 100, 1),
    "Accepted": (lambda point: point.accepted, 0),
    "Flips a sheet": (lambda point: point.flips_per_sheet, 1),
}
"""By column heading: (the function that gets the displayed value, its number of decimal places)."""
_MAX_LISTED_TERMS = 10


def format_status(progress: Progress) -> str:
    """Return the output of `termloop status` for `progress`."""
    recent_yield, disputed = progress.recent_yield, f", {progress.disputed:,} disputed" if progress.disputed else ""
    sections = {
        "Project": [f"{progress.project} ({progress.settings['lang']})"],
        "Documents": [f"{progress.documents:,}"],
        "Candidates": [f"{progress.candidates:,}, of which {progress.unjudged:,} unjudged"],
        "Decisions": [f"{progress.accepted:,} accepted, {progress.rejected:,} rejected{disputed}"],
        "Disputed": [format_truncated_list(progress.disputes)],
        "Predicted": [f"{format_count(progress.predicted, 'more term')}, unchecked"],
        "Yield": [] if recent_yield is None else [f"{recent_yield:.0%} of the last {YIELD_WINDOW} answers were yes"],
        "Estimates": _format_estimate(progress.estimate) if progress.estimate else [],
        "Annotators": [_format_annotator(name, statistics) for name, statistics in progress.annotators.items()],
        "Agreement": list(map(_format_agreement, progress.agreement)),
        "Sheets": [_format_task_counts(progress.sheets)],
        "Passages": [_format_task_counts(progress.passages)],
        "Model": [_format_model(progress)],
        "Encoder": [format_encoder_status(progress.encoder)],
        "Check": [format_missing_terms(progress.not_in_documents)],
        "Advice": build_advice(progress),
    }
    return _format_sections(sections)


def format_lookup(lookup: Lookup) -> str:
    """Return the output of `termloop show` for `lookup`."""
    entry = lookup.entry
    sections = {
        "Term": [entry.term],
        "Status": [f"{entry.status}, score {entry.score:.2f}"],
        "Occurs": [entry.note or f"{entry.frequency:,} time(s) in {entry.documents:,} document(s)"],
        "Forms": ["; ".join(entry.forms)],
        "Short for": ["; ".join(entry.long_forms)],
        "Abbreviated": ["; ".join(entry.abbreviations)],
        "Contexts": [line for context in entry.contexts for line in (str(context), f"  {context.citation}")],
        "Verdicts": list(map(_format_verdict, lookup.verdicts)),
    }
    return _format_sections(sections)


def format_score(score: Score) -> str:
    """Return the output of `termloop score` for `score`."""
    sections = {
        "Gold": [f"{score.gold}, {score.gold_terms:,} terms"],
        "Listed": [f"{score.listed:,} forms, {score.correct:,} in the gold list"],
        "Precision": [f"{score.precision:.3f}"],
        "Recall": [f"{score.recall:.3f}"],
        "F1": [f"{score.f1:.3f}"],
        **{f"P@{rank}": [f"{precision:.3f}"] for rank, precision in score.precision_at.items()},
        "Average precision": [f"{score.average_precision:.3f}"],
    }
    return f"{_format_sections(sections)}\n\n{textwrap.fill(score.matching, 90)}"


def format_simulation(simulation: Simulation) -> str:
    """Return the output of `termloop simulate` for `simulation`: a table with one row for each budget."""
    rows = [f"{'Verdicts':>8}" + "".join(f"{heading:>16}" for heading in SIMULATION_METRICS)]
    for mean, deviation in simulation.at_budgets():
        rows.append(f"{mean.verdicts:>8,.0f}")
        for get_value, decimals in SIMULATION_METRICS.values():
            rows[-1] += f"{get_value(mean):.{decimals}f} ± {get_value(deviation):.{decimals}f}".rjust(16)
    recall = f"{simulation.candidates:,} candidates, which hold {simulation.candidate_recall:.1%} of the gold list."
    footer = f"Mean ± standard deviation of {len(simulation.runs)} run(s)."
    return "\n".join([format_simulation_title(simulation), recall, "", *rows, "", footer])


def format_simulation_title(simulation: Simulation) -> str:
    """Return one line with the gold list, learner, strategy and non-zero error rates of `simulation`."""
    scenario = simulation.scenario
    title = f"{simulation.gold}: learner {simulation.settings.learner}, strategy {scenario.strategy}"
    error_rates = {"wrong": scenario.wrong, "unread": scenario.unread}
    return title + "".join(f", {rate:.0%} {name}" for name, rate in error_rates.items() if rate)


def format_missing_terms(terms: Sequence[str]) -> str:
    """Return the warning that the accepted `terms` do not occur in the documents, or "" if there are none."""
    return f"Accepted but not in the documents: {format_truncated_list(terms)}" if terms else ""


def format_truncated_list(terms: Sequence[str]) -> str:
    """Return the first `_MAX_LISTED_TERMS` of `terms`, joined with semicolons, and the count of the rest."""
    omitted_count = len(terms) - _MAX_LISTED_TERMS
    return "; ".join(terms[:_MAX_LISTED_TERMS]) + (f" and {omitted_count:,} more" if omitted_count > 0 else "")


def _format_sections(sections: Mapping[str, Sequence[str]]) -> str:
    """Return two columns: each label of `sections` beside its non-empty lines. A label with none is omitted."""
    width = max(map(len, sections)) + 2
    return "\n".join(
        f"{'' if line_index else label:<{width}}{line}"
        for label, lines in sections.items()
        for line_index, line in enumerate(filter(None, lines))
    )


def _format_estimate(estimate: Estimate) -> list[str]:
    precision, unfound = estimate.precision, estimate.unfound
    return [
        f"{precision.value:.0%} of the predicted list is right ({precision.low:.0%} to {precision.high:.0%})",
        f"{unfound.value:,.0f} terms are still unfound ({unfound.low:,.0f} to {unfound.high:,.0f})",
        f"These are 90% intervals, from {estimate.audited:,} random candidates",
    ]


def _format_annotator(name: str, statistics: AnnotatorStatistics) -> str:
    text = f"{name}: {format_count(statistics.verdicts, 'verdict')}"
    text += f", {statistics.sent_back:,} sent back" if statistics.sent_back else ""
    text += f", {statistics.seconds_per_sheet:.0f} s a sheet" if statistics.seconds_per_sheet else ""
    return text if statistics.flip_rate is None else f"{text}, {statistics.flip_rate:.0%} of pre-ticks changed"


def _format_agreement(pair: Agreement) -> str:
    kappa = "" if pair.kappa is None else f", kappa {pair.kappa:.2f}"
    return f"{pair.first} and {pair.second}: {pair.agreed:,} of {format_count(pair.shared, 'term')}{kappa}"


def _format_task_counts(counts: Mapping[str, int]) -> str:
    """`counts` is by task state. A task also counts as deleted once another task type is served in its place."""
    labels = {TaskState.DELETED.value: "closed unanswered"}
    return ", ".join(f"{count:,} {labels.get(state, state)}" for state, count in counts.items() if count)


def _format_model(progress: Progress) -> str:
    version, last_round = progress.model_version, progress.last_round
    if last_round and last_round.error:
        return f"{version} stays, because round {last_round.number} failed: {last_round.error}"
    text = f"{version}, the ranking before any verdict"
    if last_round:
        pseudo_labels = format_count(last_round.pseudo_terms + last_round.pseudo_non_terms, "pseudo-label")
        text = f"{version}, trained in {last_round.seconds:.1f} s on {last_round.device}"
        text += f" with {pseudo_labels}" if last_round.is_full else ", as a quick round"
    return text if progress.model_is_current else f"{text}; verdicts have changed since"


def _format_verdict(verdict: Verdict) -> str:
    origin_labels = {SourceKind.TASK: "Label Studio", SourceKind.API: "api", SourceKind.RULING: verdict.origin}
    origin = origin_labels.get(verdict.source, Path(verdict.origin).name)
    text = f"{'yes' if verdict.accepted else 'no'} by {verdict.annotator}, {verdict.at[:10]}, from {origin}"
    if verdict.is_superseded:
        return f"{text} (left as shown after another verdict, so it does not count)"
    return text + ("" if verdict.is_explicit else " (left as shown)") + (" (sent back)" if verdict.sent_back else "")

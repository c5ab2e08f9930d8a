"""Advice for the project lead, derived from a project's progress."""

from termloop.learning.audit import MIN_AUDIT_COUNT
from termloop.project.progress import Progress

_TARGET_RECALL = 0.9
_MIN_DELIVERABLE_PRECISION = 0.8
_MIN_YIELD = 0.15
# A careful annotator changes 30 to 40% of the pre-ticks, because most rows are ones that the model is uncertain about.
_MIN_FLIP_RATE = 0.08
_MIN_SHEETS_FOR_FLIP_RATE = 5
_MIN_KAPPA = 0.4
_MIN_TERMS_FOR_KAPPA = 20


def build_advice(progress: Progress) -> list[str]:
    """Return the lines of advice for `progress`: whether to stop, and then any warnings."""
    lines = [_build_stopping_advice(progress)]
    if progress.disputed:
        remedy = "A third person settles each, or `termloop accept` or `reject`."
        lines.append(f"Disputed terms: {progress.disputed:,}. {remedy}")
    lines += [
        f"{name} changes only {statistics.flip_rate:.0%} of the pre-ticks, and may not be reading them. "
        "`termloop send-back` has that work done again."
        for name, statistics in progress.annotators.items()
        if statistics.flip_rate is not None and statistics.flip_rate < _MIN_FLIP_RATE
        if statistics.sheets >= _MIN_SHEETS_FOR_FLIP_RATE and not statistics.sent_back
    ]
    return lines + [
        f"{pair.first} and {pair.second} often disagree. Go through some disputes with both, to agree on the rules."
        for pair in progress.agreement
        if pair.kappa is not None and pair.kappa < _MIN_KAPPA and pair.shared >= _MIN_TERMS_FOR_KAPPA
    ]


def _build_stopping_advice(progress: Progress) -> str:
    estimate, audit_share = progress.estimate, progress.shares.audit
    is_yield_low = progress.recent_yield is not None and progress.recent_yield < _MIN_YIELD
    if not progress.unjudged:
        return "You are done: every candidate has been judged."
    if not estimate and is_yield_low:
        return "Few of the latest candidates were terms. Stop, unless you need the rarest ones too."
    if not estimate and not audit_share:
        return "There are no estimates while the audit is off. `termloop shares --audit 0.1` turns it on."
    if not estimate:
        verdict_count = MIN_AUDIT_COUNT / audit_share
        return f"Keep going. Estimates begin after about {verdict_count:,.0f} verdicts, under any strategy but harvest."
    if estimate.found >= _TARGET_RECALL * (estimate.found + estimate.unfound.high):
        return f"You can stop: you have very likely found over {_TARGET_RECALL:.0%} of the terms among the candidates."
    recall = estimate.found / (estimate.found + estimate.unfound.value or 1)
    summary = f"You have checked about {recall:.0%} of the terms"
    if is_yield_low:
        return f"{summary}, and the rest are coming slowly. Stop, unless you need them all."
    if estimate.precision.low >= _MIN_DELIVERABLE_PRECISION:
        return (
            f"{summary}, and the predicted list is already mostly right. If a few wrong terms do no harm, stop and "
            "`export --predicted`. For checked terms only, go on with `--strategy harvest`."
        )
    return (
        f"Keep going. {summary}, and about {1 - estimate.precision.value:.0%} of the predicted list is still wrong. "
        "If you will deliver only checked terms, `--strategy harvest` finds them fastest."
    )

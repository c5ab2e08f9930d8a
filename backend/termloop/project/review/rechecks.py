"""Which decisions to ask about again, because the model that leaves them out finds them least believable."""

from collections.abc import Mapping

import numpy as np

from termloop.candidates.index import CandidateIndex
from termloop.project.training import TrainedModel
from termloop.project.verdicts.decisions import Decisions
from termloop.type_aliases import Floats, Ints

MIN_LABEL_COUNT = 300
"""With fewer, the model knows too little to doubt a person."""
# Tuned on ACTER's htfl en, corp fr and corp nl, with no wrong verdicts and with a tenth.
_NEW_QUESTION_GAIN = 0.6
"""What a new question is worth, in corrected errors of the list."""
_FORM_EXPONENT = 0.7
_EXPECTED_CHANGE_RATE, _PRIOR_CHANGE_COUNT, _MAX_RATE_FACTOR = 0.35, 2, 1.3
_MIN_SLIP_PROBABILITY = 0.1


def rank_suspects(
    index: CandidateIndex, decisions: Decisions, model: TrainedModel, rechecks: Mapping[int, int], annotator: str | None
) -> tuple[Ints, Floats]:
    """Return the candidates of `index` to recheck, best first, and the gain of each relative to a new question's.

    They are those of `decisions` that rest on one answer to a query, by `annotator` if that is given, and that `model`
    doubts. `rechecks` are the earlier ones, as in `ReviewHistory`. The fewer of those changed, the lower the gains.
    """
    slip_probabilities = model.slip_probabilities
    if slip_probabilities is None or len(decisions.labels) < MIN_LABEL_COUNT:
        return np.empty(0, np.int64), np.empty(0)
    # An unchanged answer from a table or the API is not stored again, so any later answer closes a recheck.
    last_answer_id = find_last_answer_id(decisions)
    closed_keys = {key for key, answer_id in rechecks.items() if answer_id < last_answer_id}
    change_count = sum(len({verdict.accepted for verdict in decisions.history.get(key, ())}) > 1 for key in closed_keys)
    rate_factor = (change_count + _PRIOR_CHANGE_COUNT) / (
        _EXPECTED_CHANGE_RATE * len(closed_keys) + _PRIOR_CHANGE_COUNT
    )

    def is_eligible(candidate: int) -> bool:
        key = index.keys.item(candidate)
        match decisions.history.get(key):
            case [verdict] if verdict.was_queried and verdict.is_effective:
                return key not in closed_keys and annotator in (None, verdict.annotator)
        return False

    doubted = np.setdiff1d(np.flatnonzero(slip_probabilities >= _MIN_SLIP_PROBABILITY), decisions.labels.unqueried)
    candidates = doubted[np.fromiter(map(is_eligible, doubted.tolist()), bool)]
    # Each form is a row of the list.
    gains = slip_probabilities[candidates] * np.diff(index.form_offsets)[candidates] ** _FORM_EXPONENT
    order = np.argsort(-gains, kind="stable")
    return candidates[order], gains[order] * min(rate_factor, _MAX_RATE_FACTOR) / _NEW_QUESTION_GAIN


def find_last_answer_id(decisions: Decisions) -> int:
    """Return the id of the last verdict of `decisions` that answers a query, or 0."""
    return max((v.id for verdicts in decisions.history.values() for v in verdicts if v.was_queried), default=0)

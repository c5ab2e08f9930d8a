"""The active-learning loop with a gold list as the annotator. It uses the product's scheduler and training."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import asdict, astuple, dataclass, replace
from typing import NamedTuple

import numpy as np

from termloop.candidates.index import CandidateIndex
from termloop.constants import DEFAULT_STRATEGY, LEAD, ROWS_PER_SHEET
from termloop.errors import TermloopError, require_choice
from termloop.evaluation.gold import Gold, compute_match_key
from termloop.evaluation.metrics import compute_f1
from termloop.features.feature_set import FeatureSet
from termloop.features.priors.initial_ranking import recompute_prior
from termloop.learning.audit import AuditSample, Estimate, estimate_quality
from termloop.learning.devices import find_device
from termloop.learning.labels import Labels
from termloop.learning.models.registry import LEARNERS
from termloop.learning.query_strategies import STRATEGIES
from termloop.project.ingestion import analyze_for_learner
from termloop.project.project import Project
from termloop.project.review.scheduler import QueryScheduler, ReviewHistory
from termloop.project.round_inputs import attach_encoding, attach_sentences, prepare_features
from termloop.project.settings import Settings, Shares
from termloop.project.training import PRE_TICK_THRESHOLD, TrainedModel, train_model
from termloop.project.verdicts.decisions import Verdict, aggregate_verdicts
from termloop.project.verdicts.submissions import SourceKind
from termloop.type_aliases import Bools, Ints

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Scenario:
    """The simulated annotator, and how much they are asked."""

    budgets: Sequence[int] = (200, 500, 1000)
    """The numbers of verdicts at which to report a full round. The rounds in between are quick ones."""
    seeds: Sequence[int] = (0, 1, 2)
    strategy: str = DEFAULT_STRATEGY
    batch: int = 50
    """Verdicts between rounds: about one queue of sheets."""
    wrong: float = 0
    """The share of answers that are the opposite of the gold list's."""
    unread: float = 0
    """The share of rows that keep their pre-tick, right or wrong."""
    audit: float = Shares.audit
    """The share of rows that are drawn at random, for the estimates."""

    def __post_init__(self) -> None:
        require_choice("strategy", self.strategy, STRATEGIES)
        Shares(audit=self.audit)
        counts = {"budget": min(self.budgets, default=0), "The number of seeds": len(self.seeds), "batch": self.batch}
        for name, count in counts.items():
            if count < 1:
                raise TermloopError(f"{name} must be at least 1, got {count}.")
        for name, share in (("wrong", self.wrong), ("unread", self.unread)):
            if not 0 <= share <= 1:
                raise TermloopError(f"{name} must be from 0 to 1, such as 0.1, got {share}.")


@dataclass(frozen=True)
class Point:
    """One run after one round. The F measures are from 0 to 1."""

    verdicts: float
    """The number given so far, including those of rechecks."""
    list_f1: float
    """The F1 of the forms of all accepted and predicted candidates, against the whole gold list."""
    unjudged_f: float
    """The F1 of the model's predictions for the unjudged candidates."""
    accepted: float
    accepted_right: float
    """The number of accepted candidates that the gold list has."""
    flips_per_sheet: float
    """The mean number of pre-ticks changed in `ROWS_PER_SHEET` rows."""
    precision: float
    """The share of terms among the accepted and predicted candidates."""
    unfound: float
    """The terms among the unjudged candidates."""


class Checkpoint(NamedTuple):
    """The state of one run at a budget."""

    settings: Settings
    """With the run's seed."""
    verdict_count: int
    labels: Labels
    model: TrainedModel


class Summary(NamedTuple):
    """One point of the learning curve, over all seeds."""

    mean: Point
    sd: Point


@dataclass(frozen=True)
class Simulation:
    """The result of `simulate`. `candidates` is their count."""

    gold: str
    settings: Settings
    scenario: Scenario
    candidates: int
    candidate_recall: float
    runs: list[list[Point]]
    """For each seed, a point before any verdict and one after each round."""
    estimates: list[list[Estimate | None]]
    """What `status` would have said at each of those points."""

    def curve(self) -> list[Summary]:
        """Return the mean and standard deviation over seeds, before any verdict and after each round."""
        values = np.array([list(map(astuple, run)) for run in self.runs])
        means, sds = values.mean(axis=0), values.std(axis=0, ddof=1 if len(self.runs) > 1 else 0)
        return [Summary(Point(*mean), Point(*sd)) for mean, sd in zip(means.tolist(), sds.tolist(), strict=True)]

    def at_budgets(self) -> list[Summary]:
        """Return the points of `curve` at the scenario's budgets, and its first and last."""
        *earlier, last = self.curve()
        return [*(summary for summary in earlier if summary.mean.verdicts in (0, *self.scenario.budgets)), last]

    def as_dict(self) -> dict[str, object]:
        """Return what `simulate --json` prints."""
        return asdict(self) | {"summary": [{"mean": asdict(mean), "sd": asdict(sd)} for mean, sd in self.at_budgets()]}


class Oracle:
    """Labels candidates from a gold list. A candidate is a term if any of its forms is on the list."""

    def __init__(self, index: CandidateIndex, gold: Gold) -> None:
        """Match the forms of every candidate of `index` against `gold`."""
        key_ids: dict[str, int] = {}
        forms = (form for candidate in range(len(index)) for form in index.get_forms(candidate))
        self._form_ids = np.array([key_ids.setdefault(compute_match_key(form), len(key_ids)) for form in forms])
        self._is_gold = np.array([key in gold.terms for key in key_ids])
        self._form_counts, self._gold_size = np.diff(index.form_offsets), len(gold.terms)
        self.is_term: Bools = np.logical_or.reduceat(self._is_gold[self._form_ids], index.form_offsets[:-1])
        """Shape (candidate_count,)."""
        self.recall = int(self._is_gold.sum()) / self._gold_size
        """The share of the gold list that is a form of some candidate."""

    def compute_list_f1(self, is_listed: Bools) -> float:
        """Return the F1 of all forms of the candidates in `is_listed`, shape (candidate_count,), on the whole list."""
        form_ids = np.unique(self._form_ids[np.repeat(is_listed, self._form_counts)])
        return compute_f1(int(self._is_gold[form_ids].sum()), len(form_ids), self._gold_size)

    def compute_candidate_f1(self, candidates: Ints, predicted: Bools) -> float:
        """Return the F1 of `predicted` as labels for `candidates`, both of shape (count,)."""
        is_term = self.is_term[candidates]
        return compute_f1(int((is_term & predicted).sum()), int(predicted.sum()), int(is_term.sum()))


def simulate(
    gold: Gold,
    project: Project | None = None,
    scenario: Scenario | None = None,
    *,
    learner: str | None = None,
    device: str = "auto",
) -> Simulation:
    """Run `scenario` from no verdicts with `gold` answering, on the documents of `project` or else of `gold`.

    The project's verdicts are neither read nor changed. `learner` overrides the project's. `device` is where to train.
    """
    settings = project.settings if project else Settings(lang=gold.lang)
    settings, scenario = replace(settings, learner=learner or settings.learner), scenario or Scenario()
    device, is_genia = find_device(device).type, gold.name == "GENIA"
    if is_genia and settings.starter:
        log.info("The starter model and the pretrained networks were fitted on GENIA, so they are off")
    if project and settings.optional_features in ((), project.settings.optional_features):
        snapshot, has_networks = project.snapshot, LEARNERS[settings.learner].uses_sentences
        _build_oracle(snapshot.index, gold)  # before the slow steps
        index, is_encoded = snapshot.index, settings.uses_encoder
        is_full = has_networks or (is_encoded and is_genia)
        features = project.encoding.get_features(snapshot, settings, is_encoded=is_encoded, is_full=is_full)
        if is_genia and settings.starter:
            settings, sentences = replace(settings, starter=False), features.sentences
            features = attach_encoding(recompute_prior(snapshot.features, use_starter=False), None)
            features = attach_sentences(features, sentences, settings, device) if sentences else features
    else:
        documents = project.documents.list_documents() if project else gold.documents
        if not documents:
            raise TermloopError(f"{gold.name} comes without documents. Run `termloop init` on them first.")
        settings = replace(settings, starter=settings.starter and not is_genia)
        analysis = analyze_for_learner(documents, settings)
        index, features = analysis.index, prepare_features(analysis, settings, device)
    return run_simulation(index, features, gold, settings, scenario, device)


def run_simulation(
    index: CandidateIndex,
    features: FeatureSet,
    gold: Gold,
    settings: Settings,
    scenario: Scenario,
    device: str = "cpu",
    on_budget: Callable[[Checkpoint], None] = lambda checkpoint: None,
) -> Simulation:
    """Run `scenario` on the candidates of `index` and their `features`, training by `settings` on `device`.

    The learner sees `gold` only as the verdicts that it asks for. `on_budget` is called at each budget of each run.
    """
    oracle = _build_oracle(index, gold)
    if gold.name == "GENIA" and settings.starter:
        raise TermloopError("The starter model was fitted on GENIA, so `settings.starter` must be false.")
    result = Simulation(gold.name, settings, scenario, len(index), oracle.recall, runs=[], estimates=[])
    for run_number, seed in enumerate(scenario.seeds, start=1):
        log.info("Run %d of %d", run_number, len(scenario.seeds))
        run_settings = replace(settings, seed=seed)
        points, estimates = _run_seed(index, features, oracle, run_settings, scenario, device, on_budget)
        result.runs.append(points)
        result.estimates.append(estimates)
    return result


def _build_oracle(index: CandidateIndex, gold: Gold) -> Oracle:
    oracle = Oracle(index, gold)
    if not oracle.is_term.any():
        raise TermloopError(f"No term of {gold.name} is a candidate here. Is it the gold list of these documents?")
    return oracle


def _run_seed(
    index: CandidateIndex,
    features: FeatureSet,
    oracle: Oracle,
    settings: Settings,
    scenario: Scenario,
    device: str,
    on_budget: Callable[[Checkpoint], None],
) -> tuple[list[Point], list[Estimate | None]]:
    """Quick rounds select every batch, so the verdicts of a run do not depend on where it is measured."""
    rng, shares = np.random.default_rng([settings.seed, 1]), Shares(audit=scenario.audit)
    judged, accepted = np.zeros((2, len(index)), bool)
    max_count, quick_features = min(max(scenario.budgets), len(index)), replace(features, sentences=None)
    # Nobody waits for the encoder before the first sheets.
    initial_features = (
        quick_features if features.initial_prior is None else replace(quick_features, prior=features.initial_prior)
    )
    budgets = {min(budget, max_count) for budget in scenario.budgets}
    verdicts, samples, rechecks = list[Verdict](), dict[str, AuditSample](), dict[int, int]()
    points, estimates, flip_count = [], [], 0
    # Each iteration trains and measures, and then asks up to the next checkpoint. The last one asks nothing.
    for checkpoint in [*sorted({*range(scenario.batch, max_count, scenario.batch), *budgets}), max_count]:
        decisions, sampled = aggregate_verdicts(verdicts, index), index.find_candidates(list(samples))
        labels = decisions.labels.mark_audited(sampled)
        measured = model = train_model(quick_features if verdicts else initial_features, labels, settings, device)
        if len(verdicts) in budgets:
            measured = train_model(features, labels, settings, device) if features.sentences else model
            on_budget(Checkpoint(settings, len(verdicts), labels, measured))
        points.append(_measure_point(oracle, measured, judged, accepted, len(verdicts), flip_count))
        audit = list(zip(samples.values(), accepted[sampled].tolist(), strict=True))
        unjudged = measured.probabilities[~judged]
        estimates.append(estimate_quality(unjudged, measured.threshold, int(accepted.sum()), audit))

        history = ReviewHistory([], samples, [], rechecks)
        scheduler = QueryScheduler(index, decisions, model, history, shares, settings.seed)
        batch = scheduler.select_for_sheets(checkpoint - len(verdicts), scenario.strategy)
        samples |= batch.new_samples
        rechecks |= batch.new_rechecks
        queried = np.concatenate([batch.training, batch.rechecks, batch.audit])
        pre_ticks = (model.probabilities[queried] >= PRE_TICK_THRESHOLD) & np.isin(queried, batch.training)
        answers = oracle.is_term[queried] ^ (rng.random(len(queried)) < scenario.wrong)
        answers = np.where(rng.random(len(queried)) < scenario.unread, pre_ticks, answers)
        judged[queried], accepted[queried] = True, answers
        flip_count += int((answers != pre_ticks).sum())
        for candidate, answer in zip(queried.tolist(), answers.tolist(), strict=True):
            verdicts.append(Verdict(index.get_term(candidate), answer, LEAD, SourceKind.TASK, id=len(verdicts) + 1))
    return points, estimates


def _measure_point(
    oracle: Oracle, model: TrainedModel, judged: Bools, accepted: Bools, verdict_count: int, flip_count: int
) -> Point:
    predicted = (model.probabilities >= model.threshold) & ~judged
    listed = accepted | predicted
    return Point(
        verdicts=verdict_count,
        list_f1=oracle.compute_list_f1(listed),
        unjudged_f=oracle.compute_candidate_f1(np.flatnonzero(~judged), predicted[~judged]),
        accepted=int(accepted.sum()),
        accepted_right=int((accepted & oracle.is_term).sum()),
        flips_per_sheet=ROWS_PER_SHEET * flip_count / max(verdict_count, 1),
        precision=int((listed & oracle.is_term).sum()) / max(int(listed.sum()), 1),
        unfound=int((oracle.is_term & ~judged).sum()),
    )

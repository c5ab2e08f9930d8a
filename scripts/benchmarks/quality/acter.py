"""The simulated loop on ACTER's six sets: list F1, the views, strategies, ablations, estimates and label noise."""

from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from benchmarks.corpora import ACTER_SETS, load_corpus, prepare_cached_features
from benchmarks.quality.views import VIEWS, ViewScorer
from benchmarks.reporting import format_mean_std, format_table, publish_plot
from termloop import Scenario, Settings
from termloop.evaluation.simulation import Oracle, run_simulation
from termloop.learning.models.encoding import encode_candidates
from termloop.project.ingestion import analyze_for_learner
from termloop.project.round_inputs import attach_encoding
from termloop.report.plots import Panel, PlotLine

SEEDS = range(5)
BUDGETS = (200, 500, 1000)


@dataclass(frozen=True)
class Variant:
    """Overrides of the default `Settings` and `Scenario`."""

    settings: dict = field(default_factory=dict)
    scenario: dict = field(default_factory=dict)
    is_full: bool = False
    """Whether it is measured by full rounds. They take most of the time, and quick ones show the same effects."""


class SetResult(NamedTuple):
    simulations: dict
    """A `Simulation` for each key of `VARIANTS`, and for `SINGLE_VIEW`."""
    view_scores: dict
    """`ViewScorer.scores` of the default runs."""
    initial_precisions: list
    """For each seed, the precision at 1,000 of the ranking without labels."""


FEWER_SEEDS = {"seeds": SEEDS[:3]}
SHORT_RUN = FEWER_SEEDS | {"budgets": BUDGETS[:2]}
ABLATIONS = {
    "`--no-encoder`": Variant({"encoder": False}, SHORT_RUN),
    "`--no-starter`": Variant({"starter": False}, SHORT_RUN),
    "`--word-table none`, so no encoder either": Variant({"word_table": "none"}, SHORT_RUN),
    "`--learner logistic`": Variant({"learner": "logistic"}, SHORT_RUN),
    "No audit": Variant(scenario={"audit": 0} | SHORT_RUN),
}
DEFAULT, SINGLE_VIEW, QUICK_VIEW = "default", "Candidate model, with no network", VIEWS[0]
STRATEGIES = {
    "balanced": Variant(scenario={"strategy": "balanced"} | FEWER_SEEDS),
    "harvest": Variant(scenario={"strategy": "harvest"}),
    "random": Variant(scenario={"strategy": "random"} | FEWER_SEEDS),
}
LABEL_NOISE = {
    "A tenth of the verdicts wrong": Variant(scenario={"wrong": 0.1, "budgets": BUDGETS[-1:]}, is_full=True),
    "A fifth of the rows unread": Variant(
        scenario={"unread": 0.2, "budgets": BUDGETS[-1:]} | FEWER_SEEDS, is_full=True
    ),
}
VARIANTS = {DEFAULT: Variant(is_full=True)} | STRATEGIES | ABLATIONS | LABEL_NOISE


def build_tables(workspace):
    """Return the "acter-" tables, measured in `workspace`, and publish the plot of the strategies."""
    results_by_set = workspace.map_parallel(_simulate_set, ACTER_SETS)
    results = list(results_by_set.values())
    panels = [_build_panel(results, "List F1", "list_f1", 100), _build_panel(results, "Accepted terms", "accepted", 1)]
    publish_plot("strategies.png", "The strategies on ACTER, mean of six sets", panels)

    f1_headings = [f"F1 at {budget:,}" for budget in BUDGETS]
    set_headings = ["Set", "Candidates", "Recall", "P@1000, no labels", *f1_headings, "Accepted, `harvest`"]
    set_rows = [_format_set_row([result], name) for name, result in results_by_set.items()]
    view_rows = [[SINGLE_VIEW, *map(format_mean_std, _average_f1(results, SINGLE_VIEW))]]
    view_rows += [[view, *map(format_mean_std, _average_view(results, view))] for view in VIEWS]
    strategy_headings = ["Strategy", *f1_headings, "F, unjudged", "Accepted", "Flips a sheet"]
    strategy_rows = [_format_strategy_row(results, key) for key in (Scenario.strategy, *STRATEGIES)]
    ablation_rows = [_format_change_row(results, key, _average_view(results, QUICK_VIEW)[:2]) for key in ABLATIONS]
    noise_rows = [_format_change_row(results, key, _average_f1(results, DEFAULT)[-1:]) for key in LABEL_NOISE]
    estimate_headings = ["Verdicts", "Precision held", "Its interval", "Unfound terms held", "Their interval"]
    return {
        "acter-sets": format_table(set_headings, [*set_rows, _format_set_row(results, "**Mean**")]),
        "acter-views": format_table(["The six sets", *f1_headings], view_rows),
        "acter-strategies": format_table(strategy_headings, strategy_rows),
        "acter-ablation": format_table(["Change in list F1", *f1_headings[:2]], ablation_rows),
        "acter-estimates": format_table(estimate_headings, [_format_estimate_row(results, count) for count in BUDGETS]),
        "acter-mistakes": format_table(["Change in list F1", f1_headings[-1]], noise_rows),
    }


def _simulate_set(workspace, name):
    gold = load_corpus(workspace.data_directory, name)
    analyze = cache(lambda **settings: analyze_for_learner(gold.documents, Settings(lang=gold.lang, **settings)))
    index, simulations = analyze().index, {}
    oracle = Oracle(index, gold)

    def simulate(features, variant, **options):
        settings = Settings(lang=gold.lang, **variant.settings)
        scenario = Scenario(**{"budgets": BUDGETS, "seeds": SEEDS} | variant.scenario)
        features = features if variant.is_full else replace(features, sentences=None)
        return run_simulation(index, features, gold, settings, scenario, **options)

    @cache
    def prepare_features(**settings):
        analysis = analyze(**{name: settings[name] for name in settings.keys() & {"starter", "word_table"}})
        return prepare_cached_features(workspace, name, analysis, Settings(lang=gold.lang, **settings))

    scorer = ViewScorer(prepare_features(), oracle)
    for key, variant in VARIANTS.items():
        options = {"on_budget": scorer.score_checkpoint} if key == DEFAULT else {}
        simulations[key] = simulate(prepare_features(**variant.settings), variant, **options)
    encoded = encode_candidates(analyze().features, prepare_features().sentences, None, "cpu")
    simulations[SINGLE_VIEW] = simulate(attach_encoding(analyze().features, encoded), Variant())
    priors = (analyze(seed=seed).features.prior for seed in SEEDS)
    return SetResult(simulations, scorer.scores, [oracle.is_term[np.argsort(-prior)[:1000]].mean() for prior in priors])


def _average_view(results, view):
    """Return the mean list F1 of `view` over the sets, shape (budget_count, seed_count)."""
    return np.mean([[result.view_scores[view, budget] for budget in BUDGETS] for result in results], axis=0)


def _average_metric(results, variant, metric, verdict_count):
    """Return the mean of the `Point` field `metric` over the sets, shape (seed_count,)."""
    values = []
    for result in results:
        runs = result.simulations[variant].runs
        values.append([getattr(point, metric) for run in runs for point in run if point.verdicts == verdict_count])
    return np.mean(values, axis=0)


def _average_f1(results, variant):
    budgets = results[0].simulations[variant].scenario.budgets
    return [_average_metric(results, variant, "list_f1", budget) for budget in budgets]


def _format_set_row(results, title):
    simulations = [result.simulations[DEFAULT] for result in results]
    count, recall = np.mean([(item.candidates, item.candidate_recall) for item in simulations], axis=0)
    precision = format_mean_std(np.mean([result.initial_precisions for result in results], axis=0), scale=1, digits=3)
    f1_cells = map(format_mean_std, _average_f1(results, DEFAULT))
    accepted = format_mean_std(_average_metric(results, "harvest", "accepted", BUDGETS[-1]), scale=1, digits=0)
    return [title, f"{count:,.0f}", f"{recall:.3f}", precision, *f1_cells, accepted]


def _format_strategy_row(results, strategy):
    key = strategy if strategy in STRATEGIES else DEFAULT
    average_final = partial(_average_metric, results, key, verdict_count=BUDGETS[-1])
    f1_scores = _average_view(results, QUICK_VIEW) if key == DEFAULT else _average_f1(results, key)
    f1_cells = map(format_mean_std, [*f1_scores, average_final("unjudged_f")])
    accepted = format_mean_std(average_final("accepted"), scale=1, digits=0)
    return [f"`{strategy}`", *f1_cells, accepted, format_mean_std(average_final("flips_per_sheet"), scale=1)]


def _format_change_row(results, variant, baselines):
    """Return the difference in list F1 from `baselines`, which has a row for each of its budgets, paired by seed."""
    pairs = zip(_average_f1(results, variant), baselines, strict=True)
    return [variant, *(format_mean_std(f1 - baseline[: len(f1)], sign="+") for f1, baseline in pairs)]


def _format_estimate_row(results, budget):
    """Return the coverage and the mean half-width of the intervals for precision and for unfound terms."""
    pairs = [
        (point, estimate)
        for simulation in (result.simulations[DEFAULT] for result in results)
        for points, estimates in zip(simulation.runs, simulation.estimates, strict=True)
        for point, estimate in zip(points, estimates, strict=True)
        if point.verdicts == budget
    ]
    precision_coverage, precision_margin = _score_intervals(pairs, "precision")
    unfound_coverage, unfound_margin = _score_intervals(pairs, "unfound")
    precision_cells = f"{precision_coverage:.0%}", f"± {100 * precision_margin:.1f} points"
    unfound_interval = f"± {unfound_margin:.0f} of {np.mean([point.unfound for point, _ in pairs]):,.0f}"
    return [f"{budget:,}", *precision_cells, f"{unfound_coverage:.0%}", unfound_interval]


def _score_intervals(pairs, quantity):
    true_values = np.array([getattr(point, quantity) for point, _ in pairs])
    intervals = [getattr(estimate, quantity) for _, estimate in pairs]
    low, high = np.array([(interval.low, interval.high) for interval in intervals]).T
    return ((low <= true_values) & (true_values <= high)).mean(), ((high - low) / 2).mean()


def _build_panel(results, title, metric, scale):
    verdict_counts, lines = range(0, BUDGETS[-1] + 1, 50), []
    for strategy, key in [(Scenario.strategy, DEFAULT), *zip(STRATEGIES, STRATEGIES, strict=True)]:
        values = scale * np.array([_average_metric(results, key, metric, count) for count in verdict_counts])
        lines.append(PlotLine(strategy, verdict_counts, values.mean(axis=1), values.std(axis=1, ddof=1)))
    return Panel(title, "Verdicts", title, lines)

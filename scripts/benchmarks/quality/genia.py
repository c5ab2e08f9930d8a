"""The simulated loop outside ACTER, with the default candidates: on GENIA and on ACL RD-TEC 2.0."""

import numpy as np

from benchmarks.corpora import analyze_corpus, load_corpus, prepare_cached_features
from benchmarks.quality.views import score_best_cut
from benchmarks.reporting import format_mean_std, format_table
from termloop import Scenario, Settings
from termloop.evaluation.simulation import run_simulation

SCENARIO = Scenario(budgets=(200, 500), seeds=range(5))


def build_tables(workspace):
    """Return the table "genia", measured in `workspace`."""
    headings = [heading for budget in SCENARIO.budgets for heading in (f"F1 at {budget}", "Best cut")]
    rows = workspace.map_parallel(_simulate_corpus, ["GENIA", "ACL RD-TEC 2.0"]).values()
    return {"genia": format_table(["Corpus", "Candidates", "Recall", *headings], rows)}


def _simulate_corpus(workspace, name):
    gold, settings = load_corpus(workspace.data_directory, name), Settings(starter=name != "GENIA")
    analysis, oracle = analyze_corpus(gold, starter=settings.starter)
    features, scores = prepare_cached_features(workspace, name, analysis, settings), []

    def score_checkpoint(checkpoint):
        model = checkpoint.model
        scores.extend([oracle.compute_list_f1(model.probabilities >= model.threshold), score_best_cut(oracle, model)])

    run_simulation(analysis.index, features, gold, settings, SCENARIO, on_budget=score_checkpoint)
    cells = map(format_mean_std, np.reshape(scores, (len(SCENARIO.seeds), -1)).T)
    return [name, f"{len(analysis.index):,}", f"{oracle.recall:.3f}", *cells]

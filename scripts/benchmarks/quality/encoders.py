"""XLM-R against the default encoder, by quick rounds on two of ACTER's sets."""

from dataclasses import replace

import numpy as np

from benchmarks.corpora import analyze_corpus, load_corpus, prepare_cached_features
from benchmarks.reporting import format_mean_std, format_table
from termloop import Scenario, Settings
from termloop.evaluation.simulation import run_simulation

SCENARIO = Scenario(budgets=(200, 500), seeds=range(5))


def build_tables(workspace):
    """Return the table "encoders", measured in `workspace`."""
    rows = [row for rows in workspace.map_parallel(_simulate_set, ["corp en", "htfl fr"]).values() for row in rows]
    return {"encoders": format_table(["Set", "Encoder", *(f"F1 at {budget}" for budget in SCENARIO.budgets)], rows)}


def _simulate_set(workspace, name):
    gold, rows = load_corpus(workspace.data_directory, name), []
    analysis, _ = analyze_corpus(gold)
    for encoder in ("auto", "xlm-r"):
        settings = Settings(lang=gold.lang, encoder_model=encoder)
        features = replace(prepare_cached_features(workspace, name, analysis, settings), sentences=None)
        runs = run_simulation(analysis.index, features, gold, settings, SCENARIO).runs
        scores = [[point.list_f1 for point in run if point.verdicts in SCENARIO.budgets] for run in runs]
        rows.append([name, f"`{encoder}`", *map(format_mean_std, np.transpose(scores))])
    return rows

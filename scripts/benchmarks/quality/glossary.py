"""The effect of an existing glossary on the ranking: 200 gold terms, and no other verdict."""

from collections import defaultdict

import numpy as np

from benchmarks.corpora import ACTER_SETS, prepare_quick_features
from benchmarks.ranking_metrics import score_ranking
from benchmarks.reporting import format_mean_std, format_table
from termloop import Settings
from termloop.learning.labels import Labels
from termloop.project.training import train_model

SEEDS = range(5)
GLOSSARY_SIZE = 200


def build_tables(workspace):
    """Return the table "glossary", measured in `workspace`."""
    results = list(workspace.map_parallel(_score_set, ACTER_SETS).values())
    rows = []
    for title in results[0]:
        *metrics, list_lengths = np.mean([result[title] for result in results], axis=0).T
        rows.append([title, *map(format_mean_std, metrics), f"{list_lengths.mean():,.0f}"])
    headings = ["200 known terms", "Average precision", "P@1000", "List F1", "Length of the list"]
    return {"glossary": format_table(headings, rows)}


def _score_set(workspace, name):
    """Return, by row title, the values of the table's four columns for each seed."""
    analysis, oracle = prepare_quick_features(workspace, name)
    terms, results = np.flatnonzero(oracle.is_term), defaultdict(list)
    for sampling, weights in [("Any terms", np.ones(len(terms))), ("Frequent terms", analysis.index.frequency[terms])]:
        for seed in SEEDS:
            rng = np.random.default_rng(seed)
            glossary = np.sort(rng.choice(terms, GLOSSARY_SIZE, replace=False, p=weights / weights.sum()))
            accepted, others = np.ones(GLOSSARY_SIZE, bool), np.delete(np.arange(len(oracle.is_term)), glossary)
            for usage, labels in [
                ("only listed", Labels(glossary[:0], accepted[:0])),
                ("as ordinary verdicts", Labels(glossary, accepted)),
                ("**imported**", Labels(glossary, accepted, unqueried=glossary)),
            ]:
                model = train_model(analysis.features, labels, Settings(seed=seed), "cpu")
                is_listed = model.probabilities >= model.threshold
                is_listed[glossary] = True
                metrics = score_ranking(oracle.is_term[others], model.probabilities[others])
                results[f"{sampling}, {usage}"].append([*metrics, oracle.compute_list_f1(is_listed), is_listed.sum()])
    return results

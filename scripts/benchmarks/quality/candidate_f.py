"""Termloop's learners on the 2016 paper's protocol: 200 random labels, and F over a random sample of candidates."""

from dataclasses import replace

import numpy as np

from benchmarks.paper_sets import PAPER_SETS, load_encoded_set
from benchmarks.reporting import format_columns, format_mean_std
from termloop import Settings
from termloop.project.training import train_model

SEEDS = range(5)
# By title: the learner, and whether its round is a full one.
LEARNERS = {
    "**Default**": ("cotrain", True),
    "Quick round": ("cotrain", False),
    "Logistic regression": ("logistic", False),
}


def build_tables(workspace):
    """Return the table "candidate-f", measured in `workspace`."""
    return {"candidate-f": format_columns(workspace.map_parallel(_score_set, PAPER_SETS))}


def _score_set(workspace, name):
    features, reference = load_encoded_set(workspace, name)
    column = {"Candidates; share of terms": f"{len(features):,}; {reference.is_term.mean():.0%}"}
    splits = [reference.sample_split(name, seed) for seed in SEEDS]
    column["Always yes"] = format_mean_std([reference.score(test, np.ones(len(test), bool)).f1 for _, test in splits])
    for title, (learner, is_full) in LEARNERS.items():
        scores, inputs = [], features if is_full else replace(features, sentences=None)
        for seed, (labels, test) in zip(SEEDS, splits, strict=True):
            model = train_model(inputs, labels, Settings(learner=learner, seed=seed), "cpu")
            scores.append(reference.score(test, model.probabilities[test] >= model.threshold).f1)
        column[title] = format_mean_std(scores)
    return column

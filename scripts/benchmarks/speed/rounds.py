"""The time of a round in a running process, and of the default learner against the 2016 paper's."""

import time
from itertools import islice

import numpy as np

from benchmarks.paper_sets import load_encoded_set
from benchmarks.reporting import format_table
from benchmarks.speed.projects import CORPORA, create_project
from benchmarks.speed.timing import time_full_round, time_quick_round
from termloop import Settings
from termloop.learning.devices import deterministic_torch
from termloop.learning.models.wang2016 import CNN, LSTM, run_algorithm_1
from termloop.project.training import train_model

VERDICT_COUNTS = (1000, 10_000)
PAPER_SET, GROWTH_SIZE, ITERATION_COUNT = "GENIA n-gram", 50, 100


def build_tables(workspace):
    """Return the tables "rounds" and "recipe", measured in `workspace`."""
    rows = []
    for name in CORPORA:
        projects = [create_project(workspace, name, count) for count in VERDICT_COUNTS]
        cells = [*map(time_quick_round, projects), time_full_round(projects[0])]
        rows.append([name, f"{len(projects[0].snapshot.index):,}", *cells])
    quick_headings = (f"Quick, {count:,} verdicts" for count in VERDICT_COUNTS)
    headings = ["Corpus", "Candidates", *quick_headings, f"Full, {VERDICT_COUNTS[0]:,} verdicts"]
    return {"rounds": format_table(headings, rows), "recipe": _time_learners(workspace)}


def _time_learners(workspace):
    features, reference = load_encoded_set(workspace, PAPER_SET)
    labels, test = reference.sample_split(PAPER_SET, 0)
    learners = {"Default": _predict_default, f"2016 recipe, {ITERATION_COUNT} iterations": _predict_wang2016}
    rows = []
    for title, predict in learners.items():
        start_time = time.perf_counter()
        predicted = predict(features, labels)
        seconds = time.perf_counter() - start_time
        rows.append([title, f"{seconds:.1f} s", f"{100 * reference.score(test, predicted[test]).f1:.1f}"])
    return format_table(["Learner", "Time", "Candidate F"], rows)


def _predict_default(features, labels):
    model = train_model(features, labels, Settings(), "cpu")
    return model.probabilities >= model.threshold


def _predict_wang2016(features, labels):
    with deterministic_torch(0):
        cnn, lstm, rng = CNN(features), LSTM(features), np.random.default_rng(0)
        steps = run_algorithm_1([cnn, lstm], labels, labels.get_unlabeled(len(features)), GROWTH_SIZE, rng)
        next(islice(steps, ITERATION_COUNT - 1, None))
        return cnn.predict_probabilities(np.arange(len(features))) >= 0.5

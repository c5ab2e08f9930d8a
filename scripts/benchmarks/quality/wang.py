"""Wang, Liu & McDonald (2016): Table 2, and the curves of F by iteration."""

from itertools import islice, product

import numpy as np

from benchmarks.paper_sets import PAPER_SETS, Metrics, cache_paper_set, load_paper_set
from benchmarks.reporting import format_mean_std, format_table, publish_plot
from termloop.learning.devices import deterministic_torch
from termloop.learning.models.wang2016 import CNN, LSTM, run_algorithm_1
from termloop.report.plots import Panel, PlotLine

SEEDS = range(3)
ITERATIONS = range(1, 101, 9)
SUPERVISED_EPOCHS = 4
GROWTH_SIZES = {"GENIA POS": 20, "GENIA n-gram": 50, "ACL RD-TEC 1.0": 20}
C_VALUE_CUTOFFS = {"GENIA POS": (1000, 2500), "GENIA n-gram": (2500, 7500), "ACL RD-TEC 1.0": (2500, 7500)}
# In the order of the table's rows. The last is the best iteration of co-training.
PUBLISHED_F = {
    "GENIA POS": ["50.5", "35.1", "53.1", "70.7", "about 53", "", "69.5"],
    "GENIA n-gram": ["20.4", "14.6", "18.1", "44.0", "", "", "42.7"],
    "ACL RD-TEC 1.0": ["24.4", "14.3", "33.3", "69.2", "", "", "63.1"],
}


def build_tables(workspace):
    """Return the table "wang", measured in `workspace`, and publish the plot of F by iteration."""
    # Fill the caches first, or the seeds of one set would each analyze it.
    workspace.map_parallel(cache_paper_set, PAPER_SETS)
    results = workspace.map_parallel(_score_methods, list(product(PAPER_SETS, SEEDS)))
    rows, panels = [], []
    for name in PAPER_SETS:
        scores, curves = zip(*(results[name, seed] for seed in SEEDS), strict=True)
        rows.append([f"**{name}**", *[""] * 5])
        for method, published_f in zip(scores[0], [*PUBLISHED_F[name], ""], strict=True):
            metrics = Metrics(*np.array([run[method] for run in scores]).T)
            means = [f"{100 * values.mean():.1f}" for values in (metrics.precision, metrics.recall, metrics.accuracy)]
            rows.append([method, *means, format_mean_std(metrics.f1), published_f])
        lines = []
        for label in curves[0]:
            f1 = 100 * np.array([[metrics.f1 for metrics in run[label]] for run in curves])
            lines.append(PlotLine(label, ITERATIONS, f1.mean(axis=0), f1.std(axis=0, ddof=1)))
        published_best = [float(PUBLISHED_F[name][-1])] * len(ITERATIONS)
        lines.append(PlotLine("Published best", ITERATIONS, published_best, dashed=True))
        panels.append(Panel(name, "Iteration", "F", lines))
    publish_plot("wang2016.png", "Wang, Liu & McDonald (2016), as reproduced", panels)
    return {"wang": format_table(["Method", "Precision", "Recall", "Accuracy", "F", "Published F"], rows)}


def _score_methods(workspace, case):
    """For the set name and seed in `case`, return `Metrics` by method, and those at `ITERATIONS` by curve label."""
    name, seed = case
    features, reference = load_paper_set(workspace, name)
    labels, test = reference.sample_split(name, seed)
    rng = np.random.default_rng(seed)

    def score_classifier(classifier, candidates=test):
        return reference.score(candidates, classifier.predict_probabilities(candidates) >= 0.5)

    def compute_curves(classifiers, growth_size):
        unlabeled = np.setdiff1d(labels.get_unlabeled(len(features)), test)
        steps = run_algorithm_1(classifiers, labels, unlabeled, growth_size, rng)
        scored_steps = islice(steps, ITERATIONS.start - 1, ITERATIONS.stop - 1, ITERATIONS.step)
        return zip(*[list(map(score_classifier, classifiers)) for _ in scored_steps], strict=True)

    with deterministic_torch(seed):
        cnn_curve, lstm_curve = compute_curves([CNN(features), LSTM(features)], GROWTH_SIZES[name])
        (seeds_curve,) = compute_curves([CNN(features)], 0)
        split_indices = [len(features) * fifths // 5 for fifths in (2, 3)]
        train, validation, held_out = np.split(rng.permutation(len(features)), split_indices)
        classifier, best_f1 = CNN(features), -1
        for _ in range(SUPERVISED_EPOCHS):
            classifier.train_epoch(reference.get_labels(train), rng)
            f1 = score_classifier(classifier, validation).f1
            if f1 > best_f1:
                best_f1, supervised_metrics = f1, score_classifier(classifier, held_out)

    ranks = np.argsort(np.argsort(-reference.c_values[test], kind="stable"))
    scores = {
        "Random guessing": reference.score(test, rng.random(len(test)) < 0.5),
        **{f"C-value, top {cutoff:,}": reference.score(test, ranks < cutoff) for cutoff in C_VALUE_CUTOFFS[name]},
        f"Supervised, {len(train):,} labels": supervised_metrics,
        "200 seeds alone, best iteration": max(seeds_curve, key=lambda metrics: metrics.f1),
        "Co-training, iteration 100": cnn_curve[-1],
        "Co-training, best iteration": max(cnn_curve, key=lambda metrics: metrics.f1),
        "Always yes": reference.score(test, np.ones(len(test), bool)),
    }
    return scores, {"CNN, co-trained": cnn_curve, "LSTM, co-trained": lstm_curve, "CNN, seeds alone": seeds_curve}

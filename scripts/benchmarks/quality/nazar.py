"""Nazar & Cabré (2012): train on 800 terms of one half of a corpus, and rank the other half."""

from collections import defaultdict

import numpy as np

from benchmarks.baselines import compute_bigram_scores
from benchmarks.corpora import analyze_corpus, load_corpus, split_documents
from benchmarks.reporting import format_mean_std, format_table, publish_plot
from termloop.learning.models.nazar2012 import TermProfile
from termloop.report.plots import Panel, PlotLine

SEEDS = range(5)
TRAINING_SIZE = 800
RANKS = np.arange(1, 1501)
PLOTTED = slice(19, None)  # from rank 20
CUTOFFS = (200, 400, 1500)
PAPER_METHOD = "Equation 1"


def build_tables(workspace):
    """Return the table "nazar", measured in `workspace`, and publish the plot of precision by rank."""
    rows, panels = [], []
    for name, curves in workspace.map_parallel(_score_corpus, ["GENIA", "ACL RD-TEC 2.0"]).items():
        rows.append([f"**{name}**", *[""] * 2 * len(CUTOFFS)])
        lines = []
        for method, (all_terms, new_terms) in curves.items():
            cells = [precisions[:, cutoff - 1] for precisions in (all_terms, new_terms) for cutoff in CUTOFFS]
            rows.append([method, *map(_format_precision, cells)])
            lines.append(PlotLine(method, RANKS[PLOTTED], 100 * all_terms.mean(axis=0)[PLOTTED]))
            if method == PAPER_METHOD:
                label = f"{method}, new terms only"
                lines.append(PlotLine(label, RANKS[PLOTTED], 100 * new_terms.mean(axis=0)[PLOTTED], dashed=True))
        panels.append(Panel(name, "Rank", "Cumulative precision", lines))
    publish_plot("nazar2012.png", "Nazar & Cabré (2012), as reproduced", panels)
    headings = [f"{prefix}P@{cutoff}" for prefix in ("", "New terms, ") for cutoff in CUTOFFS]
    return {"nazar": format_table(["Method", *headings], rows)}


def _score_corpus(workspace, name):
    """Return precision by method, shape (2, seed_count, rank_count): with the training terms, then without them."""
    gold = load_corpus(workspace.data_directory, name)
    settings = {"learner": "nazar2012", "tagger": workspace.tagger, "word_table": "none", "starter": False}
    halves = split_documents(gold.documents, seed=0)
    (train, train_oracle), (test, test_oracle) = (analyze_corpus(gold, half, **settings) for half in halves)
    terms, is_term = np.flatnonzero(train_oracle.is_term), test_oracle.is_term
    baselines = {f"Bigrams by {measure}": scores for measure, scores in compute_bigram_scores(test.index).items()}
    # The paper's terms came from the top of several rankings, so sampling is proportional to frequency.
    weights = train.index.frequency[terms] / train.index.frequency[terms].sum()
    curves = defaultdict(list)
    for seed in SEEDS:
        sample = np.random.default_rng(seed).choice(terms, TRAINING_SIZE, replace=False, p=weights)
        is_new = ~np.isin(test.index.keys, train.index.keys[sample])
        log_scores = TermProfile.from_terms(train.features, sample).compute_log_scores(test.features)
        for method, scores in {PAPER_METHOD: log_scores, **baselines}.items():
            ranking = np.argsort(-scores, kind="stable")[: np.isfinite(scores).sum()]
            curves[method].append([_compute_precisions(is_term[part]) for part in (ranking, ranking[is_new[ranking]])])
    return {method: np.stack(runs, axis=1) for method, runs in curves.items()}


def _compute_precisions(hits):
    """Return the precision at each of `RANKS`, or NaN past the end of `hits`."""
    precisions, hits = np.full(len(RANKS), np.nan), hits[: len(RANKS)]
    precisions[: len(hits)] = hits.cumsum() / RANKS[: len(hits)]
    return precisions


def _format_precision(values):
    return "too few" if np.isnan(values).any() else format_mean_std(values, digits=0)

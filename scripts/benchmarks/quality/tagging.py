"""Terms in unseen text: 500 verdicts on one half of a set, and the networks' highlights in the other half."""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.corpora import analyze_corpus, load_corpus, split_documents
from benchmarks.quality.transfer import answer_questions
from benchmarks.reporting import format_mean_std, format_table
from termloop import Project, Settings
from termloop.evaluation.metrics import compute_f1
from termloop.features.logits import sigmoid
from termloop.learning.threshold import find_f1_threshold

SEEDS = range(3)
SET_NAME, VERDICT_COUNT = "htfl en", 500


def build_tables(workspace):
    """Return the table "tagging", measured in `workspace`."""
    results = np.array(list(workspace.map_parallel(_score_split, SEEDS).values()))
    titles = ["The first ranking of the unseen half", "**The networks' highlights**"]
    rows = [[title, *map(format_mean_std, results[:, i].T)] for i, title in enumerate(titles)]
    return {"tagging": format_table(["New phrases", "Precision", "Recall", "F"], rows)}


def _score_split(workspace, seed):
    """Return precision, recall and F among the candidates that only the second half has, for each row."""
    gold = load_corpus(workspace.data_directory, SET_NAME)
    seen, unseen = split_documents(gold.documents, seed)
    directory = Path(tempfile.mkdtemp(dir=workspace.scratch_directory), "project")
    project = Project.create(seen, directory, Settings(seed=seed), device="cpu")
    project.encoding.ensure_encoded(project.snapshot, project.settings)
    answer_questions(project, gold, VERDICT_COUNT)
    snapshot, _, model = project.trainer.ensure_trained()
    texts = [document.text for document in unseen]
    new_terms = project.tagger.find_new_terms(texts, snapshot.index, model.networks, project.settings)

    analysis, oracle = analyze_corpus(gold, unseen)
    index, probabilities = analysis.index, sigmoid(analysis.features.prior)
    is_new = snapshot.index.find_candidates(list(map(index.get_term, range(len(index))))) < 0
    is_tagged = np.isin(np.arange(len(index)), index.find_candidates(list(new_terms)))
    scores, term_count = [], (oracle.is_term & is_new).sum()
    for is_predicted in (is_new & (probabilities >= find_f1_threshold(probabilities, 0)), is_new & is_tagged):
        hit_count, count = (is_predicted & oracle.is_term).sum(), is_predicted.sum()
        scores.append([hit_count / count, hit_count / term_count, compute_f1(hit_count, count, term_count)])
    return scores

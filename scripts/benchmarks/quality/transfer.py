"""A saved model on other documents: train with 1,000 verdicts on one half of GENIA, and rank the other half."""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.corpora import load_corpus, split_documents
from benchmarks.ranking_metrics import score_ranking
from benchmarks.reporting import format_mean_std, format_table
from termloop import Project, Settings, load_model, save_model
from termloop.evaluation.simulation import Oracle
from termloop.features.priors.distillation import apply_distilled_model

SEEDS = range(3)
VERDICT_COUNT, BATCH_SIZE = 1000, 50


def build_tables(workspace):
    """Return the table "transfer", measured in `workspace`."""
    results = np.array(list(workspace.map_parallel(_score_split, SEEDS).values()))
    titles = ["No model", "**With the model**"]
    rows = [[title, *map(format_mean_std, results[:, i].T)] for i, title in enumerate(titles)]
    return {"transfer": format_table(["Ranking", "Average precision", "P@1000"], rows)}


def answer_questions(project, gold, verdict_count):
    """Have `gold` answer `verdict_count` questions of `project`, in batches."""
    index = project.snapshot.index
    is_term = Oracle(index, gold).is_term
    for _ in range(verdict_count // BATCH_SIZE):
        terms = [question.term for question in project.ask(BATCH_SIZE)]
        project.record(dict(zip(terms, is_term[index.find_candidates(terms)], strict=True)))


def _score_split(workspace, seed):
    """Return `score_ranking` of the candidates that only the second half has: without the model, then with it."""
    gold, settings = load_corpus(workspace.data_directory, "GENIA"), Settings(starter=False, encoder=False, seed=seed)
    directory = Path(tempfile.mkdtemp(dir=workspace.scratch_directory))
    source_documents, target_documents = split_documents(gold.documents, seed)
    source = Project.create(source_documents, directory / "source", settings, device="cpu")
    target = Project.create(target_documents, directory / "target", settings, device="cpu").snapshot
    source_index = source.snapshot.index
    answer_questions(source, gold, VERDICT_COUNT)
    save_model(source, directory / "genia.model")

    transferred = apply_distilled_model(target.features, target.index, load_model(directory / "genia.model"))
    is_new = source_index.find_candidates(list(map(target.index.get_term, range(len(target.index))))) < 0
    is_term = Oracle(target.index, gold).is_term[is_new]
    return [score_ranking(is_term, features.prior[is_new]) for features in (target.features, transferred)]

"""The three candidate sets of Wang, Liu & McDonald (2016), cached in the scratch directory."""

import json
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from benchmarks.baselines import compute_c_values
from benchmarks.corpora import iter_acl_papers, load_corpus
from termloop import Document, Settings
from termloop.evaluation.simulation import Oracle
from termloop.features.feature_set import FeatureSet
from termloop.features.priors.initial_ranking import recompute_prior
from termloop.features.sentence_features import SentenceFeatures
from termloop.learning.labels import Labels
from termloop.pipeline.build import analyze_documents
from termloop.project.round_inputs import attach_sentences, read_sentences
from termloop.project.storage.cache import Cache

PAPER_SETS = {"GENIA POS": 5_000, "GENIA n-gram": 15_000, "ACL RD-TEC 1.0": 15_000}
"""The size of each set's test sample."""
TRAINING_SIZE = 200


class Metrics(NamedTuple):
    precision: float
    recall: float
    f1: float
    accuracy: float


@dataclass(frozen=True)
class Reference:
    """The gold labels and the baseline scores of one set, each of shape (candidate_count,)."""

    is_term: np.ndarray
    c_values: np.ndarray

    def get_labels(self, candidates):
        """Return the gold `Labels` of `candidates`."""
        return Labels(np.sort(candidates), self.is_term[np.sort(candidates)])

    def score(self, candidates, predicted):
        """Return the `Metrics` of `predicted`, which has one boolean for each of `candidates`."""
        is_term = self.is_term[candidates]
        hit_count, predicted_count, term_count = (is_term & predicted).sum(), predicted.sum(), is_term.sum()
        precision, recall = hit_count / max(predicted_count, 1), hit_count / term_count
        return Metrics(precision, recall, 2 * hit_count / (predicted_count + term_count), (is_term == predicted).mean())

    def sample_split(self, name, seed):
        """Return `TRAINING_SIZE` labels and disjoint test candidates for the set `name`, sampled with `seed`."""
        order = np.random.default_rng(seed).permutation(len(self.is_term))
        return self.get_labels(order[:TRAINING_SIZE]), order[TRAINING_SIZE:][: PAPER_SETS[name]]


def cache_paper_set(workspace, name):
    """Return the `Cache` of the set `name` in `workspace`, after filling it if necessary."""
    cache = Cache(workspace.scratch_directory / name, name)
    if cache.load(Reference) is None:
        gold, analysis = _analyze_acl(workspace) if name.startswith("ACL") else _analyze_genia(workspace, name)
        cache.save(analysis.features)
        prior = recompute_prior(analysis.features, _get_settings(name).starter)
        cache.save(read_sentences(replace(analysis, features=prior), _get_settings(name), "cpu"))
        cache.save(Reference(Oracle(analysis.index, gold).is_term, compute_c_values(analysis.index)))
    return cache


def load_paper_set(workspace, name) -> tuple[FeatureSet, Reference]:
    """Return the features and `Reference` of the set `name` in `workspace`. The starter model is off for GENIA."""
    cache = cache_paper_set(workspace, name)
    return recompute_prior(cache.load(FeatureSet), _get_settings(name).starter), cache.load(Reference)


def load_encoded_set(workspace, name) -> tuple[FeatureSet, Reference]:
    """Return `load_paper_set` of `workspace` and `name`, with the features of a full round."""
    features, reference = load_paper_set(workspace, name)
    sentences = cache_paper_set(workspace, name).load(SentenceFeatures)
    return attach_sentences(features, sentences, _get_settings(name), "cpu"), reference


def _get_settings(name):
    return Settings(starter=name.startswith("ACL"))


def _analyze_genia(workspace, name):
    gold = load_corpus(workspace.data_directory, "GENIA")
    if name == "GENIA POS":
        settings = Settings(identifier="paper-pos", tagger=workspace.tagger, max_words=13, starter=False)
    else:
        settings = Settings(identifier="paper-ngram", max_words=6, starter=False)
    return gold, analyze_documents(gold.documents, settings, optional=["skip-gram"])


def _analyze_acl(workspace):
    """Use the corpus's own candidates, in alphabetical order because its file is sorted by label.

    Many never occur in the text, so the list itself is one more document, which gives each an occurrence.
    """
    gold = load_corpus(workspace.data_directory, "ACL RD-TEC 1.0", "technology")
    phrases = sorted(gold.terms | gold.non_terms)
    papers = map(json.loads, iter_acl_papers(workspace.data_directory))
    documents = [Document(paper["id"], paper["text"]) for paper in papers]
    documents.append(Document("candidates", "\n".join(phrases)))
    settings = Settings(starter=False, max_words=5)  # the paper's maximum
    return gold, analyze_documents(documents, settings, optional=["skip-gram"], listed=phrases)

"""The gold corpora in the data directory, by the names that the docs' tables use."""

import gzip
from dataclasses import replace

import numpy as np

from termloop import Settings, load_gold
from termloop.evaluation.simulation import Oracle
from termloop.features.sentence_features import SentenceFeatures
from termloop.project.ingestion import analyze_for_learner
from termloop.project.round_inputs import attach_sentences, prepare_features, read_sentences
from termloop.project.storage.cache import Cache

ACTER_SETS = [f"{domain} {lang}" for domain in ("htfl", "corp") for lang in ("en", "fr", "nl")]
_DIRECTORIES = {"GENIA": "genia", "ACL RD-TEC 1.0": "acl-rd-tec-1", "ACL RD-TEC 2.0": "acl-rd-tec-2"}


def load_corpus(data_directory, name, subset=None):
    """Return the `Gold` of the corpus or ACTER set `name` in `data_directory`. `subset` is as for `load_gold`."""
    if name in ACTER_SETS:
        return load_gold(data_directory / "acter", name.replace(" ", "_"))
    return load_gold(data_directory / _DIRECTORIES[name], subset)


def analyze_corpus(gold, documents=None, **settings):
    """Return the `Analysis` of `documents` under `settings`, and its `Oracle` for `gold`.

    The language is that of `gold`, and so are the documents by default.
    """
    documents = gold.documents if documents is None else documents
    analysis = analyze_for_learner(documents, Settings(lang=gold.lang, **settings))
    return analysis, Oracle(analysis.index, gold)


def prepare_cached_features(workspace, name, analysis, settings):
    """Return the features of `analysis` for a full round under `settings`.

    The encoder's vectors are cached in the scratch directory of `workspace`, under the corpus's `name`.
    """
    if not settings.uses_encoder:
        return prepare_features(analysis, settings, "cpu")
    cache = Cache(workspace.scratch_directory / f"{name} {settings.encoder_name}", name)
    sentences = cache.load(SentenceFeatures)
    if sentences is None:
        sentences = read_sentences(analysis, settings, "cpu")
        cache.save(sentences)
    return attach_sentences(analysis.features, sentences, settings, "cpu")


def prepare_quick_features(workspace, name):
    """Return the `Analysis` of the corpus `name` in `workspace` with a quick round's features, and its `Oracle`."""
    gold = load_corpus(workspace.data_directory, name)
    analysis, oracle = analyze_corpus(gold)
    features = prepare_cached_features(workspace, name, analysis, Settings(lang=gold.lang))
    return replace(analysis, features=replace(features, sentences=None)), oracle


def iter_acl_papers(data_directory):
    """Yield each paper of ACL RD-TEC 1.0 in `data_directory` as a line of JSON, in bytes, with "id" and "text"."""
    with gzip.open(next((data_directory / _DIRECTORIES["ACL RD-TEC 1.0"]).glob("*.jsonl.gz"))) as file:
        yield from file


def split_documents(documents, seed):
    """Return two halves of `documents`, shuffled with `seed`."""
    order = np.random.default_rng(seed).permutation(len(documents))
    return [[documents[i] for i in half] for half in np.array_split(order, 2)]

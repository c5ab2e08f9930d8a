"""The features that a round reads beyond those of the analysis: sentences, and what the encoder makes of them."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

lazy import torch

from termloop.features.embeddings import WordTable, load_encoder_files
from termloop.features.feature_set import EncodedCandidates, FeatureSet
from termloop.features.priors.saved_networks import SavedNetworks, load_pretrained_weights
from termloop.features.sentence_features import SentenceFeatures
from termloop.learning.devices import use_single_thread
from termloop.learning.models.registry import LEARNERS
from termloop.project.settings import Settings
from termloop.type_aliases import Floats
lazy from termloop.features.encoder import Encoder
lazy from termloop.learning.models.encoding import encode_candidates
lazy from termloop.pipeline.build import Analysis
lazy from termloop.pipeline.sentences import build_sentence_features, create_static_embedder


def find_encoder(settings: Settings) -> WordTable:
    """Return the model that `settings` select as the encoder. Its files are downloaded if necessary."""
    return load_encoder_files(settings.encoder_name, settings.lang)


def read_sentences(
    analysis: Analysis, settings: Settings, device: str, report_progress: Callable[[float], None] = lambda _: None
) -> SentenceFeatures:
    """Return the networks' input for `analysis`: from the encoder if `settings` use one, or else the word vectors.

    The encoder runs on the torch `device`, and calls `report_progress` with the fraction that it has read.
    """
    build = partial(build_sentence_features, analysis.index, analysis.concordance, analysis.features.prior)
    if not settings.uses_encoder:
        return build(create_static_embedder(analysis.lexicon.words, analysis.features.word_vectors))
    encoder = Encoder(find_encoder(settings), device)
    # One thread for each batch is faster than all threads for one, and gives the same vectors on any number of cores.
    executor = ThreadPoolExecutor(torch.get_num_threads(), initializer=torch.set_num_threads, initargs=(1,))
    try:
        with use_single_thread():
            return build(lambda tokens: encoder.encode_tokens(tokens, executor.map, report_progress))
    finally:
        executor.shutdown(cancel_futures=True)


def select_initial_weights(settings: Settings, saved: SavedNetworks | None = None) -> Floats | None:
    """Return the weights that the networks start from under `settings`: `saved` if they fit, or pretrained, or None."""
    if not settings.uses_encoder:
        return None
    encoder = find_encoder(settings).identify()
    if saved and saved.encoder == encoder:
        return saved.get_weights()
    return load_pretrained_weights(encoder) if settings.starter else None


def attach_encoding(features: FeatureSet, encoded: EncodedCandidates | None) -> FeatureSet:
    """Return `features` with the vectors and the prior of `encoded`, or with no contextual vectors if that is None."""
    if encoded is None:
        return replace(features, contextual_vectors=None)
    return replace(features, contextual_vectors=encoded.vectors, prior=encoded.prior, initial_prior=features.prior)


def attach_sentences(features: FeatureSet, sentences: SentenceFeatures, settings: Settings, device: str) -> FeatureSet:
    """Return `features` ready for a full round under `settings`, given their `sentences`.

    `device` is the torch device to compute on. A project caches this step: see `Encoding`.
    """
    weights = select_initial_weights(settings)
    encoded = encode_candidates(features, sentences, weights, device) if settings.uses_encoder else None
    return replace(attach_encoding(features, encoded), sentences=sentences, network_weights=weights)


def prepare_features(analysis: Analysis, settings: Settings, device: str) -> FeatureSet:
    """Return the features of `analysis` ready for a full round under `settings`, computed on the torch `device`."""
    if not (settings.uses_encoder or LEARNERS[settings.learner].uses_sentences):
        return analysis.features
    return attach_sentences(analysis.features, read_sentences(analysis, settings, device), settings, device)

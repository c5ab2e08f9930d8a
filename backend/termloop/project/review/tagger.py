"""Finding terms that are not candidates, in any text, with the sentence networks."""

import threading
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from termloop.candidates.index import CandidateIndex
from termloop.corpus.document import Document
from termloop.features.logits import sigmoid
from termloop.features.priors.saved_networks import SavedNetworks
from termloop.learning.devices import find_device, use_single_thread
from termloop.nlp.spans import find_sorted
from termloop.project.settings import Settings
from termloop.project.training import PRE_TICK_THRESHOLD
lazy from termloop.features.encoder import Encoder
lazy from termloop.learning.models.cotraining import predict_with_networks
lazy from termloop.pipeline.build import CandidatePipeline
lazy from termloop.pipeline.sentences import build_sentence_features
lazy from termloop.project.round_inputs import find_encoder

MAX_TAGGED_CHARACTERS = 200_000
"""In one call. A CPU reads these in about 20 seconds, and Label Studio waits 100 for a prediction."""


class TermTagger:
    """Scores the phrases of new text. It loads the encoder on first use, and keeps it."""

    def __init__(self, device: str) -> None:
        """Run on `device`: auto, cpu, cuda or mps."""
        self._device, self._lock = device, threading.Lock()
        self._loaded: dict[str, tuple[str, Encoder]] = {}  # at most one entry

    def find_new_terms(
        self, texts: Sequence[str], index: CandidateIndex, networks: SavedNetworks | None, settings: Settings
    ) -> dict[str, float]:
        """Return the probability of each phrase of `texts` that `networks` take for a term, and that `index` lacks.

        The phrases are those that the extractor of `settings` proposes in the first `MAX_TAGGED_CHARACTERS`. There are
        none unless `networks` were trained on the encoder of `settings`.
        """
        if not (networks and settings.uses_encoder):
            return {}
        offsets = accumulate(map(len, texts), initial=0)
        parts = (text[: max(MAX_TAGGED_CHARACTERS - offset, 0)] for text, offset in zip(texts, offsets, strict=False))
        documents = [
            document for part in parts if (document := Document("", part.encode(errors="replace").decode())).text
        ]
        if not documents:
            return {}
        # spaCy's pipelines are not thread-safe.
        with self._lock, use_single_thread():
            corpus, _, _, phrases = CandidatePipeline(documents, settings).find_candidates(index)
            is_new = find_sorted(index.keys, phrases.keys) < 0
            if not is_new.any():
                return {}
            device, (identity, encoder) = find_device(self._device).type, self._load_encoder(settings)
            if identity != networks.encoder:
                return {}
            embed_tokens, statistics = encoder.encode_tokens, networks.get_statistics()
            sentences = build_sentence_features(
                phrases, corpus.concordance, np.zeros(len(phrases)), embed_tokens, statistics
            )
            probabilities = sigmoid(predict_with_networks(sentences, networks.get_weights(), device))
        terms = np.flatnonzero(is_new & (probabilities >= PRE_TICK_THRESHOLD)).tolist()
        return {phrases.get_term(phrase): probabilities.item(phrase) for phrase in terms}

    def _load_encoder(self, settings: Settings) -> tuple[str, Encoder]:
        """Return the identity of the encoder of `settings`, and the encoder."""
        if settings.encoder_name not in self._loaded:
            model = find_encoder(settings)
            self._loaded = {settings.encoder_name: (model.identify(), Encoder(model, find_device(self._device).type))}
        return self._loaded[settings.encoder_name]

"""Full analysis of a corpus."""

import logging
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from termloop.candidates.concordance import Concordance
from termloop.candidates.counting import count_candidates
from termloop.candidates.extractors import EXTRACTORS, extract_listed_phrases
from termloop.candidates.index import CandidateIndex
from termloop.candidates.index_builder import build_index
from termloop.candidates.occurrences import find_forms
from termloop.candidates.tokenized_corpus import TokenizedCorpus
from termloop.corpus.document import Document
from termloop.errors import TermloopError
from termloop.features.affixes import compute_affix_features
from termloop.features.candidate_statistics import Extraction, compute_candidate_statistics, standardize_columns
from termloop.features.character_ngrams import compute_character_ngrams
from termloop.features.embeddings import load_word_table
from termloop.features.feature_set import FeatureSet, OptionalFeature
from termloop.features.lexicon import Lexicon, compute_word_features
from termloop.features.priors.initial_ranking import compute_prior
from termloop.features.vocabulary import build_vocabulary, train_skip_gram
from termloop.nlp.sharding import tokenize_documents
from termloop.nlp.token_classes import classify_tokens
from termloop.pipeline.settings import CandidateSettings

log = logging.getLogger(__name__)

MAX_CHARACTERS = 500_000_000


@dataclass(frozen=True)
class Analysis:
    """Everything that is computed from a corpus. Each field is cached in a file of its own."""

    index: CandidateIndex
    concordance: Concordance
    features: FeatureSet
    lexicon: Lexicon


class CandidatePipeline:
    """The steps that full and incremental analysis share. Tokenization comes first, so skip-gram can start early."""

    def __init__(self, documents: Sequence[Document], settings: CandidateSettings) -> None:
        """Tokenize and tag `documents` according to `settings`."""
        self._documents, self._settings = documents, settings
        self.tokens, self._tags, self._stop_words = tokenize_documents(documents, settings.lang, settings.tagger)

    def find_candidates(self, base: CandidateIndex | None = None, phrases: Sequence[str] | None = None) -> Extraction:
        """Classify the tokens, count the candidates, find their forms, and return those with their index.

        `base` is the index that these documents extend: its spellings keep their keys, and its candidates are counted
        however rare. Without it, finding no candidate is an error. `phrases`, if given, replace the extractor.
        """
        settings, tokens = self._settings, self.tokens
        normalizer, base_keys = (None, None) if base is None else (base.normalizer, base.keys)
        classified = classify_tokens(tokens, settings.lang, self._stop_words, normalizer)
        corpus = TokenizedCorpus(tokens, classified, self._tags)
        extractor = EXTRACTORS[settings.resolve_identifier()]
        if phrases is not None:
            extractor = partial(extract_listed_phrases, list(map(classified.normalizer.compute_spelling_key, phrases)))
        occurrences = count_candidates(corpus, extractor, settings.max_words, base_keys)
        if base is None and not len(occurrences):
            raise TermloopError(
                "The documents hold no candidate terms, only numbers, punctuation or stop words. Give documents "
                f"with running text, and check that their language is {settings.lang!r}."
            )
        forms = find_forms(occurrences, tokens, classified)
        index = build_index(self._documents, corpus, occurrences, forms, self._stop_words)
        return Extraction(corpus, occurrences, forms, index)


def analyze_documents(
    documents: Sequence[Document],
    settings: CandidateSettings,
    *,
    optional: Collection[OptionalFeature] = (),
    listed: Sequence[str] | None = None,
) -> Analysis:
    """Return the candidates and features of `documents` under `settings`.

    `optional` are the optional features to compute. With `listed`, those phrases are the candidates and no extractor
    runs.
    """
    check_corpus_size(sum(len(document.text) for document in documents))
    table = load_word_table(settings.word_table, settings.lang)

    log.info("Finding candidates in %s document(s)", f"{len(documents):,}")
    pipeline = CandidatePipeline(documents, settings)
    vocabulary = build_vocabulary(pipeline.tokens)
    # These matrices are too small to gain from BLAS threads, which would only contend with skip-gram training.
    with ThreadPoolExecutor(1) as executor, threadpool_limits(1, "blas"):
        # A narrow window makes the vectors distinguish parts of speech.
        skip_gram = executor.submit(train_skip_gram, vocabulary, dimensions=48, window=2, seed=settings.seed)
        extraction = pipeline.find_candidates(phrases=listed)
        corpus, occurrences, forms, index = extraction

        log.info("Weighing the evidence for %s candidates", f"{len(index):,}")
        vocabulary, original_ids = vocabulary.prune_rare_words(forms.primary_spans)
        word_features = compute_word_features(corpus, vocabulary, table, lambda: skip_gram.result()[original_ids])
        columns = compute_candidate_statistics(extraction, vocabulary, word_features.columns, occurrences.frequency)
        names, statistics, scales = standardize_columns(columns)
        word_ids = forms.primary_spans.gather_padded(vocabulary.ids)
        ngram_ids, ngram_weights = compute_character_ngrams(vocabulary.words)
        prior, starter_layer = compute_prior(statistics, names, word_ids, word_features.vectors, settings.starter)

    skip_gram_300 = tags = affix_hashes = affix_rates = None
    if "skip-gram" in optional:
        skip_gram_300 = train_skip_gram(vocabulary, dimensions=300, window=5, seed=settings.seed)
    if "affixes" in optional and corpus.tags is not None:
        tags = forms.primary_spans.gather_padded(corpus.tags + 1)
        affix_hashes, affix_rates = compute_affix_features(vocabulary.words, settings.lang)
    features = FeatureSet(
        word_ids=word_ids,
        frequency=occurrences.frequency,
        word_vectors=word_features.vectors,
        ngram_ids=ngram_ids,
        ngram_weights=ngram_weights,
        statistics=statistics,
        statistic_names=names,
        prior=prior,
        table_projection=word_features.table_projection,
        starter_layer=starter_layer,
        skip_gram_300=skip_gram_300,
        tags=tags,
        affix_hashes=affix_hashes,
        affix_rates=affix_rates,
    )
    lexicon = Lexicon(
        words=vocabulary.words,
        statistic_names=list(word_features.columns),
        statistics=np.array(list(word_features.columns.values()), np.float32),
        embedding_mean=word_features.embedding_mean,
        token_count=len(vocabulary.ids),
        scales=scales,
    )
    return Analysis(index, corpus.concordance, features, lexicon)


def check_corpus_size(length: int) -> None:
    """Raise TermloopError if `length`, in characters, exceeds `MAX_CHARACTERS`."""
    if length > MAX_CHARACTERS:
        raise TermloopError(f"The corpus has {length:,} characters, over {MAX_CHARACTERS:,}. Split it into projects.")

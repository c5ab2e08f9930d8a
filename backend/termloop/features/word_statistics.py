"""Per-word statistics from the corpus and from general-language frequencies.

Without a tagger, a word's neighbor classes indicate its part of speech: nouns follow articles and precede
punctuation. A rare word has too few neighbors, so its rates are smoothed toward those of words with the same suffix.
"""

from collections.abc import Callable

import numpy as np

from termloop.candidates.tokenized_corpus import TokenizedCorpus
from termloop.corpus.language import get_general_frequencies
from termloop.features.matrices import normalize_rows
from termloop.features.vocabulary import Vocabulary, factorize_strings
from termloop.nlp.lemmatizer import find_lemma
from termloop.nlp.normalizer import WORD_PATTERN
from termloop.nlp.spans import count_distinct, split_slices
from termloop.nlp.tagger import Tag
from termloop.nlp.token_classes import TokenClass
from termloop.type_aliases import Bools, Floats, Ints

_PUNCTUATION_CLASSES = {"comma": ",;", "open_bracket": "([", "close_bracket": ")]"}
NEIGHBOR_CLASSES = ("sentence_edge", "stop", "article", "link", "number", "word", *_PUNCTUATION_CLASSES)
"""The first six are in the order of `TokenClass`."""
_MIN_GENERAL_FREQUENCY = 1e-8
_SUFFIX_PSEUDOCOUNT = 2
_KEYWORD_COUNT = 300


def classify_neighbors(corpus: TokenizedCorpus) -> Ints:
    """Return the index into `NEIGHBOR_CLASSES` of each token of `corpus`, shape (token_count,)."""
    class_ids = {mark: NEIGHBOR_CLASSES.index(name) for name, marks in _PUNCTUATION_CLASSES.items() for mark in marks}
    by_spelling = np.fromiter((class_ids.get(spelling, 0) for spelling in corpus.tokens.spellings), np.int8)
    classes = corpus.classified.classes
    return np.where(classes == TokenClass.BREAK, by_spelling[corpus.tokens.ids], classes)


def count_neighbor_classes(groups: Ints, classes: Ints, group_count: int) -> Ints:
    """Return the contingency table of `groups` and `classes`, shape (`group_count`, len(NEIGHBOR_CLASSES))."""
    class_count = len(NEIGHBOR_CLASSES)
    return np.bincount(groups * class_count + classes, minlength=group_count * class_count).reshape(-1, class_count)


def compute_word_statistics(
    corpus: TokenizedCorpus, vocabulary: Vocabulary, piece_counts: Ints, earlier_token_count: int = 0
) -> dict[str, Floats]:
    """Return columns by name for the `vocabulary` of `corpus`, each of shape (word_count,).

    `piece_counts` is the number of word pieces in each word. `earlier_token_count` is the size of the corpus that
    `corpus` extends, if any.
    """
    columns = _compute_lexical_columns(corpus, vocabulary) | _compute_neighbor_columns(corpus, vocabulary)
    columns["weirdness"] -= np.log10(1 + earlier_token_count / len(vocabulary.ids))
    columns["pieces"] = np.log1p(piece_counts)
    if corpus.tags is not None:
        for tag in Tag:
            columns[f"tag_{tag.name.lower()}"] = vocabulary.count_flags(corpus.tags == tag) / vocabulary.counts
    return {name: np.asarray(column, np.float32) for name, column in columns.items()}


def compute_centrality(
    prefix: str, vectors: Floats, corpus: TokenizedCorpus, vocabulary: Vocabulary, weirdness: Floats
) -> dict[str, Floats]:
    """Return two columns named with `prefix`: how similar each word of `vocabulary` is to the keywords of `corpus`.

    Keywords are frequent and have a high `weirdness`, the log ratio of corpus to general-language frequency.
    "centrality" is the cosine to their centroid in `vectors`, shape (word_count, dimensions). "kinship" sums the
    cosines to the five nearest keywords after the very nearest, which may be the word itself.
    """
    is_content = vocabulary.count_flags(corpus.classified.classes == TokenClass.WORD) > 0
    keyness = np.log1p(vocabulary.counts) * weirdness.clip(min=0) * is_content * (vocabulary.counts > 1)
    directions = normalize_rows(vectors - (is_content / max(int(is_content.sum()), 1)).astype(np.float32) @ vectors)
    keywords = directions[np.argsort(-keyness, kind="stable")[:_KEYWORD_COUNT]]
    centrality = directions @ normalize_rows(keyness.astype(np.float32) @ directions)
    cosines = (directions[rows] @ keywords.T for rows in split_slices(len(directions), 4096))
    kinship = np.concatenate([np.sort(chunk)[:, -6:-1].sum(axis=1) for chunk in cosines])
    return {f"{prefix}_centrality": centrality, f"{prefix}_kinship": kinship}


def _compute_lexical_columns(corpus: TokenizedCorpus, vocabulary: Vocabulary) -> dict[str, Floats | Bools]:
    """Return the columns for each word's frequency, spelling, case and inflection."""
    words, ids, counts, classified = vocabulary.words, vocabulary.ids, vocabulary.counts, corpus.classified
    lang, base_forms = classified.normalizer.lang, classified.normalizer.base_forms
    general_frequencies = get_general_frequencies(lang)

    def map_words(function: Callable[[str], float]) -> Floats:
        return np.fromiter(map(function, words), np.float32)

    def compute_case_rate(predicate: Callable[[str], bool]) -> Floats:
        is_informative = ~classified.is_sentence_start & ~classified.is_uppercase_line
        matches = corpus.tokens.match_predicate(predicate)
        return vocabulary.count_flags(matches & is_informative) / (vocabulary.count_flags(is_informative) + 0.2)

    def estimate_general_frequency(word: str) -> float:
        word = word.casefold()
        parts = [general_frequencies.get(part, _MIN_GENERAL_FREQUENCY) for part in WORD_PATTERN.findall(word)]
        return general_frequencies.get(word) or min(parts, default=1) / max(len(parts), 1) ** 2

    log_general_frequency = np.log10(map_words(estimate_general_frequency).clip(min=_MIN_GENERAL_FREQUENCY))
    base_ids, _ = factorize_strings(base_forms.get(word, word) for word in words)
    is_inflected = map_words(lambda word: base_forms.get(word, word) != word)
    endings = [word.rpartition("-")[2] for word in words]
    lemmas = [find_lemma(ending, lang) for ending in endings]
    is_conjugated = [
        lemma not in (None, base_forms.get(ending, ending)) for ending, lemma in zip(endings, lemmas, strict=True)
    ]
    return {
        "count": np.log(np.bincount(base_ids, counts)[base_ids]),
        "burstiness": np.log(counts / count_distinct(ids, corpus.tokens.document_ids, len(words))),
        "commonness": log_general_frequency,
        "unheard_of": log_general_frequency <= np.log10(_MIN_GENERAL_FREQUENCY) + 0.1,
        "weirdness": np.log10(counts / len(ids)) - log_general_frequency,
        "letters": np.log(map_words(len)),
        "hyphen": map_words(lambda word: "-" in word),
        "digit": map_words(lambda word: any(map(str.isdigit, word))),
        "symbol": map_words(lambda word: not word.replace("-", "").isalnum()),
        "initials": map_words(lambda word: len(word) < 3),
        "number": map_words(lambda word: word[0].isdigit()),
        "capitalised": compute_case_rate(str.istitle),
        "capitals": compute_case_rate(lambda spelling: any(map(str.isupper, spelling[1:]))),
        "inflected": is_inflected,
        "inflects": np.bincount(base_ids, is_inflected)[base_ids] > 0,
        "in_dictionary": np.array([lemma is not None for lemma in lemmas]),
        "conjugated": np.array(is_conjugated),
    }


def _compute_neighbor_columns(corpus: TokenizedCorpus, vocabulary: Vocabulary) -> dict[str, Floats]:
    """Return how often each word occurs after and before each neighbor class, and how often its suffix does."""
    classes, word_counts = classify_neighbors(corpus), vocabulary.counts[:, None]
    suffix_ids = [factorize_strings(word[-length:] for word in vocabulary.words)[0] for length in (1, 2, 3, 4)]
    columns: dict[str, Floats] = {}
    for side, shift in (("after", 1), ("before", -1)):
        counts = count_neighbor_classes(vocabulary.ids, np.roll(classes, shift), len(vocabulary.words))
        rates = counts / word_counts
        suffix_rates = np.broadcast_to(rates.mean(axis=0), rates.shape)
        for ids in suffix_ids:
            # The leave-one-out mean over words with this suffix. The shorter suffix's rate counts as four words.
            totals = np.stack([np.bincount(ids, rate) for rate in rates.T], axis=1)
            suffix_rates = (totals[ids] - rates + 4 * suffix_rates) / (np.bincount(ids)[ids, None] + 3)
        smoothed = (counts + _SUFFIX_PSEUDOCOUNT * suffix_rates) / (word_counts + _SUFFIX_PSEUDOCOUNT)
        columns |= {f"{side}_{name}": np.sqrt(rate) for name, rate in zip(NEIGHBOR_CLASSES, smoothed.T, strict=True)}
        for name in ("stop", "article", "word", "sentence_edge", "link"):
            columns[f"ending_{side}_{name}"] = suffix_rates[:, NEIGHBOR_CLASSES.index(name)]
    return columns

"""The lexical and morphological features of Nazar & Cabré (2012), and their rates in general language."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

import numpy as np

from termloop.corpus.language import get_general_frequencies
from termloop.nlp.lemmatizer import find_lemma
from termloop.nlp.normalizer import hash_keys
from termloop.type_aliases import Floats, Hashes

# This many of the most frequent words cover nearly all of a reference corpus of the paper's two million tokens.
_REFERENCE_WORD_COUNT = 60_000


def compute_affix_features(words: Sequence[str], lang: str) -> tuple[Hashes, Floats]:
    """Return `FeatureSet.affix_hashes` and `FeatureSet.affix_rates` for `words` in the language `lang`."""
    reference_rates: dict[str, float] = defaultdict(float)
    for word, frequency in islice(get_general_frequencies(lang).items(), _REFERENCE_WORD_COUNT):
        for key in _list_feature_keys(word, lang):
            reference_rates[key] += 1e6 * frequency
    keys = [key for word in words for key in _list_feature_keys(word, lang)]
    rates = np.fromiter((reference_rates.get(key, 0) for key in keys), np.float32)
    return hash_keys(keys).reshape(len(words), -1), rates.reshape(len(words), -1)


def _list_feature_keys(word: str, lang: str) -> list[str]:
    """Return 12 keys: the form, the lemma, five prefixes and five suffixes, each marked with its kind."""
    affixes = [f"{size}<{word[:size]}" for size in range(1, 6)] + [f"{size}>{word[-size:]}" for size in range(1, 6)]
    return [f"={word}", f"~{find_lemma(word, lang) or word}", *affixes]

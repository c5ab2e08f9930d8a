"""The case-folded vocabulary of a corpus, and skip-gram vectors for it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np
lazy from gensim.models import Word2Vec

from termloop.nlp.normalizer import fold_text
from termloop.nlp.spans import Spans
from termloop.nlp.tokenizer import Tokens
from termloop.type_aliases import Bools, Floats, Ints

_SEQUENCE_TOKENS = 1000
_MAX_UNPRUNED_WORDS, _MIN_WORD_COUNT = 150_000, 5
_UNKNOWN_WORD = "xqzxq"  # not a word in any language


@dataclass(frozen=True)
class Vocabulary:
    """Case-folded tokens. Word 0 is the line end, which no candidate contains, so it serves as padding."""

    words: list[str]
    ids: Ints
    """Each token's index into `words`, shape (token_count,)."""
    counts: Ints
    """Each word's frequency, shape (word_count,)."""

    def count_flags(self, flags: Bools) -> Ints:
        """Return how many tokens of each word are set in `flags`, which has shape (token_count,)."""
        return np.bincount(self.ids[flags], minlength=len(self.words))

    def prune_rare_words(self, required_spans: Spans) -> tuple[Vocabulary, Ints]:
        """Return a vocabulary in which one unknown word replaces all rare words outside `required_spans`.

        Also returns each remaining word's original index. Only a large vocabulary is pruned: most of its words are
        noise that no candidate contains.
        """
        is_retained = (self.counts >= _MIN_WORD_COUNT) | (len(self.words) <= _MAX_UNPRUNED_WORDS)
        is_retained[required_spans.gather_padded(self.ids)] = is_retained[0] = True
        if is_retained.all():
            return self, np.arange(len(is_retained))
        unknown_id = int(np.argmin(is_retained))
        is_retained[unknown_id] = True
        new_ids = np.cumsum(is_retained, dtype=np.int32) - 1
        new_ids[~is_retained] = new_ids[unknown_id]
        old_ids, counts = np.flatnonzero(is_retained), np.bincount(new_ids, self.counts).astype(np.int64)
        words = [_UNKNOWN_WORD if old_id == unknown_id else self.words[old_id] for old_id in old_ids.tolist()]
        return Vocabulary(words, new_ids[self.ids], counts), old_ids


def factorize_strings(strings: Iterable[str]) -> tuple[Ints, list[str]]:
    """Return an ID for each of `strings`, and the distinct strings that the IDs index, in order of first occurrence."""
    ids: dict[str, int] = defaultdict(count().__next__)
    return np.fromiter(map(ids.__getitem__, strings), np.int64), list(ids)


def build_vocabulary(tokens: Tokens) -> Vocabulary:
    """Return the vocabulary of `tokens`."""
    ids_by_spelling, words = factorize_strings(map(fold_text, tokens.spellings))
    ids = ids_by_spelling.astype(np.int32)[tokens.ids]
    return Vocabulary(words, ids, np.bincount(ids))


@dataclass(frozen=True)
class _WordSequences:
    """The corpus as lists of words, streamed. gensim iterates over it once per epoch."""

    vocabulary: Vocabulary

    def __iter__(self) -> Iterator[list[str]]:
        words, ids = np.array(self.vocabulary.words, dtype=object), self.vocabulary.ids
        for start in range(0, len(ids), _SEQUENCE_TOKENS):
            yield words[ids[start : start + _SEQUENCE_TOKENS]].tolist()


def train_skip_gram(vocabulary: Vocabulary, *, dimensions: int, window: int, seed: int) -> Floats:
    """Return skip-gram vectors (Mikolov et al. 2013) for `vocabulary`, shape (word_count, `dimensions`).

    `window` is the context size in tokens on each side. Training uses one thread, so `seed` determines the result.
    """
    # About two million tokens in all: many epochs for a small corpus, and one for a large one.
    epochs = int(np.clip(2_000_000 // len(vocabulary.ids), 1, 15))
    model = Word2Vec(vector_size=dimensions, window=window, sg=1, min_count=1, workers=1, seed=seed)
    model.build_vocab_from_freq(dict(zip(vocabulary.words, vocabulary.counts.tolist(), strict=True)))
    model.train(_WordSequences(vocabulary), total_words=len(vocabulary.ids), epochs=epochs)
    return np.asarray(model.wv.vectors[[model.wv.key_to_index[word] for word in vocabulary.words]])

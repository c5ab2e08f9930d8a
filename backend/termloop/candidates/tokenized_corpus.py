"""A tokenized and classified corpus, and the chunks of it that extractors process."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from termloop.candidates.concordance import Concordance
from termloop.nlp.normalizer import compute_hash_factors, hash_keys
from termloop.nlp.sentences import Sentences, find_sentences
from termloop.nlp.spans import Spans
from termloop.nlp.token_classes import ClassifiedTokens, TokenClass
from termloop.nlp.tokenizer import Tokens
from termloop.type_aliases import Hashes, Ints


@dataclass(frozen=True)
class CorpusChunk:
    """Consecutive lines, including both enclosing newlines. Token indices are relative to the chunk.

    It holds no corpus text, so it is cheap to send to a worker.
    """

    lang: str
    concordance: Concordance
    classes: Ints
    """A `TokenClass`, shape (token_count,)."""
    tags: Ints | None
    """A `Tag`, shape (token_count,). None without a tagger."""
    single_token_keys: Hashes
    """The hashed key of each spelling as a complete term, where case can matter, shape (spelling_count,)."""

    def compute_keys(self, spans: Spans) -> Hashes:
        """Return the hash of `Normalizer.compute_key` for each of `spans`, shape (span_count,)."""
        ids = self.concordance.ids
        keys = spans.compute_hashes(ids, self.concordance.hashes, self.concordance.hash_factors)
        unigrams = np.flatnonzero(spans.length == 1)
        keys[unigrams] = self.single_token_keys[ids[spans.first[unigrams]]]
        return keys


@dataclass(frozen=True)
class TokenizedCorpus:
    """The tokens of a corpus with their classes and tags, and the structures derived from them on demand."""

    tokens: Tokens
    classified: ClassifiedTokens
    tags: Ints | None
    """A `Tag`, shape (token_count,). None without a tagger."""

    @cached_property
    def sentences(self) -> Sentences:
        """The sentences of the corpus."""
        return find_sentences(self.tokens, self.classified)

    @cached_property
    def concordance(self) -> Concordance:
        """The concordance of the corpus."""
        spelling_keys = list(map(self.classified.normalizer.compute_spelling_key, self.tokens.spellings))
        return Concordance(
            ids=self.tokens.ids,
            starts=self.tokens.starts,
            is_word=self.classified.classes == TokenClass.WORD,
            readability=self.sentences.readability,
            definition_lengths=self.sentences.definition_lengths,
            lengths=np.fromiter(map(len, self.tokens.spellings), np.int32),
            hashes=hash_keys(spelling_keys),
            hash_factors=compute_hash_factors(spelling_keys),
        )

    def get_chunk(self, start: int, end: int) -> CorpusChunk:
        """Return a view of the tokens with indices in [`start`, `end`). The first and the last must be newlines."""
        token_arrays = {name: getattr(self.concordance, name)[start:end] for name in Concordance.TOKEN_FIELDS}
        concordance, classes = replace(self.concordance, **token_arrays), self.classified.classes[start:end]
        tags = None if self.tags is None else self.tags[start:end]
        return CorpusChunk(self.classified.normalizer.lang, concordance, classes, tags, self._single_token_keys)

    @cached_property
    def _single_token_keys(self) -> Hashes:
        spellings, normalizer, keys = self.tokens.spellings, self.classified.normalizer, self.concordance.hashes.copy()
        acronym_ids = [i for i, spelling in enumerate(spellings) if spelling.removesuffix("s") in normalizer.acronyms]
        keys[acronym_ids] = hash_keys(normalizer.compute_key(spellings[i]) for i in acronym_ids)
        return keys

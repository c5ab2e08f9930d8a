"""Part-of-speech tags for Termloop's tokens, from a trained spaCy pipeline."""

from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise

import numpy as np
lazy import spacy
lazy from spacy.language import Language
lazy from spacy.parts_of_speech import IDS
lazy from spacy.tokens import Doc

from termloop.errors import TermloopError
from termloop.nlp.tokenizer import Tokens
from termloop.type_aliases import Ints

_MAX_SEGMENT_TOKENS = 400


class Tag(IntEnum):
    """A coarse part of speech."""

    OTHER = 0
    NOUN = 1
    ADJECTIVE = 2
    VERB = 3
    ADVERB = 4
    ADPOSITION = 5
    DETERMINER = 6
    NUMERAL = 7


# The Universal Dependencies tags of each `Tag`, in its order. Any tag that is not listed is also `Tag.OTHER`.
_UNIVERSAL_TAGS = (["X"], ["NOUN", "PROPN"], ["ADJ"], ["VERB", "AUX"], ["ADV"], ["ADP"], ["DET"], ["NUM"])


@lru_cache(1)
def load_tagger(name: str, lang: str) -> Language:
    """Return the spaCy pipeline `name`, a package or directory. Raise `TermloopError` unless it can tag `lang`."""
    try:
        nlp = spacy.load(name, exclude=["parser", "ner", "lemmatizer", "senter"])
    except (OSError, TypeError, AttributeError) as error:
        raise TermloopError(
            f"The tagger {name!r} is not installed. Run `python -m spacy download {name}`, give the directory of "
            "a spaCy pipeline, or leave out --tagger."
        ) from error
    if nlp.lang != lang:
        raise TermloopError(f"The tagger {name!r} is for {nlp.lang!r}, not {lang!r}. Change --lang or --tagger.")
    if not {"tagger", "morphologizer"} & set(nlp.pipe_names):
        raise TermloopError(f"The pipeline {name!r} does not tag parts of speech. Give one that does.")
    return nlp


def tag_tokens(tokens: Tokens, nlp: Language) -> Ints:
    """Return the `Tag` that the pipeline `nlp` assigns to each of `tokens`, shape (token_count,)."""
    tags_by_pos = np.zeros(max(IDS.values()) + 1, np.int8)
    for tag, names in zip(Tag, _UNIVERSAL_TAGS, strict=True):
        tags_by_pos[[IDS[name] for name in names]] = tag
    spaces = (np.roll(tokens.starts, -1) > tokens.ends).tolist()
    segments = list(_split_segments(tokens))
    docs = (Doc(nlp.vocab, [tokens.spellings[i] for i in tokens.ids[segment]], spaces[segment]) for segment in segments)
    tags = np.zeros(len(tokens.ids), np.int8)
    for segment, doc in zip(segments, nlp.pipe(docs, batch_size=64), strict=True):
        tags[segment] = tags_by_pos[doc.to_array("POS").astype(np.int64)]
    return tags


def _split_segments(tokens: Tokens) -> Iterator[slice]:
    """Yield a token slice per line, splitting long lines to bound the tagger's memory use."""
    newlines = np.flatnonzero(tokens.ids == tokens.ids[0]).tolist()
    for previous_end, end in pairwise(newlines):
        for start in range(previous_end + 1, end, _MAX_SEGMENT_TOKENS):
            yield slice(start, min(start + _MAX_SEGMENT_TOKENS, end))

"""Parallel tokenization and tagging: a map over shards of documents, and a merge."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np

from termloop.corpus.document import Document
from termloop.nlp.tagger import load_tagger, tag_tokens
from termloop.nlp.tokenizer import Tokens, load_blank_pipeline, tokenize_texts
from termloop.parallel import parallel_map
from termloop.type_aliases import Ints

# A shard takes a few seconds, which justifies a process. Its size is fixed, so results do not depend on the machine.
SHARD_CHARACTERS = 10_000_000
_TAGGER_SLOWDOWN = 25


class Tokenization(NamedTuple):
    """The tokens of some documents, with the data that only spaCy can provide."""

    tokens: Tokens
    tags: Ints | None
    """A `Tag`, shape (token_count,). None without a tagger."""
    stop_words: frozenset[str]
    """spaCy's stop words for the language."""


def tokenize_documents(documents: Sequence[Document], lang: str, tagger: str | None) -> Tokenization:
    """Return the tokens of `documents` in the language `lang`, tagged by the spaCy pipeline `tagger` if it is given."""
    texts = [document.text for document in documents]
    groups = list(_group_texts(texts, SHARD_CHARACTERS // (_TAGGER_SLOWDOWN if tagger else 1)))
    shards = parallel_map(partial(_tokenize_shard, lang=lang, tagger=tagger), groups, "processes")

    spelling_ids: dict[str, int] = defaultdict(count().__next__)
    ids, starts, tags, offset = [], [], [], 0
    for shard, shard_tags, _ in shards:
        # The leading newline of a shard duplicates the trailing newline of the previous shard.
        new_tokens = slice(1 if offset else 0, None)
        ids.append(np.fromiter(map(spelling_ids.__getitem__, shard.spellings), np.int32)[shard.ids[new_tokens]])
        starts.append(shard.starts[new_tokens] + np.int32(offset))
        tags += [] if shard_tags is None else [shard_tags[new_tokens]]
        offset += int(shard.starts[-1])
    tokens = Tokens.from_texts(texts, list(spelling_ids), np.concatenate(ids), np.concatenate(starts))
    return Tokenization(tokens, np.concatenate(tags) if tags else None, shards[0].stop_words)


def _group_texts(texts: Sequence[str], shard_characters: int) -> Iterator[list[str]]:
    """Yield at least one group of consecutive `texts`. The groups have about equal numbers of characters."""
    total_size = sum(map(len, texts))
    target_size = total_size / (total_size // shard_characters + 1)
    group, group_size = list[str](), 0
    for text in texts:
        if group_size > target_size:
            yield group
            group, group_size = [], 0
        group.append(text)
        group_size += len(text)
    yield group


def _tokenize_shard(texts: list[str], lang: str, tagger: str | None) -> Tokenization:
    """Tokenize and tag `texts` in a worker. The result omits `Tokens.text`, which the caller can rebuild."""
    nlp, tagger_nlp = load_blank_pipeline(lang), load_tagger(tagger, lang) if tagger else None
    tokens = tokenize_texts(texts, nlp)
    tags = tag_tokens(tokens, tagger_nlp) if tagger_nlp else None
    return Tokenization(replace(tokens, text=""), tags, frozenset(nlp.Defaults.stop_words))

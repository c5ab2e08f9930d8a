"""Finding a project's terms in any text, and selecting which to highlight.

Offsets count code points of the text exactly as it was given, which need not be normalized or from the documents.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from types import MappingProxyType

import numpy as np
import regex

from termloop.candidates.index import CandidateIndex
from termloop.corpus.document import normalize_term
from termloop.nlp.normalizer import HYPHENS, WORD_PATTERN, compute_hash_factors, fold_text, hash_keys
from termloop.nlp.spans import filter_overlaps, find_sorted
from termloop.project.training import PRE_TICK_THRESHOLD
from termloop.project.verdicts.decisions import Decisions, Status
from termloop.project.verdicts.submissions import MAX_TERM_LENGTH
from termloop.type_aliases import Floats, Hashes, Ints

_UNSPACED_SCRIPTS = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_LETTERS = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED_SCRIPTS}][[\p{{L}}\p{{N}}\p{{M}}]--{_UNSPACED_SCRIPTS}]*+"
_LINE_BREAKS = "\n\r\v\f\x85\u2028\u2029"
# A URL, a word such as "run-to-empty", "1.5" or "CD4+", a line break, or any other visible character.
_TOKEN_PATTERN = (
    r"(?:https?://|www\.)[!-~]++"
    rf"|{_LETTERS}(?:(?:[{HYPHENS}_@\p{{Cf}}]++|(?<=\d)[.,](?=\d)){_LETTERS}){{,50}}+[+#]*+"
    rf"|[{_LINE_BREAKS}]|[^\s\p{{Cf}}\p{{Cc}}]\p{{M}}*+"
)
_MAX_TERM_TOKENS = 24


@dataclass(frozen=True)
class Mention:
    """An occurrence of a term at `text[start:end]`."""

    start: int
    end: int
    key: int
    probability: float
    accepted: bool
    """True for an accepted term, and False for a prediction."""


class TermMatcher:
    """Finds accepted terms and probable unjudged candidates."""

    def __init__(
        self,
        index: CandidateIndex,
        probabilities: Floats,
        decisions: Decisions,
        threshold: float = PRE_TICK_THRESHOLD,
        new_terms: Mapping[str, float] = MappingProxyType({}),
    ) -> None:
        """Match the terms that `decisions` accepts, and unjudged candidates of `index` from `threshold` up.

        `probabilities` has shape (candidate_count,). `new_terms` are the probabilities of phrases that `index` lacks.
        """
        self._new_terms = dict(zip(index.compute_keys(list(new_terms)).tolist(), new_terms.items(), strict=True))
        self._index, self._probabilities, self._decisions, self._threshold = index, probabilities, decisions, threshold

    def find_mentions(self, texts: Sequence[str]) -> list[list[Mention]]:
        """Return the mentions in each of `texts`, including nested ones, with offsets relative to that text."""
        match_phrase = cache(self._match_phrase)
        mentions: list[list[Mention]] = [[] for _ in texts]
        text_starts = np.cumsum([0, *(len(text) + 1 for text in texts)])
        for spans in self._iter_hash_matches("\n".join(texts)):
            text_ids = text_starts.searchsorted(spans[:, 0], "right") - 1
            local_spans = (spans - text_starts[text_ids, None]).tolist()
            for text_id, (start, end) in zip(text_ids.tolist(), local_spans, strict=True):
                match = match_phrase(texts[text_id][start:end]) if end - start <= MAX_TERM_LENGTH else None
                if match:
                    mentions[text_id].append(Mention(start, end, match.key, match.probability, match.accepted))
        return mentions

    def _iter_hash_matches(self, text: str) -> Iterator[Ints]:
        """For each n, yield the offsets of the n-grams within a line whose hash is a target, shape (span_count, 2)."""
        spelling_ids: dict[str, int] = {}
        tokens = regex.finditer(_TOKEN_PATTERN, text + "\n", regex.V1)
        rows = ((*token.span(), spelling_ids.setdefault(token[0], len(spelling_ids))) for token in tokens)
        starts, ends, ids = np.fromiter(rows, np.dtype((np.int32, 3))).T
        compute_key = self._index.normalizer.compute_spelling_key
        keys = [compute_key(normalize_term(spelling[:MAX_TERM_LENGTH])) for spelling in spelling_ids]
        token_hashes, factors = hash_keys(keys), compute_hash_factors(keys)
        is_inline = np.array([spelling not in _LINE_BREAKS for spelling in spelling_ids])
        first_tokens, hashes = np.arange(len(ids)), np.zeros(len(ids), np.uint64)
        for offset in range(_MAX_TERM_TOKENS):
            is_extendable = is_inline[ids[first_tokens + offset]]
            first_tokens, hashes = first_tokens[is_extendable], hashes[is_extendable]
            hashes = hashes * factors[ids[first_tokens + offset]] + token_hashes[ids[first_tokens + offset]]
            matches = first_tokens[find_sorted(self._target_hashes, hashes) >= 0]
            yield np.c_[starts[matches], ends[matches + offset]]

    @cached_property
    def _target_hashes(self) -> Hashes:
        """Sorted: the keys of the terms to match, and the hashes of the spellings whose key is not their own."""
        index = self._index
        special_forms = [*index.split_forms, *index.acronyms, *(acronym + "s" for acronym in index.acronyms)]
        regrouped = hash_keys([*index.aliases, *map(index.normalizer.compute_spelling_key, special_forms)])
        accepted = (decision.key for decision in self._decisions.filter_status(Status.ACCEPTED))
        others = np.array([*accepted, *self._new_terms], np.uint64)
        return np.sort(np.concatenate([index.keys[self._probabilities >= self._threshold], others, regrouped]))

    def _match_phrase(self, phrase: str) -> Mention | None:
        """Return the mention that covers all of `phrase`; None if `phrase` is not a spelling of a term to match."""
        index, term = self._index, normalize_term(phrase)
        keys = index.compute_keys([term])
        key, candidate = keys.item(), find_sorted(index.keys, keys).item()
        decision = self._decisions.by_key.get(key)
        if decision:
            probability, forms = float(decision.status == Status.ACCEPTED), [decision.term]
        elif candidate >= 0:
            probability, forms = self._probabilities.item(candidate), []
        else:
            form, probability = self._new_terms.get(key, ("", 0.0))
            forms = [form]
        if not probability or probability < self._threshold:
            return None
        # A key ignores spaces, but "a trial" is not "atrial": some form must have at least as many words.
        if " " in term:
            forms += index.get_forms(candidate) if candidate >= 0 else ()
            word_count = len(WORD_PATTERN.findall(fold_text(term)))
            if all(len(WORD_PATTERN.findall(fold_text(form))) < word_count for form in forms):
                return None
        return Mention(0, len(phrase), key, probability, decision is not None)


def select_highlights(mentions: Sequence[Mention]) -> list[Mention]:
    """Return the non-overlapping `mentions` from `PRE_TICK_THRESHOLD` up, in text order.

    Of two that overlap, the longer is kept, and then the more probable.
    """
    likely = [mention for mention in mentions if mention.probability >= PRE_TICK_THRESHOLD]
    likely.sort(key=lambda mention: (mention.start - mention.end, -mention.probability, mention.start))
    return [likely[position] for position in filter_overlaps([m.start for m in likely], [m.end for m in likely])]

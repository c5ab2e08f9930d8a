"""Greedy selection of the passages with the highest expected gain per character read."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import regex

from termloop.candidates.contexts import Context
from termloop.candidates.index import CandidateIndex
from termloop.nlp.normalizer import fold_text
from termloop.nlp.spans import find_sorted
from termloop.project.review.scheduler import select_candidates
from termloop.project.review.tasks import TaskRecord, TaskState
from termloop.project.review.term_matcher import Mention, TermMatcher, select_highlights
from termloop.project.training import TrainedModel
from termloop.project.verdicts.decisions import Decisions

MAX_PASSAGE_LENGTH = 400
"""In characters."""
TARGET_PASSAGE_LENGTH = 160
"""Sentences are appended to a passage until it has this many characters."""
_POOL_SIZES = (100, 400, 1600)
"""The numbers of candidates whose contexts are scored. The next size is used only if too few passages result."""
_MIN_PROBABILITY = 0.2
"""Less probable candidates add no gain. On ACTER, 0.05 selected no better."""
_TASK_OVERHEAD = 60
"""The cost of opening and submitting a task, in characters read."""
_CLAUSE_END = regex.compile(r"[\n.!?。]")
_WORD = regex.compile(r"\p{Han}|[[\p{L}\p{M}]--\p{Han}]+", regex.V1)

type _Shingles = set[tuple[str, ...]]


@dataclass(frozen=True)
class Passage:
    """Consecutive sentences of one document, in which an annotator marks terms."""

    text: str
    source: str
    page: int | None
    terms: tuple[str, ...]
    """The unjudged candidates that it was selected for."""


def select_passages(
    index: CandidateIndex,
    model: TrainedModel,
    decisions: Decisions,
    tasks: Sequence[TaskRecord],
    count: int,
    strategy: str,
    seed: int,
) -> list[Passage]:
    """Return up to `count` passages of `index`, the most useful first, that repeat none of the earlier `tasks`.

    Only the contexts of the candidates that `strategy` selects, given `model`, `decisions` and `seed`, are scored.
    """
    matcher = TermMatcher(index, model.probabilities, decisions, _MIN_PROBABILITY)
    seen = _compute_shingles(task.passage for task in tasks if task.passage)
    open_keys = _get_task_keys(index, tasks, {TaskState.OPEN})
    queried_keys = _get_task_keys(index, tasks, {TaskState.OPEN, TaskState.ANSWERED, TaskState.SKIPPED})
    passages: list[Passage] = []
    for pool_size in _POOL_SIZES:
        if len(passages) >= count:
            break
        queried = find_sorted(index.keys, np.array(list(queried_keys), np.uint64))
        excluded = np.union1d(queried[queried >= 0], decisions.judged)
        pool = select_candidates(index, model, excluded, pool_size, strategy, seed)
        spans = dict.fromkeys(map(tuple, index.context_spans[pool, :, :2].reshape(-1, 2).tolist()))
        proposals = _build_proposals(index, matcher, spans, seen)
        proposals.sort(key=lambda proposal: proposal.compute_utility(queried_keys))
        while proposals and len(passages) < count:
            best = proposals.pop()
            if best.highlighted_keys.isdisjoint(open_keys) and not any(_is_duplicate(s, seen) for s in best.sentences):
                keys = [key for key in best.gains if key not in open_keys]
                passages.append(best.build_passage(keys, index))
                seen |= _compute_shingles([passages[-1].text])
                open_keys.update(keys)
                queried_keys.update(keys)
                proposals.sort(key=lambda proposal: proposal.compute_utility(queried_keys))
    return passages


class _Proposal:
    """A possible passage, with the expected gain from each unjudged candidate in it."""

    def __init__(self, sentences: list[str], offset: int, mentions: list[Mention], index: CandidateIndex) -> None:
        """`offset` is a position within `sentences` in the text of `index`. `mentions` are those of `sentences`."""
        self.sentences, self._offset = sentences, offset
        self.highlighted_keys = {mention.key for mention in select_highlights(mentions) if not mention.accepted}
        probabilities = {mention.key: mention.probability for mention in mentions if not mention.accepted}
        frequencies = index.frequency[index.keys.searchsorted(np.array(list(probabilities), np.uint64))]
        # A candidate that is not highlighted gets a verdict only if it is a term, which has the probability p.
        self.gains: dict[int, float] = {
            key: p * (1 - p) * weight * (1 if key in self.highlighted_keys else p)
            for (key, p), weight in zip(probabilities.items(), (1 + 0.3 * np.log(frequencies)).tolist(), strict=True)
        }

    def compute_utility(self, queried_keys: Collection[int]) -> float:
        """Return the gain per character read, from the candidates that are not among `queried_keys`."""
        cost = sum(map(len, self.sentences)) + _TASK_OVERHEAD
        return sum(gain for key, gain in self.gains.items() if key not in queried_keys) / cost

    def build_passage(self, keys: Sequence[int], index: CandidateIndex) -> Passage:
        """Return the passage, with the candidates of `index` that have these `keys` as its terms."""
        _, document, page = index.pages[bisect_right(index.pages[:, 0], self._offset) - 1].tolist()
        terms = map(index.get_term, index.keys.searchsorted(np.array(keys, np.uint64)).tolist())
        return Passage("".join(self.sentences).strip(), index.source_labels[document], page or None, tuple(terms))


def _build_proposals(
    index: CandidateIndex, matcher: TermMatcher, spans: Iterable[tuple[int, ...]], seen: _Shingles
) -> list[_Proposal]:
    """Return one proposal for each distinct text around the (start, end) `spans`. An end of 0 is padding."""
    expanded = ((_expand_span(index, start, end, seen), start) for start, end in spans if end)
    by_text = {"".join(sentences): (sentences, start) for sentences, start in expanded if sentences}
    matched = zip(by_text.values(), matcher.find_mentions(list(by_text)), strict=True)
    return [_Proposal(sentences, start, mentions, index) for (sentences, start), mentions in matched]


def _expand_span(index: CandidateIndex, start: int, end: int, seen: _Shingles) -> list[str]:
    """Return the sentence around `start:end` and its successors in the document; nothing if it is a duplicate."""
    text, starts = index.text, index.sentence_starts
    # `searchsorted` would convert the whole array for each Python integer.
    next_sentence = bisect_left(starts, end)
    left, right = starts.item(bisect_right(starts, start) - 1), starts.item(next_sentence)
    if right - left > MAX_PASSAGE_LENGTH:
        margin = max(MAX_PASSAGE_LENGTH - (end - start) - 2, 0) // 2
        before, after = text[max(left, start - margin - 1) : start], text[end : min(right, end + margin + 1)]
        excerpt = str(Context(before, text[start:end], after, "").truncate(margin))
        return [] if _is_duplicate(excerpt, seen) else [excerpt]
    if _is_duplicate(text[left:right], seen):
        return []
    sentences, document = [text[left:right]], bisect_right(index.document_starts, left)
    for sentence_end in map(starts.item, range(next_sentence + 1, len(starts))):
        is_full = right - left >= TARGET_PASSAGE_LENGTH or sentence_end - left > MAX_PASSAGE_LENGTH
        if is_full or bisect_right(index.document_starts, right) > document:
            break
        sentence, right = text[right:sentence_end], sentence_end
        if _is_duplicate(sentence, seen) or _is_duplicate(sentence, _compute_shingles(sentences)):
            break
        sentences.append(sentence)
    return sentences


def _compute_shingles(texts: Iterable[str]) -> _Shingles:
    """Return the word trigrams of each clause, or all of a shorter clause, ignoring case, numbers and punctuation."""
    shingles: _Shingles = set()
    for words in (_WORD.findall(clause) for text in texts for clause in _CLAUSE_END.split(fold_text(text))):
        shingles.update(zip(words, words[1:], words[2:], strict=False) if len(words) > 2 else [tuple(words)])
    return shingles - {()}


def _is_duplicate(sentence: str, seen: _Shingles) -> bool:
    """Return whether at least half of the shingles of `sentence` are in `seen`."""
    shingles = _compute_shingles([sentence])
    return 2 * len(shingles & seen) >= len(shingles)


def _get_task_keys(index: CandidateIndex, tasks: Sequence[TaskRecord], states: Collection[TaskState]) -> set[int]:
    return set(index.compute_keys([term for task in tasks if task.state in states for term in task.terms]).tolist())

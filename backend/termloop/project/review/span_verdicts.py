"""Verdicts from the spans marked in a passage. They depend on what was shown, never on later decisions."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from termloop.candidates.index import CandidateIndex
from termloop.corpus.document import normalize_term
from termloop.project.review.tasks import TaskRecord
from termloop.project.review.term_matcher import TermMatcher
from termloop.project.verdicts.decisions import Decisions
from termloop.project.verdicts.submissions import MAX_TERM_LENGTH, Answer
from termloop.project.verdicts.writer import merge_spellings
from termloop.type_aliases import Ints

_OPENING_DELIMITERS, _CLOSING_DELIMITERS = "([“‘«\"'", ")]”’»\"'"
# The last period of "U.S." is not matched.
_OUTER_PUNCTUATION = re.compile(r"^(?:[\s,;:!?…]|\.(?=\s))+|(?:[\s,;:!?…。，]|(?<!\.[^\W\d])\.)+$")


class ShownSpan(NamedTuple):
    """A highlight that the passage opened with."""

    start: int
    end: int
    accepted: bool
    """True if its term was accepted at the time, and False if it was a prediction."""


def derive_span_answers(
    text: str, shown: Sequence[ShownSpan], marks: Collection[tuple[int, int]], index: CandidateIndex
) -> list[Answer]:
    """Return the answers that the submitted `marks` imply, given the `shown` highlights: one for each key of `index`.

    Marks are (start, end) in code points of `text`. A mark is a yes, and a predicted highlight that no mark overlaps is
    a no; of the two, the yes wins. A predicted highlight that was left unchanged is not explicit. A term that was shown
    as accepted gets no answer, because confirming it is not an independent opinion.
    """
    removed = [span for span in shown if not any(start < span.end and span.start < end for start, end in marks)]
    by_term = {_trim_term(text[span.start : span.end]): False for span in removed}
    by_term |= {_trim_term(text[start:end]): True for start, end in sorted(marks)}
    shown_offsets = {(span.start, span.end) for span in shown}
    added = {_trim_term(text[start:end]) for start, end in marks if (start, end) not in shown_offsets}
    answers = [Answer(term, accepted, not accepted or term in added) for term, accepted in by_term.items() if term]
    answers.sort(key=lambda answer: answer.accepted and not answer.is_explicit)
    accepted_keys = index.compute_keys([_trim_term(text[s.start : s.end]) for s in shown if s.accepted]).tolist()
    return [answer for key, answer in merge_spellings(answers, index).items() if key not in accepted_keys]


def find_unmarked_candidates(tasks: Sequence[TaskRecord], index: CandidateIndex, decisions: Decisions) -> Ints:
    """Return the unjudged candidates of `index` that occur outside any accepted term in the passages of `tasks`.

    Only passages with a verdict that counts in `decisions` are searched. A round needs these implicit negatives:
    annotators mark missed terms but never missed non-terms, so the verdicts alone are biased toward acceptance.
    """
    origins = {verdict.origin for decision in decisions.by_key.values() for verdict in decision.verdicts.values()}
    texts = [task.passage for task in tasks if task.passage and task.origin in origins]
    keys = set()
    for mentions in TermMatcher(index, np.ones(len(index)), decisions).find_mentions(texts) if texts else ():
        terms = [mention for mention in mentions if mention.accepted]
        keys |= {m.key for m in mentions if not any(term.start <= m.start and m.end <= term.end for term in terms)}
    return index.keys.searchsorted(np.array(sorted(keys - decisions.sent_back_by_key.keys()), np.uint64))


def _trim_term(selection: str) -> str:
    """Return `selection` without the surrounding punctuation that a mouse drag includes; empty if it is no term."""
    term, previous = normalize_term(selection), ""
    if len(term) > MAX_TERM_LENGTH or not any(map(str.isalpha, term)):
        return ""
    while term != previous:
        previous, term = term, _OUTER_PUNCTUATION.sub("", term)
        for opening, closing in zip(_OPENING_DELIMITERS, _CLOSING_DELIMITERS, strict=True):
            inner = term.removeprefix(opening).removesuffix(closing)
            if opening not in inner and closing not in inner:
                term = inner
    return term

"""Passages marked from the gold list: selected passages against random ones, for the same number of words read."""

from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from benchmarks.corpora import prepare_quick_features
from benchmarks.reporting import format_mean_std, format_table
from termloop import Settings
from termloop.constants import DEFAULT_STRATEGY
from termloop.project.review.passage_selection import MAX_PASSAGE_LENGTH, TARGET_PASSAGE_LENGTH, select_passages
from termloop.project.review.span_verdicts import ShownSpan, derive_span_answers, find_unmarked_candidates
from termloop.project.review.tasks import TaskRecord, TaskState
from termloop.project.review.term_matcher import TermMatcher, select_highlights
from termloop.project.training import train_model
from termloop.project.verdicts.decisions import Verdict, aggregate_verdicts
from termloop.project.verdicts.submissions import SourceKind

SEEDS = range(3)
WORD_BUDGETS = (0, 1000, 2500, 5000)
BATCH_SIZE = 20


class Variant(NamedTuple):
    is_random: bool = False
    miss_rate: float = 0
    """The probability that the annotator does not mark a term that has no highlight."""
    train_on_unmarked: bool = True


VARIANTS = {
    "Chosen passages": Variant(),
    "Random passages": Variant(is_random=True),
    "Chosen; half of the missed terms overlooked": Variant(miss_rate=0.5),
    "Chosen; learning from verdicts alone": Variant(train_on_unmarked=False),
}


def build_tables(workspace):
    """Return the table "passages", measured in `workspace`."""
    rows = [row for rows in workspace.map_parallel(_score_set, ["htfl en", "corp en"]).values() for row in rows]
    headings = ["Set", "Reading", *(f"F1 at {budget:,} words" for budget in WORD_BUDGETS)]
    return {"passages": format_table(headings, rows)}


def _score_set(workspace, name):
    (analysis, oracle), rows = prepare_quick_features(workspace, name), []
    for title, variant in VARIANTS.items():
        runs = [_simulate_marking(analysis, oracle, Settings(seed=seed), variant) for seed in SEEDS]
        rows.append([name, title, *map(format_mean_std, np.transpose(runs))])
    return rows


def _simulate_marking(analysis, oracle, settings: Settings, variant: Variant):
    """Return list F1 at each of `WORD_BUDGETS`. The annotator marks the longest gold term at each position."""
    index, rng = analysis.index, np.random.default_rng(settings.seed)
    gold_matcher = TermMatcher(index, oracle.is_term.astype(float), aggregate_verdicts([], index))
    random_passages = iter(rng.permutation(_split_passages(index)).tolist())
    verdicts, tasks, f1_scores, word_count = [], [], [], 0
    while True:
        decisions = aggregate_verdicts(verdicts, index)
        unmarked = find_unmarked_candidates(tasks, index, decisions) if variant.train_on_unmarked else None
        model = train_model(analysis.features, decisions.labels, settings, "cpu", unmarked)
        if word_count >= WORD_BUDGETS[len(f1_scores)]:
            f1_scores.append(oracle.compute_list_f1(model.probabilities >= model.threshold))
        if len(f1_scores) == len(WORD_BUDGETS):
            return f1_scores
        if variant.is_random:
            batch = dict.fromkeys(islice(random_passages, BATCH_SIZE), ())
        else:
            passages = select_passages(index, model, decisions, tasks, BATCH_SIZE, DEFAULT_STRATEGY, settings.seed)
            batch = {passage.text: passage.terms for passage in passages}
        predictions = TermMatcher(index, model.probabilities, decisions).find_mentions(list(batch))
        for text, predicted, expected in zip(batch, predictions, gold_matcher.find_mentions(list(batch)), strict=True):
            shown = [ShownSpan(span.start, span.end, span.accepted) for span in select_highlights(predicted)]
            shown_offsets = {(span.start, span.end) for span in shown}
            gold_offsets = [(span.start, span.end) for span in select_highlights(expected)]
            marks = [span for span in gold_offsets if span in shown_offsets or rng.random() >= variant.miss_rate]
            origin = str(len(tasks))
            for answer in derive_span_answers(text, shown, marks, index):
                verdicts.append(Verdict(answer.term, answer.accepted, "gold", SourceKind.TASK, origin, "", len(tasks)))
            tasks.append(TaskRecord(origin, batch[text], TaskState.ANSWERED, passage=text))
            word_count += len(text.split())
            if word_count >= WORD_BUDGETS[len(f1_scores)]:
                break


def _split_passages(index):
    """Return the text of `index` in consecutive passages of whole sentences, except those that are too long."""
    offsets = [1]
    for start in index.sentence_starts.tolist():
        if start - offsets[-1] >= TARGET_PASSAGE_LENGTH:
            offsets.append(start)
    return [index.text[start:end].strip() for start, end in pairwise(offsets) if end - start <= MAX_PASSAGE_LENGTH]

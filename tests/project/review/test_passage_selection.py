from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from support import MANUAL, OFFLINE_SETTINGS
from termloop import Document, Project
from termloop.project.review import passage_selection
from termloop.project.review.passage_selection import MAX_PASSAGE_LENGTH, select_passages
from termloop.project.review.tasks import TaskRecord, TaskState
from termloop.project.review.term_matcher import TermMatcher


def run_selection(project, count, earlier_passages=(), state=TaskState.OPEN, overrides=None):
    """Candidates that are not in `overrides` have the probability 0.01; without `overrides`, all have 0.5."""
    index = project.snapshot.index
    probabilities = np.full(len(index), 0.01 if overrides else 0.5)
    probabilities[index.find_candidates(list(overrides or {}))] = list((overrides or {}).values())
    model = replace(project.trainer.get_model(), probabilities=probabilities)
    tasks = [
        TaskRecord(f"sheet:{number}", passage.terms, state, passage=passage.text)
        for number, passage in enumerate(earlier_passages)
    ]
    return select_passages(index, model, project.verdicts.get_decisions(), tasks, count, "learn", 0)


@pytest.fixture
def create_project(tmp_path):
    def create(*texts):
        return Project.create(
            [Document(f"{number}.txt", text) for number, text in enumerate(texts)], tmp_path / "p", OFFLINE_SETTINGS
        )

    return create


def test_uncertain_candidates_come_first_and_judged_ones_add_no_gain(project):
    overrides = {"micrometer": 0.55, "cavitation": 0.99, "annual ring": 0.9}
    assert "micrometer" in run_selection(project, 1, overrides=overrides)[0].terms
    project.record({"micrometer": True})
    (passage,) = run_selection(project, 1, overrides=overrides)
    assert passage.terms == ("annual ring",)
    assert passage.text in MANUAL[passage.source]


def test_frequent_candidates_and_short_passages_come_first(create_project):
    project = create_project(
        "We saw a gasket there.",
        "It is the flange.",
        "They had a flange too.",
        "It may be that there was, before all of this and after it as well, a spigot.",
    )
    passages = run_selection(project, 3, overrides=dict.fromkeys(["gasket", "flange", "spigot"], 0.6))
    assert [passage.terms for passage in passages] == [("flange",), ("gasket",), ("spigot",)]


def test_open_passages_share_no_candidate(project):
    first = run_selection(project, 2)
    passages = first + run_selection(project, 20, first)
    assert len(passages) > 2
    assert all(set(left.terms).isdisjoint(right.terms) for left, right in combinations(passages, 2))


@pytest.mark.parametrize("state", [TaskState.ANSWERED, TaskState.SKIPPED, TaskState.UNREAD])
def test_every_sentence_is_selected_exactly_once(project, state):
    assigned = []
    while batch := run_selection(project, 2, assigned, state):
        assigned += batch
    sentences = [sentence for text in MANUAL.values() for sentence in text.replace("\n", " ").split(". ")]
    assert [sum(sentence in passage.text for passage in assigned) for sentence in sentences] == [1] * len(sentences)


def test_a_near_duplicate_is_not_selected(create_project):
    sentence = "Before step {}, tighten the {} of the main pump with a calibrated torque wrench."
    project = create_project(
        *(sentence.format(number, part) for number, part in enumerate(["flange", "gland", "spigot"]))
    )
    first = run_selection(project, 5)
    assert len(first) == 1
    assert run_selection(project, 5, first, TaskState.ANSWERED) == []


def test_very_short_sentences_are_not_selected_twice(create_project):
    project = create_project("Fuel pump. Brake disc. Cavitation.")
    assert run_selection(project, 5, run_selection(project, 5), TaskState.UNREAD) == []


def test_one_sentence_repeated_gives_one_short_task(create_project, monkeypatch):
    project = create_project("The fuel pump feeds the engine. " * 20_000 + "A brake disc wears out.")
    matched_texts = []
    find_mentions = TermMatcher.find_mentions
    monkeypatch.setattr(
        TermMatcher, "find_mentions", lambda self, texts: matched_texts.extend(texts) or find_mentions(self, texts)
    )
    assert {passage.text for passage in run_selection(project, 9)} == {
        "The fuel pump feeds the engine.",
        "A brake disc wears out.",
    }
    assert len(matched_texts) < 20


def test_a_very_long_line_gives_short_tasks(create_project):
    words = ["".join(letters) for letters in np.random.default_rng(0).choice(list("aeiklmnoprt"), (600, 6))]
    project = create_project(" ".join(np.random.default_rng(0).choice(words, 3000)))
    passages = run_selection(project, 3, overrides=dict.fromkeys(words[:20], 0.6))
    assert len(passages) == 3
    assert all(
        len(passage.text) <= MAX_PASSAGE_LENGTH and passage.text.strip("…") in project.snapshot.index.text
        for passage in passages
    )


def test_a_larger_pool_is_used_when_the_first_gives_too_few_passages(project, monkeypatch):
    monkeypatch.setattr(passage_selection, "_POOL_SIZES", (1, 100))
    assert len(run_selection(project, 4)) == 4


def test_a_passage_names_its_page(tmp_path):
    document = Document("a.pdf", "It is so.\nThe fuel pump leaks.", (0, 10))
    (passage,) = run_selection(Project.create([document], tmp_path / "p", OFFLINE_SETTINGS), 1)
    assert (passage.text, passage.source, passage.page) == ("The fuel pump leaks.", "a.pdf", 2)

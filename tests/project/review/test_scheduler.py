"""Scheduling rules on a hand-built history. `test_questions.py` tests them through a project."""

import numpy as np
import pytest

from termloop import Project, Shares
from termloop.project.review.scheduler import QueryScheduler, ReviewHistory
from termloop.project.review.tasks import Purpose, TaskRecord, TaskState
from termloop.project.training import TrainedModel
from termloop.project.verdicts.decisions import Verdict, aggregate_verdicts

DISPUTE = [Verdict("impeller", True, "ann"), Verdict("impeller", False, "bob")]


@pytest.fixture(scope="module")
def index(template_directory):
    return Project(template_directory).snapshot.index


def build_scheduler(index, tasks=(), verdicts=(), reserved_terms=(), audit_share=0):
    """The most probable candidate is "impeller", and the least probable is "weekly"."""
    probabilities = np.linspace(0.1, 0.9, len(index))
    probabilities[index.find_candidates(["impeller", "weekly"])] = 0.99, 0.01
    model, history = TrainedModel(probabilities, 0.5), ReviewHistory(tasks, {}, reserved_terms)
    return QueryScheduler(index, aggregate_verdicts(verdicts, index), model, history, Shares(audit=audit_share), 0)


def build_skipped_tasks(skip_count, later_count, purpose=Purpose.TRAINING):
    skipped = TaskRecord("sheet:a", ("impeller",), TaskState.SKIPPED, purpose)
    return [skipped] * skip_count + [TaskRecord("sheet:b", (), TaskState.ANSWERED)] * later_count


def rank_terms(index, **options):
    batch = build_scheduler(index, **options).select_for_table(len(index), "harvest")
    return list(map(index.get_term, batch.training.tolist()))


@pytest.mark.parametrize(("skip_count", "later_count", "is_withheld"), [(1, 29, True), (1, 30, False), (2, 99, True)])
def test_one_skip_withholds_a_term_for_the_cooldown_and_two_permanently(index, skip_count, later_count, is_withheld):
    assert rank_terms(index, tasks=build_skipped_tasks(skip_count, later_count))[-1 if is_withheld else 0] == "impeller"
    tie_breaks = build_skipped_tasks(skip_count, later_count, Purpose.TIE_BREAK)
    groups = build_scheduler(index, tie_breaks, DISPUTE).find_requeries()
    assert [group.waiting_terms for group in groups] == ([] if is_withheld else [["impeller"]])


def test_a_skip_for_another_purpose_does_not_withhold_a_tie_break(index):
    (group,) = build_scheduler(index, build_skipped_tasks(2, 0), DISPUTE).find_requeries()
    assert (group.purpose, group.waiting_terms) == (Purpose.TIE_BREAK, ["impeller"])


def test_terms_of_unread_tasks_come_first_and_reserved_terms_last(index):
    terms = rank_terms(index, tasks=[TaskRecord("sheet:a", ("weekly",), TaskState.UNREAD)], reserved_terms=["impeller"])
    assert (terms[0], terms[-1]) == ("weekly", "impeller")


def test_only_the_first_sheets_use_the_balanced_strategy(index):
    def select(strategy, tasks=()):
        return build_scheduler(index, tasks).select_for_sheets(10, strategy).training.tolist()

    assert select("learn") == select("balanced")
    assert select("learn", build_skipped_tasks(0, 1)) != select("balanced", build_skipped_tasks(0, 1))


def test_audit_samples_fill_whole_sheets_but_any_part_of_a_table(index):
    scheduler = build_scheduler(index, audit_share=0.5)
    batches = scheduler.select_for_sheets(30, "learn"), scheduler.select_for_table(30, "learn")
    assert [(len(batch.training), len(batch.audit)) for batch in batches] == [(20, 10), (15, 15)]

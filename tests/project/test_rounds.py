import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from threading import Event

import numpy as np
import pytest

from support import (
    OFFLINE_SETTINGS,
    VERDICTS,
    mirror_sheet,
)
from termloop import (
    Project,
    progress,
)
from termloop.features.logits import logit
from termloop.project import rounds, training
from termloop.project.review.tasks import TaskRecord, TaskState


def test_only_changed_verdicts_trigger_a_round_and_listing_accepted_terms_never_does(project):
    project.record(VERDICTS)
    list(project.entries())
    assert project.rounds() == []
    assert not progress(project).model_is_current
    list(project.entries("predicted"))
    project.ask(5)
    list(project.entries("predicted"))
    (record,) = project.rounds()
    assert (record.accepted, record.rejected, record.settings) == (7, 7, asdict(OFFLINE_SETTINGS))
    assert project.trainer.get_model().version == "round-1"


def test_asking_runs_a_quick_round_and_the_predicted_list_a_full_one(project):
    project.record(VERDICTS)
    project.ask(5)
    project.ask(5)
    assert progress(project).model_is_current
    list(project.entries("predicted"))
    quick, full = project.rounds()
    assert (quick.is_full, quick.pseudo_terms + quick.pseudo_non_terms) == (False, 0)
    assert (full.is_full, full.pseudo_non_terms > 0) == (True, True)


def test_a_quick_round_keeps_the_networks_and_a_full_round_ignores_earlier_rounds(
    project, template_directory, tmp_path
):
    project.record(VERDICTS)
    full = project.trainer.ensure_trained().model
    project.record({"shaft seal": True})
    project.trainer.ensure_updated()
    quick = project.trainer.get_model()
    assert np.array_equal(quick.network_weights, full.network_weights)

    other = Project(shutil.copytree(template_directory, tmp_path / "other"))
    other.record(VERDICTS | {"shaft seal": True})
    other.trainer.ensure_updated()
    changes = logit(quick.probabilities) - logit(other.trainer.get_model().probabilities)
    assert np.corrcoef(changes, full.network_offsets)[0, 1] > 0.5
    assert list(project.entries("all")) == list(other.entries("all"))


def test_a_quick_round_does_not_wait_for_a_full_one(project, monkeypatch):
    started, released = Event(), Event()

    def train_slowly(*arguments):
        started.set()
        assert released.wait(60)
        return training.train_model(*arguments)

    monkeypatch.setattr(rounds, "train_model", train_slowly)
    project.record(VERDICTS)
    with ThreadPoolExecutor(1) as executor:
        full_round = executor.submit(project.run_round)
        assert started.wait(60)
        project.record({"shaft seal": True})
        assert project.trainer.ensure_updated().accepted == 8
        released.set()
    assert full_round.result().accepted == 7
    assert project.trainer.is_round_due()


def test_the_same_verdicts_give_the_same_list_in_any_order(project, template_directory, tmp_path):
    other = Project.create(Project(template_directory).documents.list_documents(), tmp_path / "other", OFFLINE_SETTINGS)
    project.record(VERDICTS)
    other.record(dict(reversed(VERDICTS.items())))
    other.run_round()
    other.run_round()
    assert list(project.entries("all")) == list(other.entries("all"))


@pytest.mark.parametrize("answer", [True, False])
def test_single_class_labels_give_finite_probabilities(project, answer):
    before = project.trainer.get_model().probabilities.mean()
    project.record(dict.fromkeys(VERDICTS, answer))
    after = project.trainer.ensure_trained().model.probabilities
    assert np.isfinite(after).all()
    assert (after.mean() > before) == answer


def test_a_failed_round_keeps_the_model_and_shows_in_the_status(project, monkeypatch, cli):
    project.record(VERDICTS)
    project.run_round()
    monkeypatch.setattr(training, "load_learner", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        project.run_round()
    assert project.trainer.get_model().version == "round-1"
    assert "round-1 stays, because round 2 failed: ZeroDivisionError" in cli("status")[1]


def test_a_decided_candidate_is_pre_ticked_by_its_decision(project):
    project.record({"weekly": True, "impeller": False})
    snapshot, _, model = project.trainer.ensure_trained()
    assert model.probabilities[snapshot.index.find_candidates(["weekly", "impeller"])].tolist() == [1, 0]


def test_a_round_is_due_when_only_unmarked_candidates_change(project):
    project.record({"impeller": True})
    project.run_round()
    passage = TaskRecord("sheet:a", (), TaskState.ANSWERED, passage="A worn impeller lowers the flow rate.")
    mirror_sheet(project, passage, {"impeller": True}, "ann")
    assert project.trainer.is_round_due()
    project.run_round()
    assert not project.trainer.is_round_due()

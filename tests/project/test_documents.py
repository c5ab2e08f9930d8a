from support import MANUAL, TERMS, VERDICTS, get_accepted_terms, predict_terms
from termloop import Document, Project, look_up

LATE_DOCUMENT = Document("late.txt", "A sluice gate feeds the impellers of the turbine hall.")


def test_added_documents_keep_every_verdict_and_are_visible_to_an_open_project(project):
    project.record(VERDICTS | {"sluice gates": True})
    project.run_round()
    _, before = predict_terms(project, ["hydraulic fluid", "turbine hall"])

    assert Project(project.folder).add([LATE_DOCUMENT]) == [LATE_DOCUMENT]
    assert get_accepted_terms(project) == {*TERMS, "sluice gate"}
    assert look_up(project, "impeller").entry.documents == 2
    version, after = predict_terms(project, ["hydraulic fluid", "turbine hall"])
    assert (version, after[0]) == ("round-1", before[0])
    assert after[1] > before[1] == 0
    assert project.trainer.is_round_due()
    assert "turbine hall" in [question.term for question in project.ask(10_000)]
    assert len(list(project.folder.glob("cache/catalogue*"))) == 1


def test_a_snapshot_from_before_an_addition_keeps_its_candidates(project):
    snapshot = project.snapshot
    candidate_count = len(snapshot.index)
    Project(project.folder).add([LATE_DOCUMENT])
    assert len(snapshot.features) == len(project.trainer.get_model(snapshot).probabilities) == candidate_count
    assert candidate_count < len(project.snapshot.index)


def test_a_document_is_added_once(project, cli, tmp_path):
    (tmp_path / "copy.txt").write_text(MANUAL["pumps.txt"])
    (tmp_path / "late.txt").write_text(LATE_DOCUMENT.text)
    (tmp_path / "photo.png").write_bytes(b"\x89PNG")
    exit_code, stdout, stderr = cli("add", "copy.txt", "late.txt", "photo.png")
    assert (exit_code, stderr.splitlines()[-1]) == (0, "1 file(s) skipped.")
    assert "1 new document(s); 1 already in the project" in stdout
    assert "0 new" in cli("add", "late.txt")[1]
    assert len(project.documents.list_documents()) == 3


def test_an_addition_can_be_undone(project, cli):
    project.record(VERDICTS)
    before = list(project.entries("all"))
    project.add([LATE_DOCUMENT])
    assert cli("undo")[1] == "Taken back: 1 document(s).\n"
    assert list(project.entries("all")) == before
    assert project.add([LATE_DOCUMENT]) == [LATE_DOCUMENT]

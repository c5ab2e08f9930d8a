from support import VERDICTS
from termloop import progress


def test_verdicts_override_predictions(project):
    ranked = [entry.term for entry in project.entries("all")]
    project.record({ranked[0]: False, ranked[-1]: True})
    entries = list(project.entries("predicted"))
    assert (entries[0].term, entries[0].status) == (ranked[-1], "accepted")
    assert ranked[0] not in [entry.term for entry in entries]
    assert {entry.status for entry in entries[1:]} == {"predicted"}


def test_every_candidate_is_listed_once_by_descending_score(project):
    project.record(VERDICTS)
    entries = list(project.entries("all"))
    assert len({entry.term for entry in entries}) == len(entries) == len(project.snapshot.index)
    assert [entry.score for entry in entries] == sorted((entry.score for entry in entries), reverse=True)


def test_typed_terms_are_accepted_and_flagged_only_if_the_documents_lack_them(project):
    project.record({"The state of the art": True, "impellor": True})
    attested, typo = project.entries()
    assert (attested.term, attested.frequency, attested.source, attested.note) == (
        "The state of the art",
        1,
        "brakes.txt",
        "",
    )
    assert (typo.term, typo.frequency) == ("impellor", 0)
    assert "spelling" in typo.note
    assert progress(project).not_in_documents == ["impellor"]

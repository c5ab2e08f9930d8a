import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import VERDICTS, get_accepted_terms, get_statuses, import_text, mirror_sheet
from termloop import Document, Project, TermloopError, look_up, merge_terms, rename_term, settle, split_term, undo
from termloop.project.review.tasks import TaskRecord, TaskState

SHEET = TaskRecord("sheet:a", ("impeller", "weekly"), TaskState.ANSWERED)


def summarize_entries(project):
    return {entry.term: (entry.status, entry.frequency, entry.forms) for entry in project.entries("all")}


def test_show_gives_forms_contexts_verdicts_and_score(project, cli):
    import_text(project, "review.csv", "term,verdict\nfuel pump,yes\n", "first")
    exit_code, stdout, _ = cli("show", "FUEL-PUMPS")
    assert exit_code == 0
    for part in ("accepted, score 1.00", "fuel pump; fuel pumps", "feeds the engine", "pumps.txt", "yes by first"):
        assert part in stdout
    assert json.loads(cli("show", "impeller", "--json")[1])["entry"]["frequency"] == 2
    assert project.rounds() == []


def test_an_unknown_term_gets_spelling_suggestions(project):
    with pytest.raises(TermloopError, match="Did you mean: impeller"):
        look_up(project, "impellor")


def test_a_ruling_overrides_the_majority_until_it_is_undone(project, cli):
    project.record({"impeller": True}, "first")
    project.record({"impeller": False}, "second")
    project.record({"impeller": False}, "third")
    assert get_statuses(project) == {"impeller": "rejected"}
    assert cli("accept", "impellers")[1] == "impeller: accepted\n"
    assert "accept impellers" in cli("undo")[1]
    assert get_statuses(project) == {"impeller": "rejected"}


def test_a_renamed_term_is_found_by_both_names(project):
    project.record({"fuel pump": True})
    rename_term(project, "fuel pumps", "Pump, fuel")
    assert get_accepted_terms(project) == {"Pump, fuel"}
    assert look_up(project, "fuel pump").entry.forms == ("fuel pump", "fuel pumps")
    settle(project, ["pump, fuel"], accepted=False)
    assert look_up(project, "fuel pump").entry.status == "rejected"


def test_renaming_a_typo_gives_its_verdict_to_the_real_term(project):
    project.record({"impellor": True})
    entry = rename_term(project, "impellor", "impeller")
    assert (entry.term, entry.status, entry.frequency, entry.note) == ("impeller", "accepted", 2, "")


def test_a_merge_keeps_the_first_name_and_decision_and_a_split_restores_the_parts(project):
    project.record({"brake caliper": True})
    project.record({"brake disc": False})
    before = summarize_entries(project)
    entry = merge_terms(project, "brake caliper", ["brake disc"])
    assert (entry.term, entry.status, entry.frequency) == ("brake caliper", "accepted", 3)
    assert entry.forms == ("brake disc", "brake caliper")
    assert "brake disc" not in summarize_entries(project)
    assert len(project.snapshot.index) == len(before) - 1 == len(project.snapshot.features)
    split_term(project, "brake disc")
    assert summarize_entries(project) == before


def test_a_split_form_is_a_separate_candidate(project, cli):
    project.record({"fuel pump": True})
    assert cli("split", "fuel pumps")[0] == 0
    assert summarize_entries(project)["fuel pump"] == ("accepted", 2, ("fuel pump",))
    assert "fuel pumps" in [question.term for question in project.ask(10_000)]
    project.record({"Fuel pumps": False})
    assert get_accepted_terms(project) == {"fuel pump"}
    assert "no other form" in cli("split", "fuel pump")[2]


def test_a_form_can_be_split_off_again_after_a_merge_into_it(project):
    split_term(project, "fuel pumps")
    merge_terms(project, "fuel pumps", ["impeller", "cavitation"])
    assert split_term(project, "fuel pumps").forms == ("fuel pumps",)
    assert set(look_up(project, "impeller").entry.forms) == {"impeller", "cavitation"}


def test_edits_persist_after_an_addition_and_a_cache_rebuild(project):
    merge_terms(project, "impeller", "micrometer")
    split_term(project, "fuel pumps")
    project.add([Document("late.txt", "The micrometers lie beside the fuel pumps.")])
    shutil.rmtree(project.folder / "cache")
    entries = summarize_entries(Project(project.folder))
    assert entries["impeller"][1:] == (4, ("impeller", "micrometer", "micrometers"))
    assert (entries["fuel pumps"][1], entries["fuel pump"][1]) == (2, 2)


EDITED_TERMS = st.sampled_from(["fuel pump", "fuel pumps", "impeller", "brake disc", "cavitation"])


@settings(max_examples=20)
@given(st.lists(st.tuples(st.sampled_from(["merge", "split", "rename"]), EDITED_TERMS, EDITED_TERMS), max_size=5))
def test_edits_lose_no_occurrence_and_can_all_be_undone(template_directory, tmp_path_factory, steps):
    project = Project(shutil.copytree(template_directory, tmp_path_factory.mktemp("edits") / "project"))
    original, edit_count = project.snapshot.index, 0
    for kind, term, other in steps:
        try:
            if kind == "split":
                split_term(project, term)
            else:
                {"merge": merge_terms, "rename": rename_term}[kind](project, term, other)
            edit_count += 1
        except TermloopError:
            continue
        index = project.snapshot.index
        assert index.frequency.sum() == original.frequency.sum()
        assert index.find_candidates(list(map(index.get_term, range(len(index))))).tolist() == list(range(len(index)))
    for _ in range(edit_count):
        undo(project)
    assert project.snapshot.index.keys.tolist() == original.keys.tolist()


def test_undoing_one_import_keeps_the_verdicts_of_another(project, cli):
    mirror_sheet(project, SHEET, {"weekly": False})
    import_text(project, "wrong.csv", "impeller\nweekly\n")
    import_text(project, "right.csv", "impeller\n")
    assert cli("undo", "wrong.csv")[0] == 0
    assert get_statuses(project) == {"impeller": "accepted", "weekly": "rejected"}
    undo(project)
    assert "nothing to take back" in cli("undo")[2]
    assert get_statuses(project) == {"weekly": "rejected"}


def test_a_ruling_overrides_the_leads_later_sheets_and_glossaries(project):
    settle(project, ["impeller"], accepted=False)
    import_text(project, "old.csv", "impeller\n")
    mirror_sheet(project, SHEET, {"impeller": True})
    assert get_statuses(project) == {"impeller": "rejected"}


def test_a_split_keeps_the_decision_of_the_remaining_forms(project):
    project.record({"fuel pump": True})
    entry_id = rename_term(project, "fuel pump", "lift pump").id
    split_term(project, "fuel pump")
    assert get_accepted_terms(project) == {"lift pump", "fuel pump"}
    assert look_up(project, "fuel pumps").entry.id == entry_id


def test_undo_distinguishes_files_with_the_same_name(project, cli, tmp_path):
    for name, answer in (("first", "yes"), ("second", "no")):
        (tmp_path / name).mkdir()
        (tmp_path / name / "review.csv").write_text(f"term,verdict\nimpeller,{answer}\n")
        cli("import", f"{name}/review.csv", "--annotator", name)
    assert "Several files" in cli("undo", "review.csv")[2]
    assert "by first" in cli("undo", "first/review.csv")[1]
    assert get_statuses(project) == {"impeller": "rejected"}


def test_a_repeated_import_records_no_action(project):
    table = "term,verdict\n" + "".join(f"{term},{verdict}\n" for term, verdict in VERDICTS.items())
    assert [import_text(project, "a.csv", table).new for _ in range(2)] == [14, 0]
    undo(project)
    assert get_statuses(project) == {}


def test_a_rename_does_not_merge_opposite_decisions(project):
    project.record({"impeller": True, "weekly": False})
    with pytest.raises(TermloopError, match="`termloop merge impeller weekly`"):
        rename_term(project, "impeller", "weekly")
    assert get_statuses(project) == {"impeller": "accepted", "weekly": "rejected"}

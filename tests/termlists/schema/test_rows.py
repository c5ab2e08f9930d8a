import datetime

import pytest

from termlists.schema.samples import read_answers, write_rows
from termloop import TermloopError
from termloop.termlists.readers.registry import read_term_list


@pytest.mark.parametrize(
    "rows",
    [
        [["Term", "Status"], ["fuel pump", "Preferred"], ["gas pump", "Deprecated"]],
        [["Term", "Usage status"], ["fuel pump", ""], ["gas pump", "not recommended"]],
        [["Term", "Status"], ["fuel pump", "accepted"], ["gas pump", "obsolete"]],
        [["Englisch", "Status"], ["fuel pump", "erlaubt"], ["gas pump", "verboten"]],
        [["term", "case sensitive", "forbidden"], ["fuel pump", "yes", "no"], ["gas pump", "no", "yes"]],
        [["Term", "Note"], ["fuel pump", "Obsolete models leak"], ["gas pump", "Do not use: see fuel pump"]],
        [["fuel pump", "pompe"], ["gas pump", "pompe à gaz", "forbidden"]],
        [["fuel pump"], ["gas pump (deprecated)"]],
        [["fr", "status", "en", "status"], ["x1", "forbidden", "fuel pump", ""], ["x2", "", "gas pump", "forbidden"]],
        [["en", "fr", "Status FR", "Status EN"], ["fuel pump", "x1", "forbidden"], ["gas pump", "x2", "", "forbidden"]],
        [
            ["Entry_ID", "English_Def", "English", "Term_Info", "English", "Term_Info", "French", "Term_Info"],
            [1, "moves fuel", "fuel pump", "CasePermissive", "gas pump", "CasePermissive;NonTerm", "pompe", "NonTerm"],
        ],
    ],
    ids=lambda rows: str(rows[0]),
)
def test_a_deprecated_term_is_not_accepted(table_path, rows):
    assert read_answers(write_rows(table_path, rows)) == {"fuel pump": True, "gas pump": False}


@pytest.mark.parametrize(
    ("row", "message"),
    [(["seal", "perhaps"], "the verdict 'perhaps'"), ([datetime.date(2025, 10, 2), "yes"], "a spreadsheet has turned")],
)
def test_an_unreadable_cell_names_its_sheet_and_row(tmp_path, row, message):
    path = write_rows(tmp_path / "a.xlsx", [["term", "verdict"], ["pump", "yes"]], May=[["term", "verdict"], [], row])
    with pytest.raises(TermloopError, match=f"sheet 'May', row 3: {message}"):
        read_answers(path)


def test_a_translation_is_not_a_status(save_file):
    content = "fuel pump\tpompe à carburant\nshaft seal\tjoint d'arbre\nforbidden\tinterdit\n"
    assert read_answers(save_file("a.tsv", content)) == {"fuel pump": True, "shaft seal": True, "forbidden": True}


def test_an_unlabeled_definition_or_ban_is_reported_as_ambiguous(save_file):
    with pytest.raises(TermloopError, match=r"row 1: .* may be a definition or a ban"):
        read_answers(save_file("a.csv", 'contraband,"Prohibited, smuggled goods from abroad"\n'))


@pytest.mark.parametrize("title", ["Forbidden terms", "Deprecated (EN)", "Do not use", "Banned list", "Obsolete 2020"])
def test_a_sheet_name_can_ban_its_terms(tmp_path, title):
    path = write_rows(tmp_path / "a.xlsx", [], **{title: [["ivory"]]})
    assert [row.accepted for row in read_term_list(path)] == [False]


def test_a_sheet_name_that_only_starts_with_a_ban_is_reported_as_ambiguous(tmp_path):
    with pytest.raises(TermloopError, match="a status or a subject"):
        read_term_list(write_rows(tmp_path / "a.xlsx", [], **{"Prohibited goods": [["ivory"]]}))

import pytest

from termlists.schema.samples import ENGLISH, FRENCH, read_answers, write_rows
from termloop import TermloopError


def test_sheets_with_verdicts_are_read_and_others_are_skipped(tmp_path, caplog):
    header = [None, "Term", "Verdict"]
    path = write_rows(
        tmp_path / "a.xlsx",
        [["How to review"], ["Put yes or no"]],
        Pumps=[["Review"], [], header, [None, "fuel pump", True], [None, 316, 1], [None, "seal"]],
        Rest=[["weekly", False], ["high", 0]],
    )
    assert read_answers(path) == {"fuel pump": True, "316": True, "seal": None, "weekly": False, "high": False}
    assert "sheet 'Sheet' is passed over" in caplog.text


def test_sheet_names_give_the_language_and_status(tmp_path):
    path = write_rows(tmp_path / "a.xlsx", [], EN=[[term] for term in ENGLISH], French=[[term] for term in FRENCH])
    assert read_answers(path, "fr") == FRENCH
    with pytest.raises(TermloopError, match="which of the sheets 'EN', 'French'"):
        read_answers(path, "de")
    write_rows(path, [["Term"], ["fuel pump"]], Forbidden=[["Term"], ["gas pump"]])
    assert read_answers(path) == {"fuel pump": True, "gas pump": False}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", lambda: b"a\n" * (2**20 + 1), "over 1,048,576 rows"),
        ("a.csv", lambda: b"term\n" + b"a" * 100_001, "line 2: over 100,000 characters"),
        ("a.tsv", lambda: b"a\t" * 1001, "over 1,000 columns"),
        ("a.tsv", lambda: b"a\t" * 900 + b"\na" * 20_000, "over 12,000,000 cells"),
        ("a.xlsx", lambda: b"PK\x03\x04 cut short", "damaged"),
        ("a.xlsx", lambda: b"\xd0\xcf\x11\xe0 locked", "has a password"),
    ],
)
def test_an_oversized_or_damaged_file_is_refused(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content())
    with pytest.raises(TermloopError, match=message):
        read_answers(tmp_path / name)

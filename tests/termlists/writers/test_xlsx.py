import tempfile
from zipfile import ZipFile

import openpyxl
import pytest
from openpyxl.utils.escape import unescape

from support import get_statuses
from termloop import TermloopError, export_questions, export_terms, import_verdicts
from termloop.termlists.writers import xlsx


def test_a_workbook_has_text_cells_a_filter_and_frozen_panes(project, tmp_path):
    project.record(dict.fromkeys(["fuel pump", "=SUM(A1)", "-ase", "Oct-2", "007"], True))
    export_terms(project, tmp_path / "a.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert [cell.value for cell in sheet[2]][:5] == ["fuel pump", "accepted", 1, 3, 1]
    assert {cell.value for cell in sheet["A"][2:]} == {"=SUM(A1)", "-ase", "Oct-2", "007"}
    assert {(cell.data_type, cell.number_format) for cell in sheet["A"][1:]} == {("s", "@")}
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("B2", "A1:R6")
    assert sheet.column_dimensions["G"].width > sheet.column_dimensions["A"].width > sheet.column_dimensions["B"].width


def test_a_review_workbook_has_a_drop_down_and_round_trips(project, tmp_path):
    path = tmp_path / "review.xlsx"
    export_questions(project, path, 5)
    workbook = openpyxl.load_workbook(path)
    (validation,) = workbook.active.data_validations.dataValidation
    assert (validation.type, validation.formula1, str(validation.sqref)) == ("list", '"yes,no"', "B2:B6")
    assert not validation.showErrorMessage
    assert [bool(cell.alignment.wrap_text) for cell in workbook.active[2]][:5] == [False, False, True, True, True]
    workbook.active["B2"], workbook.active["B3"] = "yes", "no"
    workbook.save(path)
    with pytest.raises(TermloopError, match="termloop import"):
        export_questions(project, path, 5)
    import_verdicts(project, path)
    expected = {workbook.active["A2"].value: "accepted", workbook.active["A3"].value: "rejected"}
    assert get_statuses(project) == expected


def write_and_read_cell(path, text):
    xlsx.write_workbook(path, ["term"], [[text]])
    cell = openpyxl.load_workbook(path).active["A2"]
    assert (cell.data_type, cell.hyperlink) == ("s", None)
    return unescape(cell.value)


@pytest.mark.parametrize(
    "text",
    ["=1+1", "{=1+1}", "<r>a & b</r>", "https://example.org", "1e3", " a\tb\n", "_x0041_", "_x0041_x0042_", "_x005F_"],
)
def test_a_string_is_written_as_literal_text(tmp_path, text):
    assert write_and_read_cell(tmp_path / "a.xlsx", text) == text


def test_invalid_xml_characters_are_replaced(tmp_path):
    assert write_and_read_cell(tmp_path / "a.xlsx", "a\x00\x1b\udcff\uffff") == "a" + "\ufffd" * 4


def test_a_long_string_is_truncated_to_the_cell_limit(tmp_path):
    assert write_and_read_cell(tmp_path / "a.xlsx", "a" * 40_000) == "a" * 32_767


def test_the_row_limit_raises_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx, "MAX_DATA_ROWS", 2)
    xlsx.write_workbook(tmp_path / "a.xlsx", ["term"], [["a"]] * 2)
    with pytest.raises(TermloopError, match=r"over 2 rows.*\.csv"):
        xlsx.write_workbook(tmp_path / "a.xlsx", ["term"], [["a"]] * 3)


def test_a_write_error_is_reported_and_leaves_no_temporary_file(project, tmp_path, monkeypatch):
    def fail_write(*_):
        raise OSError(28, "No space left on device")

    output_directory = tmp_path / "output"
    output_directory.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(output_directory))
    monkeypatch.setattr(ZipFile, "write", fail_write)
    with pytest.raises(TermloopError, match="No space left"):
        export_terms(project, output_directory / "a.xlsx", "predicted")
    assert list(output_directory.iterdir()) == []

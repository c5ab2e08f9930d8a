import datetime
import zipfile

import openpyxl
import pytest
import xlsxwriter
from openpyxl.chart import BarChart

from termlists.schema.samples import read_answers, write_rows
from termloop import TermloopError
from termloop.termlists.readers.xlsx import read_workbook


def patch_workbook(valid_path, old, new):
    """Write a copy of the workbook at `valid_path`, with `old` replaced by `new` in its XML."""
    path = valid_path.with_name("patched.xlsx")
    with zipfile.ZipFile(valid_path) as source, zipfile.ZipFile(path, "w") as target:
        assert any(old in source.read(name) for name in source.namelist())
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new))
    return path


def write_patched_workbook(directory, old, new):
    return patch_workbook(write_rows(directory / "a.xlsx", [["term"], ["seal"]]), old, new)


def write_extended_workbook(directory, rows):
    return write_patched_workbook(directory, b"</sheetData>", rows + b"</sheetData>")


def read_sheet_rows(path):
    return [table.rows for table in read_workbook(path.read_bytes(), path.name, "en", None)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'<row r="2"', b'<row r="2000000000"', "over 1,048,576 rows"),
        (b"</row>", b"", "not a readable Excel workbook"),
        (b"</cellXfs>", 1_500_000, "too much markup"),
    ],
)
def test_a_damaged_or_oversized_sheet_is_refused(tmp_path, old, new, message):
    new = b"<xf/>" * new + old if isinstance(new, int) else new
    with pytest.raises(TermloopError, match=message):
        read_answers(write_patched_workbook(tmp_path, old, new))


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (1, "1"),
        (0, "0"),
        (316.0, "316"),
        (0.25, "0.25"),
        (1e20, "1e+20"),
        (False, "False"),
        (datetime.date(2025, 10, 2), "2025-10-02 00:00:00"),
        (datetime.datetime(2025, 10, 2, 3, 4), "2025-10-02 03:04:00"),
        (datetime.time(3, 4), "03:04:00"),
        ("2025-10-02", "2025-10-02"),
        ("#N/A", "#N/A"),
        ("fuel_x000D_pump", "fuel\rpump"),
        (" fuel pump ", "fuel pump"),
        ("'=1", "=1"),
    ],
)
def test_cell_values_are_formatted_as_text(tmp_path, value, expected):
    assert read_sheet_rows(write_rows(tmp_path / "a.xlsx", [["term"], [value]])) == [{2: [expected]}]


@pytest.mark.parametrize(
    "cell",
    [
        b'<c r="A3" t="e"><f>-ase</f><v>#NAME?</v></c>',
        b'<c r="A3" t="e"><v>#REF!</v></c>',
        b'<c r="A3" t="d"><v>2025-10-02T00:00:00.000Z</v></c>',
    ],
)
def test_an_error_or_date_cell_is_refused_as_a_term(tmp_path, cell):
    with pytest.raises(TermloopError, match="row 3: a spreadsheet has turned"):
        read_answers(write_extended_workbook(tmp_path, b'<row r="3">%b</row>' % cell))


def test_a_formula_gives_its_stored_result(tmp_path):
    row = b'<row r="3"><c r="A3" t="str"><f>B1</f><v>pump</v></c><c r="B3"><f>B2</f></c></row>'
    assert read_sheet_rows(write_extended_workbook(tmp_path, row)) == [{2: ["seal"], 3: ["pump"]}]


def test_leading_empty_rows_and_columns_keep_their_numbers(tmp_path):
    path = write_rows(tmp_path / "a.xlsx", [[], [], [None, None, "term"], [], [None, None, "seal"]])
    assert read_sheet_rows(path) == [{5: ["", "", "seal"]}]


def test_hidden_sheets_and_chart_sheets_are_skipped(tmp_path):
    path = write_rows(tmp_path / "a.xlsx", [["seal"]], hidden=[["pump"]], veryHidden=[["valve"]])
    workbook = openpyxl.load_workbook(path)
    for state in ("hidden", "veryHidden"):
        workbook[state].sheet_state = state
    workbook.create_chartsheet().add_chart(BarChart())
    workbook.save(path)
    assert read_sheet_rows(path) == [{1: ["seal"]}]


@pytest.mark.parametrize("dimension", [b"A1", b"A1:XFD1048576"])
def test_the_declared_dimension_is_ignored(tmp_path, dimension):
    assert read_answers(write_patched_workbook(tmp_path, b"A1:A2", dimension)) == {"seal": True}


@pytest.mark.parametrize(
    "rows",
    [
        b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>',
        b'<row r="1000000"><c r="CA1000000"><v>1</v></c></row>',
        b"<row r='1000000'><c t='n' r='CA1000000'><v>1</v></c></row>",
        b'<row r="1000000">' + b"<c/>" * 78 + b"<c><v>1</v></c></row>",
    ],
    ids=["last_cell", "below_calamine_limit", "other_attribute_order", "no_cell_references"],
)
def test_a_sparse_sheet_with_a_distant_cell_is_refused_before_allocation(tmp_path, rows):
    with pytest.raises(TermloopError, match="last used row and column, has over 12,000,000 cells"):
        read_answers(write_extended_workbook(tmp_path, rows))


@pytest.mark.parametrize("cell", [b'<c r="XFD1048576" s="0"/>', b'<c r="XFD1048576" s="0"></c>'])
def test_a_distant_cell_with_only_a_style_is_ignored(tmp_path, cell):
    assert read_answers(write_extended_workbook(tmp_path, b'<row r="1048576">%b</row>' % cell)) == {"seal": True}


@pytest.mark.parametrize(("repeat_count", "is_refused"), [(1, False), (20_000, True)])
def test_a_shared_string_counts_toward_the_size_limit_once_per_cell(tmp_path, repeat_count, is_refused):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_column(0, 0, ["term", *["seal"] * 20_000])
        sheet.write_column(0, 1, ["definition", *["a" * 30_000] * repeat_count])
    if is_refused:
        with pytest.raises(TermloopError, match="over 512 MB"):
            read_sheet_rows(tmp_path / "a.xlsx")
    else:
        assert len(read_sheet_rows(tmp_path / "a.xlsx")[0]) == 20_000


def test_a_utf16_sheet_is_refused_and_not_read_as_empty(tmp_path):
    path = write_rows(tmp_path / "a.xlsx", [["term"], ["seal"]])
    with zipfile.ZipFile(path) as archive:
        sheet = archive.read("xl/worksheets/sheet1.xml")
    with pytest.raises(TermloopError, match="not UTF-8"):
        read_sheet_rows(patch_workbook(path, sheet, sheet.decode().encode("utf-16")))


def test_damaged_shared_strings_are_refused(tmp_path):
    path = tmp_path / "a.xlsx"
    with xlsxwriter.Workbook(path) as workbook:
        workbook.add_worksheet().write_column("A1", ["term", "seal", "pump"])
    with pytest.raises(TermloopError, match=r"not a readable Excel workbook \(mismatched tag"):
        read_answers(patch_workbook(path, b"</si>", b""))


def test_another_kind_of_archive_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w") as archive:
        archive.writestr("content.xml", "<document/>")
    with pytest.raises(TermloopError, match="not a readable Excel workbook"):
        read_answers(tmp_path / "a.xlsx")

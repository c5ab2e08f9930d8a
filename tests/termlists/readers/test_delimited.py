import csv
import json

import pytest

from termlists.schema.samples import ENGLISH, read_answers
from termloop import TermloopError, export_terms, import_verdicts
from termloop.termlists.exporter import REVIEW_COLUMNS, export_questions
from termloop.termlists.readers.registry import read_term_list
from termloop.termlists.writers.tables import TABLE_FORMATS, write_table


def read_terms(path, content=None, column=None):
    if content is not None:
        path.write_text(content, "utf-8")
    return [row.term for row in read_term_list(path, "en", column)]


@pytest.mark.parametrize("lines", [["pump, fuel", "valve, check"], ["pump, fuel"], ["pump, fuel", "valve,check"]])
def test_a_spaced_comma_without_a_header_is_ambiguous(tmp_path, lines):
    content = "\n".join(lines)
    with pytest.raises(TermloopError, match=r"'pump, fuel' is ambiguous.*`term`.*--column 1"):
        read_terms(tmp_path / "a.csv", content)
    assert read_terms(tmp_path / "a.csv", content, "1") == ["pump", "valve"][: len(lines)]
    assert read_terms(tmp_path / "a.csv", f"term\n{content}") == lines
    assert read_terms(tmp_path / "a.txt", content) == lines


@pytest.mark.parametrize(
    "content", ['"pump", "pompe"\n"valve", "vanne"', "pump, accepted\nvalve, rejected", "pump, yes, a\nvalve, no, b"]
)
def test_quotes_or_answers_make_a_spaced_comma_a_delimiter(tmp_path, content):
    assert read_terms(tmp_path / "a.csv", content) == ["pump", "valve"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "term\nbrake disc; brake pad\nt(3;21)"),
        ("a.csv", "brake disc; brake pad\nt(3;21)"),
        ("a.csv", 'term;note\n"1) brake disc; 2) brake pad";\n"t(3;21)";'),
        ("a.csv", "term,verdict\nbrake disc; brake pad,yes\nt(3;21),yes"),
        ("a.csv", "term,verdict,suggestion,forms\nbrake disc; brake pad,yes,,\nt(3;21),yes,no,t(3;21)"),
        ("a.txt", "brake disc; brake pad\tfrein\nt(3;21)"),
        ("a.jsonl", '{"term": "brake disc; brake pad"}\n{"term": "t(3;21)"}'),
    ],
)
def test_a_semicolon_separates_terms_in_a_cell(tmp_path, name, content):
    assert read_terms(tmp_path / name, content) == ["brake disc", "brake pad", "t(3;21)"]


@pytest.mark.parametrize("whitespace", ["\t", "\n"])
def test_whitespace_in_a_quoted_cell_does_not_affect_the_delimiter(tmp_path, whitespace):
    content = f'fuel pump,pompe à carburant\n"shaft{whitespace}seal",joint étanche\n'
    assert read_terms(tmp_path / "a.csv", content) == ["fuel pump", "shaft seal"]


def test_a_bracketed_ban_applies_to_one_term_of_a_cell(tmp_path):
    (tmp_path / "a.csv").write_text("term\ngas pump (deprecated); fuel pump\n")
    answers = {row.term: row.accepted for row in read_term_list(tmp_path / "a.csv")}
    assert answers == {"gas pump": False, "fuel pump": True}


@pytest.mark.parametrize("terms", [["lock; tag", "stop; go"], ["t(3;21)", "t(9;22)"], ["a;b", "impeller"]], ids=str)
def test_exports_round_trip_a_term_with_a_semicolon(project, tmp_path, terms):
    project.record(dict.fromkeys(terms, True))
    for extension in [*TABLE_FORMATS, "txt", "tbx"]:
        export_terms(project, tmp_path / f"a.{extension}")
        assert sorted(read_terms(tmp_path / f"a.{extension}")) == terms, extension


@pytest.mark.parametrize("extension", TABLE_FORMATS)
def test_review_tables_round_trip_a_term_with_a_semicolon(tmp_path, extension):
    path = tmp_path / f"a.{extension}"
    write_table(path, extension, REVIEW_COLUMNS, [["lock; tag", "yes", "", ("lock; tag",), "", ""]])
    assert read_terms(path) == ["lock; tag"]


def test_a_plain_lists_first_line_is_a_heading_only_with_a_warning(tmp_path, caplog):
    (tmp_path / "a.txt").write_text("candidate\nballot\n")
    assert (list(read_answers(tmp_path / "a.txt")), caplog.text) == (["candidate", "ballot"], "")
    (tmp_path / "a.txt").write_text("Terms\nballot\n")
    assert list(read_answers(tmp_path / "a.txt")) == ["ballot"]
    assert "line 1: 'terms' is taken as a heading" in caplog.text


def test_an_omegat_comment_line_and_unquoted_cells_are_handled(tmp_path):
    (tmp_path / "glossary.txt").write_text(
        '# Glossary in tab-separated format -*- coding: utf-8 -*-\nfuel pump\tpompe\t"see\nshaft seal\tjoint\t"a" b\n'
    )
    assert read_answers(tmp_path / "glossary.txt") == ENGLISH


@pytest.mark.parametrize(("lang", "column"), [("en", "sourceString"), ("fr", "targetString")])
def test_a_published_csv_glossary_is_read(data_directory, lang, column):
    path = data_directory / "tbx/real-world/csv/g_en_fr-FR.csv"
    with path.open(encoding="utf-8") as file:
        expected = [" ".join(row[column].split()) for row in csv.DictReader(file)]
    assert len(expected) == 336
    assert [(row.term, row.accepted) for row in read_term_list(path, lang)] == [(term, True) for term in expected]


@pytest.mark.parametrize(("lang", "column"), [("en", 0), ("ja", 1)])
def test_a_real_omegat_glossary_is_read(data_directory, lang, column):
    path = data_directory / "tbx/real-world/omegat/glossary.txt"
    lines = [line.split("\t") for line in path.read_text("utf-8-sig").splitlines() if line.strip()]
    assert len(lines) == 143
    expected = [" ".join(line[column].split()) for line in lines if "".join(line[column : column + 1]).strip()]
    assert [(row.term, row.accepted) for row in read_term_list(path, lang)] == [(term, True) for term in expected]
    with pytest.raises(TermloopError, match="which column is in 'nl'"):
        read_term_list(path, "nl")


def write_json_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


def test_a_json_lines_review_table_credits_its_annotator(project, tmp_path):
    path = tmp_path / "r.jsonl"
    export_questions(project, path, 3, annotator="ann")
    write_json_lines(path, [json.loads(line) | {"verdict": "yes"} for line in path.read_text("utf-8").splitlines()])
    assert import_verdicts(project, path).annotator == "ann"
    assert [verdict.annotator for verdict in project.verdicts.list_verdicts()] == ["ann"] * 3


def test_every_json_key_is_a_column(tmp_path):
    records = [
        {"term": "fuel pump", "language": "en"},
        {"term": "pompe", "language": "fr"},
        {"forbidden": True, "language": "en", "term": "gas pump"},
    ]
    write_json_lines(tmp_path / "a.jsonl", records)
    answers = {row.term: row.accepted for row in read_term_list(tmp_path / "a.jsonl", "en")}
    assert answers == {"fuel pump": True, "gas pump": False}

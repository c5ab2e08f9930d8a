import json

from support import read_rows
from termloop import export_terms
from termloop.candidates.contexts import Context
from termloop.project.entries import Entry
from termloop.project.verdicts.decisions import Status
from termloop.termlists.exporter import write_entries


def test_the_columns_and_their_values(project, tmp_path):
    project.record({"fuel pumps": True, "weekly": False})
    for name in ["a.csv", "a.tsv", "a.jsonl", "a.txt"]:
        assert export_terms(project, tmp_path / name) == 1
    (row,) = read_rows(tmp_path / "a.csv")
    assert list(row)[:8] == ["term", "status", "score", "frequency", "documents", "forms", "context", "source"]
    assert list(row.values())[:6] == ["fuel pump", "accepted", "1.0", "3", "1", "fuel pump | fuel pumps"]
    assert "fuel pump" in row["context"]
    assert row["source"] == "pumps.txt"
    assert read_rows(tmp_path / "a.tsv", "\t") == [row]
    assert json.loads((tmp_path / "a.jsonl").read_text())["forms"] == ["fuel pump", "fuel pumps"]
    assert (tmp_path / "a.txt").read_text() == "fuel pump\n"


def test_additional_contexts_have_numbered_columns(project, tmp_path):
    contexts = tuple(Context("A ", "pump", f" {page}.", f"{page}.pdf", page) for page in (4, 5))
    entry = Entry("pump", Status.ACCEPTED, 1, 2, 2, (), contexts, ("P", "Q"))
    write_entries(project, tmp_path / "a.csv", "csv", [entry])
    assert list(read_rows(tmp_path / "a.csv")[0].items())[6:] == [
        *[("context", "A pump 4."), ("source", "4.pdf"), ("page", "4"), ("abbreviations", "P | Q"), ("long_forms", "")],
        *[("note", ""), ("context_2", "A pump 5."), ("source_2", "5.pdf"), ("page_2", "5")],
        *[("context_3", ""), ("source_3", ""), ("page_3", "")],
    ]


def test_csv_escapes_formula_prefixes(project, tmp_path):
    project.record(dict.fromkeys(["=SUM(A1)", "-ase", "+ve", "@home"], True))
    export_terms(project, tmp_path / "a.csv")
    assert {row["term"] for row in read_rows(tmp_path / "a.csv")} == {"'=SUM(A1)", "'-ase", "'+ve", "'@home"}

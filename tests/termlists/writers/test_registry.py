"""The choice of a format, and behaviour that several formats share."""

import subprocess
import sys
from dataclasses import replace

import pytest
import rdflib
from lxml import etree
from translate.storage.tbx import tbxfile

from support import OFFLINE_SETTINGS
from termloop import Document, Project, export_terms
from termloop.project.corrections import rename_term


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["export", "-o", "a.doc"], "which sets its format: .xlsx, .csv"),
        (["export", "-o", "a.csv", "--format", "spacy"], "for the format spacy: .jsonl"),
        (["export", "-o", "a.csv", "--format", "rdf"], "Unknown format 'rdf'"),
        (["next", "-o", "a.tbx"], "format: .xlsx, .csv, .tsv, .jsonl."),
    ],
)
def test_the_suffix_must_match_the_format(project, cli, arguments, message):
    exit_code, _, stderr = cli(*arguments)
    assert exit_code == 1
    assert message in stderr


@pytest.mark.parametrize(
    ("suffix", "expected"), [(".csv", []), (".xlsx", ["xlsxwriter"]), (".tbx", ["lxml"]), (".ttl", ["rdflib"])]
)
def test_an_export_imports_only_the_library_of_its_format(project, suffix, expected):
    script = (
        "import sys, termloop; project = termloop.Project()\n"
        f"for _ in range(2): termloop.export_terms(project, 'a{suffix}')\n"
        "print(sorted({'spacy', 'torch', 'openpyxl', 'wordfreq', 'lxml', 'rdflib', 'xlsxwriter'} & set(sys.modules)))"
    )
    project.record({"fuel pump": True})
    result = subprocess.run([sys.executable, "-c", script], cwd=project.folder.parent, capture_output=True, text=True)
    assert result.stdout == f"{expected}\n"


def test_a_dutch_project_is_tagged_as_dutch(tmp_path):
    text = "De brandstofpomp voedt de motor. Een versleten waaier verlaagt het debiet van de brandstofpomp."
    project = Project.create([Document("a", text)], tmp_path / "p", replace(OFFLINE_SETTINGS, lang="nl"))
    project.record({"brandstofpomp": True})
    export_terms(project, tmp_path / "a.tbx")
    export_terms(project, tmp_path / "a.ttl")
    (unit,) = tbxfile.parsefile(str(tmp_path / "a.tbx")).units
    assert unit.gettarget("nl") == "brandstofpomp"
    assert set(etree.parse(tmp_path / "a.tbx").xpath("//@xml:lang")) == {"nl"}
    labels = rdflib.Graph().parse(tmp_path / "a.ttl").objects(None, rdflib.SKOS.prefLabel)
    assert list(labels) == [rdflib.Literal("brandstofpomp", "nl")]


@pytest.mark.parametrize(("format", "key"), [("spacy", "id"), ("spans", "term")])
def test_a_renamed_term_is_still_found_by_its_forms(project, read_json_lines, tmp_path, format, key):
    project.record({"impeller": True})
    rename_term(project, "impeller", "pump rotor")
    export_terms(project, tmp_path / "a.jsonl", format=format)
    lines = read_json_lines(tmp_path / "a.jsonl")
    assert [item[key] for line in lines for item in line.get("spans", [line])] == ["pump rotor"] * 2
    assert "impeller" in str(lines)

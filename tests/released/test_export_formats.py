"""The columns and keys of each export format and of the review table."""

import csv
import json

import openpyxl
import pytest
import rdflib
from lxml import etree

import termloop

EXPORT_COLUMNS = (
    "term status score frequency documents forms context source page abbreviations long_forms note "
    "context_2 source_2 page_2 context_3 source_3 page_3"
)
REVIEW_COLUMNS = "term verdict suggestion forms context related"
TABLE_SUFFIXES = [".csv", ".tsv", ".xlsx", ".jsonl"]


@pytest.fixture
def export_file(reviewed_project, tmp_path):
    def write_export(file_name, scope="predicted", **options):
        termloop.export_terms(reviewed_project, tmp_path / file_name, scope, **options)
        return tmp_path / file_name

    return write_export


def read_json_lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def read_header(path):
    if path.suffix == ".xlsx":
        return list(next(openpyxl.load_workbook(path)["Terms"].values))
    if path.suffix == ".jsonl":
        return list(read_json_lines(path)[0])
    encoding, delimiter = {".csv": ("utf-8-sig", ","), ".tsv": ("utf-8", "\t")}[path.suffix]
    return next(csv.reader(path.read_text(encoding).splitlines(), delimiter=delimiter))


@pytest.mark.parametrize("suffix", TABLE_SUFFIXES)
def test_export_columns(export_file, suffix):
    assert read_header(export_file(f"terms{suffix}", "all")) == EXPORT_COLUMNS.split()


def test_status_values(export_file):
    statuses = {row["status"] for row in read_json_lines(export_file("terms.jsonl", "all"))}
    assert statuses == {"accepted", "rejected", "disputed", "predicted", "unlikely"}


@pytest.mark.parametrize("suffix", TABLE_SUFFIXES)
@pytest.mark.parametrize(("annotator", "extra_columns"), [(None, []), ("bob", ["annotator"])])
def test_review_table_columns(reviewed_project, tmp_path, suffix, annotator, extra_columns):
    path = tmp_path / f"next{suffix}"
    termloop.export_questions(reviewed_project, path, 3, annotator=annotator)
    assert read_header(path) == [*REVIEW_COLUMNS.split(), *extra_columns]


def test_text_comment_lines(export_file):
    lines = export_file("terms.txt").read_text("utf-8").splitlines()
    assert [line for line in lines if line.startswith("#")] == [
        "# The terms below are predicted by Termloop and not yet checked",
        "# End of the terms predicted by Termloop",
    ]


@pytest.mark.parametrize("suffix", [".tbx", ".xml"])
def test_tbx_elements(export_file, suffix):
    root = etree.parse(export_file(f"terms{suffix}")).getroot()
    assert (root.tag, root.get("type")) == ("martif", "TBX-Basic")
    assert {(element.tag, element.get("type")) for element in root.iterfind("text/body//*")} == {
        ("termEntry", None),
        ("langSet", None),
        ("tig", None),
        ("term", None),
        ("note", None),
        ("descripGrp", None),
        ("termNote", "termType"),
        ("termNote", "administrativeStatus"),
        ("descrip", "context"),
        ("admin", "source"),
        ("admin", "projectSubset"),
    }
    assert set(root.xpath("//termNote/text() | //admin[@type='projectSubset']/text()")) == {
        "fullForm",
        "abbreviation",
        "preferredTerm-admn-sts",
        "admittedTerm-admn-sts",
        "Termloop: predicted",
    }
    assert root.xpath("//termEntry[.//term='fuel pump']/@id") == ["c87165f60585e9e41"]


def test_skos_properties(export_file, query_store):
    graph = rdflib.Graph().parse(export_file("terms.ttl"))
    assert {graph.qname(predicate) for predicate in graph.predicates() if predicate in rdflib.SKOS} == {
        "skos:topConceptOf",
        "skos:inScheme",
        "skos:prefLabel",
        "skos:altLabel",
        "skos:hiddenLabel",
        "skos:example",
        "skos:editorialNote",
    }
    assert {predicate for predicate in graph.predicates() if predicate not in rdflib.SKOS} == {
        rdflib.RDF.type,
        rdflib.DCTERMS.title,
        rdflib.DCTERMS.language,
        rdflib.DCTERMS.source,
    }
    project_id = json.loads(query_store("SELECT value FROM properties WHERE name = 'id'")[0][0])
    concept = graph.value(predicate=rdflib.SKOS.prefLabel, object=rdflib.Literal("fuel pump", lang="en"))
    assert str(concept) == f"urn:termloop:{project_id}:c87165f60585e9e41"


def test_spacy_pattern_keys(export_file):
    patterns = read_json_lines(export_file("patterns.jsonl", format="spacy"))
    assert {"label": "TERM", "pattern": [{"LOWER": "flow"}, {"LOWER": "rate"}], "id": "flow rate"} in patterns
    assert {"label": "TERM", "pattern": [{"ORTH": "PRV"}], "id": "PRV"} in patterns
    assert {pattern["label"] for pattern in patterns} == {"TERM", "PREDICTED_TERM"}


def test_span_keys(export_file):
    sentence = read_json_lines(export_file("spans.jsonl", format="spans"))[0]
    assert list(sentence) == ["text", "spans", "meta"]
    assert list(sentence["spans"][0]) == ["start", "end", "label", "term"]
    assert sentence["meta"] == {"source": "pumps.pdf", "page": 1}


@pytest.mark.parametrize("suffix", [".iob", ".conll"])
def test_iob_layout(export_file, suffix):
    text = export_file(f"corpus{suffix}", "accepted").read_text("utf-8")
    assert text.startswith("-DOCSTART- -X- O O\n\n")
    assert {line.split("\t")[1] for line in text.splitlines() if "\t" in line} == {"O", "B-TERM", "I-TERM"}

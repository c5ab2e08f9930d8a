"""TBX exports, read with lxml and translate-toolkit."""

import pytest
from lxml import etree
from translate.storage.tbx import tbxfile

from support import get_accepted_terms
from termloop import export_terms
from termloop.candidates.contexts import Context
from termloop.project.entries import Entry
from termloop.project.verdicts.decisions import Status
from termloop.termlists.readers.registry import read_term_list
from termloop.termlists.writers.tbx import write_tbx


@pytest.mark.parametrize(("fixture_name", "scope"), [("plant", "predicted"), ("project", "accepted")])
def test_tbx_validates_against_the_tbx_basic_schemas(request, data_directory, tmp_path, fixture_name, scope):
    export_terms(request.getfixturevalue(fixture_name), tmp_path / "a.tbx", scope)
    tree, schema_directory = etree.parse(tmp_path / "a.tbx"), data_directory / "tbx/2008"
    assert tree.docinfo.doctype == '<!DOCTYPE martif SYSTEM "TBXBasiccoreStructV02.dtd">'
    etree.DTD(schema_directory / "TBXBasiccoreStructV02.dtd").assertValid(tree)
    etree.RelaxNG(file=schema_directory / "TBXBasicRNGV02.rng").assertValid(tree)
    etree.RelaxNG(file=schema_directory / "TBXcoreStructV02.rng").assertValid(tree)


def test_only_an_accepted_abbreviation_is_a_term_of_its_long_forms_entry(plant, tmp_path):
    export_terms(plant, tmp_path / "a.tbx")
    units = {unit.source: unit.get_source_terms() for unit in tbxfile.parsefile(str(tmp_path / "a.tbx")).units}
    assert set(units) == get_accepted_terms(plant)
    assert [(term.text, term.administrative_status) for term in units["pressure relief valve"]] == [
        ("pressure relief valve", "preferredTerm-admn-sts"),
        ("PRV", "admittedTerm-admn-sts"),
    ]
    assert "Test each PRV yearly." in [note.text for note in units["pressure relief valve"][1].notes]
    (long_form,) = units["net positive suction head"]
    assert long_form.notes[0].text == "Abbreviated in the documents as: NPSH"
    assert '<admin type="source">plant.pdf, p. 2</admin>' in (tmp_path / "a.tbx").read_text("utf-8")
    assert {row.term for row in read_term_list(tmp_path / "a.tbx", "en")} == get_accepted_terms(plant)


def test_an_empty_tbx_export_has_no_terms(project, tmp_path):
    assert export_terms(project, tmp_path / "a.tbx") == 0
    assert read_term_list(tmp_path / "a.tbx", "en") == []
    assert [unit.isblank() for unit in tbxfile.parsefile(str(tmp_path / "a.tbx")).units] == [True]


def test_concept_ids_do_not_depend_on_other_entries(plant, tmp_path):
    def export_ids(entries):
        write_tbx(tmp_path / "a.tbx", entries, plant)
        units = tbxfile.parsefile(str(tmp_path / "a.tbx")).units
        return {unit.source: unit.getid() for unit in units}

    entries = list(plant.entries())
    assert export_ids(entries) == {entry.term: export_ids([entry])[entry.term] for entry in entries}


def test_a_guess_in_tbx_has_a_note_and_no_status(plant, predicted_terms, tmp_path):
    export_terms(plant, tmp_path / "a.tbx", "predicted")
    terms = [term for unit in tbxfile.parsefile(str(tmp_path / "a.tbx")).units for term in unit.get_source_terms()]
    marked_terms = {term.text for term in terms if any("not yet checked" in note.text for note in term.notes)}
    assert marked_terms == {term.text for term in terms if not term.administrative_status} == predicted_terms


def test_markup_is_escaped_and_invalid_xml_characters_are_replaced(project, tmp_path):
    context = Context("<a> & ", "pump", " ]]>\x00\x0b\ufffe", "\udcff.txt")
    write_tbx(tmp_path / "a.tbx", [Entry("pump\x01", Status.ACCEPTED, 1, 1, 1, (), (context,), id=1)], project)
    texts = etree.parse(tmp_path / "a.tbx").xpath("//term/text() | //descripGrp/*/text()")
    assert texts == ["pump\ufffd", "<a> & pump ]]>\ufffd\ufffd\ufffd", "\ufffd.txt"]

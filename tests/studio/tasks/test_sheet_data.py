from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from termloop.candidates.index import Attestation, Context
from termloop.corpus.document import normalize_term
from termloop.project.review.questions import Question, SheetPlan
from termloop.project.review.tasks import Purpose
from termloop.studio.tasks.sheet_data import build_sheet_data, get_sheet_terms


def build_question(term, probability=0.1, before="", after=""):
    return Question(term, Attestation(term, (term,), 1, 1, (Context(before, term, after, "a.txt"),)), probability)


def build_task(*questions):
    return {"data": build_sheet_data(1, SheetPlan(Purpose.TRAINING, list(questions))) | {"termloop": "key"}}


def test_a_row_shows_abbreviations_and_reports_a_missing_sentence():
    plain = build_question("heart failure")
    abbreviated = replace(plain, attestation=replace(plain.attestation, abbreviations=("<HF>",)))
    absent = Question("typo", Attestation.create_absent("typo"), 0.5)
    first, second = (html.fromstring(row["html"]) for row in build_task(abbreviated, absent)["data"]["candidates"])
    assert first.findtext(".//small") == "<HF>"
    assert second.text_content() == "2typoNot in the documents"


@given(st.lists(st.text("a| ", min_size=1).map(normalize_term).filter(bool), min_size=1, max_size=10))
def test_typed_terms_with_bars_are_read_back(terms):
    assert get_sheet_terms(build_task(*map(build_question, terms))) == tuple(terms)


MARKUP = st.lists(
    st.sampled_from(["<style>", "</span>", "x<y", "&amp;", '"', "$title", "😀", "a b"]), min_size=1, max_size=12
).map("".join)


@given(MARKUP, MARKUP, MARKUP)
def test_markup_in_the_documents_is_escaped(before, term, after):
    row = html.fromstring(build_task(build_question(term, 0.5, before, after))["data"]["candidates"][0]["html"])
    assert [element.tag for element in row.iter()] == ["span", "kbd", "span", "b", "span", "mark"]
    assert row.text_content() == f"1{term}{before}{term}{after}"

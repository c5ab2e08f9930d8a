import numpy as np
import pytest

from support import MANUAL, OFFLINE_SETTINGS, VERDICTS, get_accepted_terms
from termloop import Document, Project, Settings, load_gold
from termloop.evaluation.simulation import Oracle
from termloop.pipeline import incremental
from termloop.pipeline.build import analyze_documents
from termloop.pipeline.incremental import extend_analysis

BASE_DOCUMENTS = [Document(name, text) for name, text in MANUAL.items()]
ADDED_DOCUMENT = Document(
    "late.pdf", "The brake discs rust. An impeller is a rotor in a pump casing (PC) of the state.", (0, 22)
)


def test_counts_forms_and_contexts_match_a_full_analysis():
    extended = extend_analysis(analyze_documents(BASE_DOCUMENTS, OFFLINE_SETTINGS), [ADDED_DOCUMENT], OFFLINE_SETTINGS)
    index, full_index = extended.index, analyze_documents([*BASE_DOCUMENTS, ADDED_DOCUMENT], OFFLINE_SETTINGS).index
    assert index.keys.tolist() == full_index.keys.tolist()
    assert len(extended.features) == len(extended.features.prior) == len(index)
    candidates = np.arange(len(full_index))
    for actual, expected in zip(
        index.get_attestations(candidates), full_index.get_attestations(candidates), strict=True
    ):
        assert actual.frequency == expected.frequency
        assert actual.documents == expected.documents
        assert actual.abbreviations == expected.abbreviations
        assert {form.lower() for form in actual.forms} == {form.lower() for form in expected.forms}
        assert set(actual.contexts) == set(expected.contexts) or actual.frequency > 3
    context = index.get_attestation(index.find_candidates(["impeller"])[0]).context
    assert (context.source, context.page, context.defines) == ("late.pdf", 2, True)
    (attestation,) = extended.concordance.attest_terms(["of the state"], index)
    assert attestation.context.source == "late.pdf"


def test_new_candidates_are_ranked_about_as_well_as_by_a_full_analysis(data_directory):
    gold = load_gold(data_directory / "acter", "htfl_en")
    base = analyze_documents(gold.documents[:-15], Settings())

    def evaluate_new_candidates(analysis):
        is_new = ~np.isin(analysis.index.keys, base.index.keys)
        is_term, prior = Oracle(analysis.index, gold).is_term[is_new], analysis.features.prior[is_new]
        return is_term[np.argsort(-prior)[:200]].sum(), prior.mean()

    term_count, mean_prior = evaluate_new_candidates(extend_analysis(base, gold.documents[-15:], Settings()))
    expected_term_count, expected_mean_prior = evaluate_new_candidates(analyze_documents(gold.documents, Settings()))
    assert term_count > 0.9 * expected_term_count > 40
    assert mean_prior == pytest.approx(expected_mean_prior, abs=0.4)


def test_a_large_project_is_extended_until_it_has_grown_by_a_tenth(project, monkeypatch):
    monkeypatch.setattr(incremental, "MIN_INCREMENTAL_CHARACTERS", 100)
    project.record(VERDICTS)
    accepted_terms, base_size = get_accepted_terms(project), project.documents.get_manifest().characters[0]
    for text in ("A sluice gate.", "* * *", "The impeller."):
        project.add([Document("late", text)])
    assert project.documents.get_manifest().characters == [base_size, 14, 5, 13]
    assert "sluice gate" in [question.term for question in Project(project.folder).ask(10_000)]
    expected_entries = list(project.entries("all"))
    next(project.folder.glob("cache/features*")).unlink()
    reopened = Project(project.folder)
    reopened.run_round()
    assert list(reopened.entries("all")) == expected_entries
    project.add([ADDED_DOCUMENT])
    assert project.documents.get_manifest().characters == [base_size + 32 + len(ADDED_DOCUMENT.text)]
    assert get_accepted_terms(project) == accepted_terms

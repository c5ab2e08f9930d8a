import unicodedata

import pytest

from support import index_text


@pytest.mark.parametrize(
    ("lang", "spellings"),
    [
        ("en", ["fuel pump", "fuel pumps"]),
        ("en", ["rotating assemblies", "rotating assembly"]),
        ("en", ["stress analyses", "stress analysis"]),
        ("en", ["end point", "end-points", "endpoint"]),
        ("en", ["ICDs", "ICD"]),
        ("en", ["cardiomyoblasts", "cardiomyoblast"]),
        ("fr", ["conflit d'intérêts", "conflits d’intérêt"]),
        ("fr", ["insuffisance rénale", "insuffisances rénales"]),
        ("nl", ["natriuretische peptiden", "natriuretisch peptide"]),
        ("de", ["hydraulische Pumpe", "hydraulischen Pumpen"]),
        ("de", ["Schaltschrank", "Schaltschränke"]),
        ("nl", ["klep", "kleppen"]),
        ("es", ["válvula hidráulica", "válvulas hidráulicas"]),
        ("ru", ["топливный насос", "топливного насоса"]),
    ],
)
def test_spellings_of_one_term_are_one_candidate(lang, spellings):
    index = index_text("\n".join(spellings), lang=lang)
    (candidate,) = set(index.find_candidates(spellings).tolist())
    assert index.get_forms(candidate) == tuple(spellings)
    assert index.frequency[candidate] == len(spellings)


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("fuel pump, fuel pumps, fuel pump relay", ["fuel pump", "fuel pump relay"]),
        ("The CAT tool and the cat.", ["CAT", "cat"]),
        ("AIDS patients, aid patients", ["AIDS patients", "aid patients"]),
        ("The bearing and the bear.", ["bearing", "bear"]),
        ("CD4+ cells, CD4- cells, CD4 cells", ["CD4+ cells", "CD4- cells", "CD4 cells"]),
        ("Add 5 mg of Mg at 3 mM over 2 mm.", ["mg", "Mg", "mM", "mm"]),
        ("Die Masse und die Maße.", ["Masse", "Maße"]),
        ("C1-2 joint, C12 joint", ["C1-2 joint", "C12 joint"]),
    ],
)
def test_distinct_terms_are_separate_candidates(text, terms):
    index = index_text(text)
    assert [index.get_term(candidate) for candidate in index.find_candidates(terms)] == terms


def test_unicode_variants_and_control_characters_do_not_split_a_term():
    phrase = "café filter"
    index = index_text(f"{phrase}. {unicodedata.normalize('NFD', phrase)}. café\u00a0\x1b[1mﬁl\u00adter\x1b[0m.")
    (candidate,) = index.find_candidates([phrase])
    assert (index.get_forms(candidate), index.frequency[candidate]) == ((phrase,), 3)

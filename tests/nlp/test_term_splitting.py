import pytest

from termloop.nlp.term_splitting import split_typed_terms


@pytest.mark.parametrize(
    "text",
    ["a; b", "a\nb", " a ;; b; ", "1) a; 2) b", "1)a;2)b", "i) a\nii) b", "a) a; b) b", "1. a; 2. b", "(1) a; (2) b"],
)
def test_separators_and_list_markers_are_removed(text):
    assert split_typed_terms(text) == ["a", "b"]


@pytest.mark.parametrize(
    "terms",
    [
        ["t(3;21)"],
        ["t(3;21)(q26;q22)", "t(9;22)"],
        ["der(9;t(3;21);x)", "interval [0;1]"],
        ["valve (inlet", "pump (fuel)"],
        ["R&amp;D", "fuel&#160;pump"],
        ["E. coli", "S. aureus"],
        ["1. Weltkrieg", "Waffenstillstand"],
        ["1. Gang", "2. Gang"],
    ],
    ids=str,
)
def test_brackets_and_ordinals_are_part_of_a_term(terms):
    assert split_typed_terms("; ".join(terms)) == terms

import pytest

from support import OFFLINE_SETTINGS, extract_forms
from termloop import Document
from termloop.pipeline.build import analyze_documents


@pytest.mark.parametrize(
    ("text", "expected", "excluded"),
    [
        ("The ZK-7 valve feeds the 3-way manifold.", ["zk-7 valve", "3-way manifold"], ["way manifold", "zk"]),
        ("Fit a run-to-empty sensor.", ["run-to-empty sensor"], ["empty sensor"]),
        ("the angle of attack", ["angle of attack"], ["angle attack", "angle of", "of attack"]),
        ("NF-κB binds a β-blocker in CD4+ cells.", ["nf-κb", "β-blocker", "cd4+ cells"], ["blocker"]),
        ("It is type 2 diabetes, from 1990.", ["type 2 diabetes"], ["2", "1990"]),
        ("Take vitamin D. Pumps need vitamin A.", ["vitamin d", "vitamin a"], ["vitamin d.", "d. pumps"]),
        ("Both E. coli and TCP/IP, and Parkinson's disease.", ["e. coli", "tcp/ip", "parkinson's disease"], []),
        ("Use N,N-dimethylformamide. I/O ports.", ["n,n-dimethylformamide", "i/o ports"], ["n-dimethylformamide"]),
        ("A side effect of the front brake.", ["side effect", "front brake"], []),
        ("Call `drain_tank now` or see https://example.org/pump or me@example.org.", ["call"], ["drain_tank", "now"]),
    ],
)
def test_compound_tokens_stay_inside_a_candidate(text, expected, excluded):
    forms = extract_forms(text)
    assert set(expected) <= forms
    assert not set(excluded) & forms
    assert not any("example" in form for form in forms)


@pytest.mark.parametrize(
    "separator", [". ", ", ", "; ", ": ", "? ", " (", ") ", "\n", " - ", " – ", "—", "--", ' "', " | ", " / ", "… "]
)
def test_no_candidate_crosses_a_separator(separator):
    forms = extract_forms(f"Drain the tank{separator}Pumps restart.")
    assert "tank" in forms
    assert not any("tank" in form and "pumps" in form for form in forms)


def test_no_candidate_crosses_documents():
    index = analyze_documents([Document("a", "fuel tank"), Document("b", "pumps restart")], OFFLINE_SETTINGS).index
    assert index.find_candidates(["tank pumps"])[0] == -1
    assert index.get_attestation(index.find_candidates(["pumps"])[0]).context.source == "b"


@pytest.mark.parametrize(
    ("lang", "text", "term"),
    [
        ("zh", "液压泵的压力很高。", "液压泵"),
        ("fi", "Se on polttoainepumppu.", "polttoainepumppu"),
        ("xx", "foo bar", "foo bar"),
        ("EN-gb", "a fuel pump", "fuel pump"),
    ],
)
def test_language_codes_select_a_tokenizer(lang, text, term):
    assert term in extract_forms(text, lang=lang)

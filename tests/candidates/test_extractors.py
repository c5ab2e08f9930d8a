import pytest

from support import extract_forms
from termloop import Settings


def test_ngrams_match_the_example_in_the_paper():
    assert extract_forms("A novel antitumor antibiotic was found.") == {
        *["novel antitumor antibiotic", "novel antitumor", "antitumor antibiotic"],
        *["novel", "antitumor", "antibiotic", "found"],
    }


def test_long_linked_phrase_must_recur():
    sentence = "Old heart failure with preserved ejection fraction worsens.\n"
    assert "heart failure with preserved ejection fraction" not in extract_forms(sentence)
    assert "heart failure with preserved ejection fraction" in extract_forms(sentence * 2)


def test_max_words_limits_candidate_length():
    assert extract_forms("cold water inlet", max_words=3) - extract_forms("cold water inlet", max_words=2) == {
        "cold water inlet"
    }
    with pytest.raises(TypeError, match="longest"):
        Settings(longest=2)


def test_pattern_extractor_keeps_adjective_noun_phrases(tagger):
    forms = extract_forms("The new hydraulic valve quickly lowers the angle of attack.", tagger=tagger)
    assert {"new hydraulic valve", "valve", "angle of attack"} <= forms
    assert not {"hydraulic", "quickly", "lowers", "valve quickly"} & forms


def test_paper_extractors_match_the_published_rules(tagger):
    text = "We found a novel cardiac protein, which changes the angle of attack."
    assert extract_forms(text, identifier="paper-pos", tagger=tagger) == {"novel cardiac protein", "angle", "attack"}
    assert extract_forms(text) - extract_forms(text, identifier="paper-ngram") == {"angle of attack"}

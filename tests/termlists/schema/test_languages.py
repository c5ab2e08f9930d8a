import pytest

from termloop.termlists.schema.languages import parse_language_label


@pytest.mark.parametrize("label", ["en", "EN-us", "en_GB", "eng", "English (United Kingdom)", "anglais", "英語"])
def test_language_labels_are_parsed(label):
    assert parse_language_label(label) == "en"


@pytest.mark.parametrize("label", ["germanium", "French press", "English_Def", "pos", "label", "", "12"])
def test_other_text_is_not_a_language_label(label):
    assert parse_language_label(label) is None

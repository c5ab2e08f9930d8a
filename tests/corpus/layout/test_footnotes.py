import pytest

from termloop.corpus.layout.footnotes import remove_unicode_markers


@pytest.mark.parametrize("line", ["⁹The pump, too.", "13The pump, too.", "The pump⁴, too.", "The pump, too.1⁴"])
def test_a_superscript_character_that_marks_a_footnote_is_removed(line):
    assert remove_unicode_markers(line) == "The pump, too."


@pytest.mark.parametrize("line", ["¹³C and ⁶⁰Co", "⁶⁰Co decays", "3D pumps", "10⁴ km², Ca²⁺, mol⁻¹, Fe(III)³⁺"])
def test_a_superscript_character_in_a_term_is_kept(line):
    assert remove_unicode_markers(line) == line

import pytest

from termlists.schema.samples import ENGLISH, FRENCH, PAIRS, read_answers, write_rows
from termloop import TermloopError


@pytest.mark.parametrize(
    "leading_rows",
    [
        [["en", "fr"]],
        [["EN-US", "fr_FR"]],
        [["English", "French"]],
        [["Anglais", "Français"]],
        [["English (United States)", "French_Canada"]],
        [["Term (EN)", "Term (FR)"]],
        [["English term", "Terme français"]],
        [["Source", "Target"]],
        [["Source language", "Target language"]],
        [["Term", "Translation"]],
        [["Term", "French"]],
        [["Pump glossary, 2025"], [], ["English", "French"]],
        [["Client", "Acme"], ["Language", "English"], ["English", "French"]],
        [],
    ],
    ids=str,
)
def test_either_language_of_a_bilingual_glossary_is_read(table_path, leading_rows):
    write_rows(table_path, [*leading_rows, *PAIRS])
    assert read_answers(table_path, "en") == ENGLISH
    assert read_answers(table_path, "fr") == FRENCH


def test_a_mostly_empty_first_column_is_refused(table_path):
    with pytest.raises(TermloopError, match="mostly empty"):
        read_answers(write_rows(table_path, [["checked", "fuel pump"], ["", "shaft seal"], ["", "impeller"]]))


def test_a_definition_column_is_not_selected(table_path):
    write_rows(
        table_path, [["impeller", "the part of a pump that turns"], ["volute", "the case in which the flow slows down"]]
    )
    assert list(read_answers(table_path)) == ["impeller", "volute"]


@pytest.mark.parametrize(
    ("leading_rows", "message", "column"),
    [
        ([["English", "French"]], r"no column of terms in 'de'.* 1 \(english\), 2 \(french\)", "fr"),
        ([["Bauteil", "Comment"]], r"no column headed `term`.* 1 \(bauteil\), 2 \(comment\)", "Comment"),
        ([], r"does not say which column is in 'de'.* 1 \(fuel pump\), 2 \(pompe à carburant\)", "2"),
    ],
)
def test_a_missing_language_lists_the_columns_and_one_can_be_selected(table_path, leading_rows, message, column):
    write_rows(table_path, [*leading_rows, *PAIRS])
    with pytest.raises(TermloopError, match=f"{message}.*--column"):
        read_answers(table_path, "de")
    assert read_answers(table_path, "de", column) == FRENCH
    with pytest.raises(TermloopError, match="has no column '7'"):
        read_answers(table_path, "de", "7")


def test_a_language_column_filters_the_rows(table_path):
    write_rows(
        table_path,
        [["ID", "Language", "Term"], *([1, *row] for pair in PAIRS for row in zip(["EN", "FR"], pair, strict=True))],
    )
    assert (read_answers(table_path, "en"), read_answers(table_path, "fr")) == (ENGLISH, FRENCH)
    with pytest.raises(TermloopError, match="It has: EN, FR"):
        read_answers(table_path, "nl")

import pytest

from termlists.schema.samples import ENGLISH, FRENCH, PAIRS, read_answers, write_rows


@pytest.mark.parametrize(
    "leading_rows",
    [
        ["Glossary"],
        ["Stop words"],
        ["English"],
        ["en"],
        ["Word", "Meaning"],
        ["Benennung", "Erklärung"],
        ["Name", "ID"],
    ],
    ids=str,
)
def test_a_header_is_not_read_as_a_term(table_path, leading_rows):
    write_rows(
        table_path,
        [leading_rows, *([term, "a part that every workshop keeps in stock"][: len(leading_rows)] for term in ENGLISH)],
    )
    assert read_answers(table_path) == ENGLISH


@pytest.mark.parametrize("rows", [[["de"], ["word"]], [["polish"], ["wax"]], [["name", "nom"], ["word", "mot"]]])
def test_a_first_term_that_resembles_a_heading_is_read(table_path, rows):
    assert list(read_answers(write_rows(table_path, rows))) == [row[0] for row in rows]


def test_the_row_with_the_selected_heading_is_the_header(table_path):
    assert read_answers(write_rows(table_path, [["Bauteil", "Pièce"], *PAIRS]), "fr", "pièce") == FRENCH

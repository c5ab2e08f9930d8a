from termlists.schema.samples import ENGLISH, PAIRS, read_answers, write_rows


def test_a_title_is_skipped_in_a_table_with_no_header(table_path):
    assert read_answers(write_rows(table_path, [["Pump glossary"], [], *PAIRS])) == ENGLISH

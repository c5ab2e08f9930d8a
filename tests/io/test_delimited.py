import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from termloop import read_documents
from termloop.io.delimited import HEADER_SEARCH_ROWS, parse_rows, parse_tsv, split_first_lines
from termloop.termlists.readers.registry import read_term_list

UNQUOTED_TEXTS = [
    ['"Smart" valves open.', "Pumps leak."],
    ['"Open it, he said.', "Pumps leak."],
    ['"Open it, he said.', "Pumps leak.", 'The pipe is 3"'],
]


@pytest.mark.parametrize("texts", UNQUOTED_TEXTS)
@pytest.mark.parametrize("row_format", ["1\t{}\n", "{}\tmisc\n", "1\t{}\tmisc\n"])
def test_unquoted_cells_may_start_with_a_quotation_mark(save_file, texts, row_format):
    body = "".join(map(row_format.format, texts))
    result = read_documents(save_file("a.tsv", row_format.format("text") + body), "en")
    assert ([document.text for document in result.documents], result.skipped) == (texts, [])
    assert [row.term for row in read_term_list(save_file("b.tsv", row_format.format("term") + body))] == texts


@pytest.mark.parametrize("texts", UNQUOTED_TEXTS[:2])
def test_a_single_unquoted_column_keeps_its_quotation_marks(read_blocks, texts):
    assert read_blocks("a.tsv", "\n".join(["text", *texts])) == texts


def test_a_quoted_cell_may_contain_tabs_and_newlines():
    assert list(parse_tsv('1\t"a\tb\nc"\n2\t"d" e\t', 2)) == [["1", "a\tb\nc"], ["2", '"d" e', ""]]


def test_only_the_first_lines_are_split_at_each_delimiter():
    rows = split_first_lines(['a; "b,c"\n'] * 100, ";|")
    assert rows == {";": [["a", "b,c"]] * HEADER_SEARCH_ROWS, "|": [['a; "b,c"']] * HEADER_SEARCH_ROWS}


def test_a_stray_quotation_mark_is_an_error_except_in_tsv():
    assert list(parse_rows(['"a\tb\n'], "\t")) == [['"a', "b"]]
    with pytest.raises(csv.Error):
        list(parse_rows(['"a,b\n'], ","))


@given(st.lists(st.lists(st.text('ab"\n') | st.text('ab"\t'), min_size=2, max_size=3)))
def test_rows_from_csv_writer_round_trip(rows):
    output = io.StringIO()
    csv.writer(output, delimiter="\t", lineterminator="\n").writerows(rows)
    assert list(parse_tsv(output.getvalue())) == rows

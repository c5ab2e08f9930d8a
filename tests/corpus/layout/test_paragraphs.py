from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from termloop.corpus.layout.dehyphenation import PAGE_BREAK
from termloop.corpus.layout.geometry import TextLine
from termloop.corpus.layout.paragraphs import extract_blocks

LINE_SPECS = st.tuples(
    st.sampled_from(["the pump feeds it and so on, and on", "Valve", "seal.", "It stops. then it", "• cap"]),
    st.sampled_from([50, 300]),
    st.sampled_from([40, 200]),
    st.sampled_from([700, 688, 676, 100]),
    st.sampled_from([8, 10]),
)


@given(st.lists(st.lists(LINE_SPECS, max_size=6), min_size=1, max_size=4))
def test_no_word_is_lost_or_moved_to_a_later_page(layout):
    pages = [
        [TextLine(text, page_index, x, x + width, y, size) for text, x, width, y, size in page]
        for page_index, page in enumerate(layout)
    ]
    page_texts = extract_blocks(pages).split(PAGE_BREAK)[1:]
    input_counts = [Counter(" ".join(line.text for line in page).split()) for page in pages]
    output_counts = [Counter(page.split()) for page in page_texts]
    assert len(output_counts) == len(input_counts)
    assert all(sum(input_counts[:i], Counter()) <= sum(output_counts[:i], Counter()) for i in range(len(pages)))
    assert sum(input_counts, Counter()) == sum(output_counts, Counter())

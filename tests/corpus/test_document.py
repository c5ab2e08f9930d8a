import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from termloop import Document


def test_page_offsets_are_adjusted_for_normalization():
    pages = ["  The \ufb01lter  feeds the\u200b ", "", " fuel pump.\n\n", "\nDrain it.", " "]
    document = Document("a", "".join(pages), [len("".join(pages[:i])) for i in range(5)])
    assert document.text == "The filter feeds the fuel pump.\nDrain it."
    assert [document.page_at(document.text.index(word)) for word in ("The", "the", "fuel", "Drain")] == [1, 1, 3, 4]
    assert Document("a", "No pages.").page_at(3) is None


@given(st.lists(st.text(), max_size=5))
def test_a_document_is_rebuilt_from_its_own_fields(pages):
    document = Document("a", "".join(pages), [len("".join(pages[:i])) for i in range(len(pages))])
    assert Document(document.source, document.text, list(document.pages)) == document
    assert len(document.pages) == len(pages)
    assert list(document.pages) == sorted(document.pages)
    assert all(0 <= start <= len(document.text) for start in document.pages)


@given(st.text())
def test_normalization_is_idempotent_and_ignores_the_unicode_form(text):
    normalized = Document("a", text).text
    assert Document("a", normalized).text == normalized
    assert Document("a", unicodedata.normalize("NFD", text)).text == normalized

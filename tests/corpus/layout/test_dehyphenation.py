import pytest
from hypothesis import given
from hypothesis import strategies as st

from termloop import read_documents
from termloop.corpus.layout.dehyphenation import dehyphenate, strip_markers
from termloop.corpus.readers.text import parse_plain_text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A hydrau-\nlic ram.", "A hydraulic ram."),
        ("A hydrau\u00ad\nlic ram.", "A hydraulic ram."),
        ("A run-to-\nempty sensor.", "A run-to-empty sensor."),
        ("A high-\npressure line.", "A high-pressure line."),
        ("The co-\noperative and the co-operative.", "The co-operative and the co-operative."),
        ("A HYDRAU-\nLIC RAM.", "A HYDRAULIC RAM."),
        ("A case-\n-by-case basis.", "A case-by-case basis."),
        ("Our in-\nhouse, tailor-\nmade, up-to-\ndate plan.", "Our in-house, tailor-made, up-to-date plan."),
        ("The hy-\ndrau-\nlic spill-\nway.", "The hydraulic spillway."),
        ("The ZK-\n7 valve.", "The ZK-7 valve."),
        ("Both pre-\nand post-flight checks.", "Both pre- and post-flight checks."),
    ],
)
def test_line_end_hyphens_are_resolved(read_blocks, text, expected):
    assert read_blocks("a.txt", text) == [expected]


def test_dutch_compounds_are_closed(save_file):
    path = save_file("a.txt", "Het EU-\nbeleid kent een evalu-\natie en een minimum-\nvoorraad.")
    document = read_documents([path], "nl").documents[0]
    assert document.text == "Het EU-beleid kent een evaluatie en een minimumvoorraad."


def test_a_spelling_in_one_file_resolves_a_hyphen_in_another(save_file, tmp_path):
    save_file("a.txt", "The spill-\nway and the \ufb02ood-\ngate.")
    save_file("b.txt", "A spill-way has a floodgate.")
    assert read_documents(tmp_path).documents[0].text == "The spill-way and the floodgate."


@given(st.lists(st.sampled_from([*"ab -\n\t\u00ad\ufdd0\ufdd1é1.", "pump", "Valve"])).map("".join))
def test_layout_changes_no_letter(text):
    (dehyphenated,) = dehyphenate([parse_plain_text(strip_markers(text))], "en")
    assert [*filter(str.isalnum, dehyphenated)] == [*filter(str.isalnum, text)]
    assert "\ufdd0" not in dehyphenated

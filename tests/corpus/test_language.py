import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import MANUAL
from termloop import read_documents
from termloop.corpus.language import detect_language, find_foreign_language

FRENCH = "Le contrôle de l’étanchéité précède la mise en œuvre. La pompe à chaleur coûte très cher, mais elle dure."


def test_a_document_in_another_language_is_left_out_unless_the_language_is_given(save_file, tmp_path):
    for name, text in (MANUAL | {"french.txt": FRENCH, "short.txt": "La pompe."}).items():
        save_file(name, text)
    detected, explicit = read_documents(tmp_path), read_documents(tmp_path, "EN-gb")
    assert (detected.lang, len(detected.documents), detected.notes) == ("en", 3, [])
    assert detected.skipped == [f"{tmp_path}/french.txt is in fr, and the other documents in en. --lang en keeps it."]
    assert (explicit.lang, len(explicit.documents), explicit.skipped) == ("en", 4, [])
    assert explicit.notes == [f"{tmp_path}/french.txt seems to be in fr, but is read as en."]


@pytest.mark.parametrize(
    ("text", "encoding", "lang"),
    [
        (FRENCH, "cp1252", "fr"),
        (FRENCH, "mac-roman", "fr"),
        ("Die Kraftstoffpumpe fördert den Kraftstoff zum Motor.", "cp1252", "de"),
        ("Топливный насос подаёт топливо из бака в двигатель, когда он работает.", "cp1251", "ru"),
        ("The café’s naïve rôle — “quoted”.", "cp1252", "en"),
        ("The 5 µm filter at 20 °C.", "cp1252", "en"),
    ],
)
def test_the_language_and_its_code_page_are_detected(save_file, text, encoding, lang):
    result = read_documents(save_file("a.txt", text.encode(encoding)))
    assert (result.lang, result.documents[0].text) == (lang, text)


@pytest.mark.parametrize("text", ["* * 12 *", "Fuel pump.", "IL-2", "vena cava inferior"])
def test_too_little_text_defaults_to_english_with_a_note(save_file, text):
    result = read_documents(save_file("a.txt", text))
    assert (result.lang, "too little text" in result.notes[0]) == ("en", True)


def test_short_records_vote_together(save_file):
    rows = "text\nDe pomp lekt.\nHet filter is vuil.\nDe klep zit vast.\nDe motor start niet."
    assert read_documents(save_file("a.csv", rows)).lang == "nl"


@given(st.text(st.characters()))
def test_a_text_is_never_foreign_to_its_detected_language(text):
    lang = detect_language([text * 9])
    assert find_foreign_language(text * 9, lang or "en") is None


def test_a_mixed_document_is_kept():
    english = MANUAL["pumps.txt"] + MANUAL["brakes.txt"]
    assert find_foreign_language(f"{FRENCH} " * 40, "en") == "fr"
    assert find_foreign_language(f"{FRENCH} " * 40 + english, "en") is None


def test_many_short_documents_outvote_one_long_one():
    assert detect_language([f"{FRENCH} " * 300, *[MANUAL["pumps.txt"]] * 250]) == "en"

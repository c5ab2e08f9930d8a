import pytest

from termloop import TermloopError, read_documents
from termloop.io.decoding import MAX_FILE_BYTES
from termloop.termlists.readers.registry import read_term_list

FRENCH = "Le contrôle de l’étanchéité précède la mise en œuvre.\nLa pompe à chaleur coûte très cher."


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.html", "a.csv", "a.jsonl"])
@pytest.mark.parametrize("bom", [b"", b"\xef\xbb\xbf"])
@pytest.mark.parametrize(
    ("lang", "text"), [("fr", "éolienne"), (None, "éolienne"), ("ru", "топливный насос"), ("ja", "燃料ポンプ")]
)
def test_an_invalid_byte_in_utf8_is_reported_with_its_offset(save_file, name, bom, lang, text):
    prefix = bom + f"term\n{text}\ncaf".encode()
    path = save_file(name, prefix + b"\xe9 filter\n")
    message = f"line 3: byte 0xE9 at offset {len(prefix)} is not valid UTF-8"
    with pytest.raises(TermloopError, match=message):
        read_documents(path, lang)
    if name in ("a.txt", "a.csv", "a.jsonl"):
        with pytest.raises(TermloopError, match=message):
            read_term_list(path, lang)


@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-1"])
def test_an_invalid_byte_is_reported_whatever_charset_a_page_declares(get_read_error, charset):
    prefix = f'<meta charset="{charset}"><p>éolienne, caf'.encode()
    assert f"offset {len(prefix)} is not valid UTF-8" in get_read_error("a.html", prefix + b"\xe9</p>")


@pytest.mark.parametrize(
    ("lang", "encoding", "text"),
    [
        ("en", "cp1252", "café"),
        ("fr", "mac-roman", "l’école à Paris"),
        ("de", "cp1252", "der „Fuß“ der Pumpe"),
        ("pl", "cp1250", "łożysko wału pompy"),
        ("ru", "koi8-r", "топливный насос"),
        ("ja", "cp932", "燃料ポンプの点検"),
        ("zh", "gb18030", "燃油泵的压力检查"),
        ("fr", "utf-16-be", "éolienne à axe vertical"),
    ],
)
def test_code_pages_are_not_mistaken_for_damaged_utf8(save_file, lang, encoding, text):
    assert [row.term for row in read_term_list(save_file("a.txt", text.encode(encoding)), lang)] == [text]


def test_a_declared_iso_charset_is_decoded_as_its_windows_superset(read_blocks):
    text = "“Yakıt pompası” değişimi"
    assert read_blocks("a.html", f'<meta charset="iso-8859-9"><p>{text}</p>'.encode("cp1254")) == [text]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252", "mac-roman"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_every_encoding_and_newline_gives_the_same_text(tmp_path, encoding, newline):
    (tmp_path / "a.txt").write_bytes(FRENCH.replace("\n", newline).encode(encoding))
    assert read_documents([tmp_path], "fr").documents[0].text == FRENCH


def test_the_code_page_follows_the_language(tmp_path):
    (tmp_path / "a.txt").write_bytes("Топливный насос подаёт топливо.".encode("cp1251"))
    assert read_documents([tmp_path], "ru").documents[0].text == "Топливный насос подаёт топливо."


def test_a_file_over_the_size_limit_is_rejected(tmp_path):
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(TermloopError, match=r"huge\.txt is larger than 256 MB"):
        read_documents([tmp_path])

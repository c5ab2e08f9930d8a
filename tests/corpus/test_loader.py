import gzip
import zipfile

from benchmarks.typesetting import WRITERS
from support import MANUAL
from termloop import read_documents


def test_archives_and_symbolic_links_are_read_and_metadata_files_are_ignored(save_file, tmp_path):
    with zipfile.ZipFile(save_file("docs/more.zip", ""), "w") as archive:
        for name, text in {"in/a.txt": "Fuel pump.", "b.doc": "x", "c.zip": "x", "__MACOSX/a.txt": "Metadata."}.items():
            archive.writestr(name, text)
    save_file("docs/b.txt.gz", gzip.compress(b"Brake disc."))
    save_file("docs/cut.txt.gz", gzip.compress(b"Brake disc.")[:-9])
    save_file("docs/~$draft.docx", "Metadata.")
    (tmp_path / "docs/linked").symlink_to(save_file("elsewhere/c.txt", "Shaft seal.").parent)
    (tmp_path / "docs/loop").symlink_to(tmp_path / "docs")
    (tmp_path / "docs/gone.txt").symlink_to(tmp_path / "nothing")
    result = read_documents(tmp_path / "docs")
    assert [document.text for document in result.documents] == ["Brake disc.", "Fuel pump.", "Shaft seal."]
    assert result.documents[1].source == f"{tmp_path}/docs/more.zip/in/a.txt"
    phrases = ["cut.txt.gz is damaged", "gone.txt does not exist", "b.doc is a .doc file", "c.zip is packed inside"]
    assert all(phrase in message for phrase, message in zip(phrases, result.skipped, strict=True))


def test_one_text_in_three_formats_counts_once(tmp_path):
    for suffix, write in WRITERS.items():
        write(tmp_path / f"a{suffix}", MANUAL["pumps.txt"].split("\n"))
    result = read_documents(tmp_path)
    assert ([document.text for document in result.documents], len(result.skipped)) == ([MANUAL["pumps.txt"]], 2)

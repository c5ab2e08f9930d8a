import shutil
import tarfile

import pytest

from termloop import load_gold, read_documents
from termloop.corpus.datasets import load_demo_documents

ACTER = "acter/ACTER-1.5-corp-htfl.tar.gz"


def get_sorted_texts(documents):
    return sorted(document.text for document in documents)


def extract_archive(archive, directory, path_filter=""):
    with tarfile.open(archive) as tar:
        tar.extractall(directory, [member for member in tar if path_filter in member.name], filter="data")
    return directory


@pytest.mark.parametrize(
    ("archive", "document_count"), [("genia/GENIAcorpus3.02.tgz", 1_999), ("acl-rd-tec-2/acl-rd-tec-2.0.tar.gz", 300)]
)
def test_an_archived_or_extracted_corpus_gives_each_text_once(data_directory, tmp_path, archive, document_count):
    for path in (
        data_directory / archive,
        (data_directory / archive).parent,
        extract_archive(data_directory / archive, tmp_path),
    ):
        result = read_documents(path)
        assert (len(result.documents), result.skipped, result.lang) == (document_count, [], "en")
    lines = [line for document in result.documents for line in document.text.split("\n")]
    assert not any(line.startswith("<") or line == "Abstract" for line in lines)


def test_acter_gives_one_language_and_no_annotations(data_directory, tmp_path):
    english = read_documents(data_directory / ACTER)
    assert (len(english.documents), english.skipped, english.lang) == (214, [], "en")
    assert "ACTER has texts in en, fr, nl" in english.notes[1]
    assert len(read_documents(data_directory / ACTER, "fr").documents) == 234
    dutch = read_documents(extract_archive(data_directory / ACTER, tmp_path, "/nl/corp/") / "ACTER/nl/corp/annotated")
    assert (dutch.lang, dutch.skipped) == ("nl", [])
    assert get_sorted_texts(dutch.documents) == get_sorted_texts(load_gold(tmp_path).documents)


def test_a_readme_outside_rdtec_1_is_still_read(data_directory, tmp_path, save_file):
    shutil.copytree(data_directory / "acl-rd-tec-1", tmp_path / "rdtec", ignore=shutil.ignore_patterns("*.gz"))
    (tmp_path / "rdtec").chmod(0o755)
    save_file("rdtec/acl-anthology-1965-2006.jsonl", '{"id": "A00-1001", "text": "A bus route oracle."}')
    save_file("mine/README.md", "My own notes.")
    result = read_documents(tmp_path)
    assert (get_sorted_texts(result.documents), result.skipped) == (["A bus route oracle.", "My own notes."], [])


def test_the_demo_is_prose():
    text = "\n".join(document.text for document in load_demo_documents())
    assert len(text.split()) > 20_000
    assert "context manager" in text
    assert ">>>" not in text
    assert "::=" not in text

from support import MANUAL, read_rows
from termloop.corpus.citations import shorten_sources


def test_a_source_keeps_only_its_shortest_unique_suffix():
    expected = {
        "/home/me/client/2024/manual.pdf": "2024/manual.pdf",
        "/home/me/client/2025/manual.pdf": "2025/manual.pdf",
        "/mnt/share/notes.jsonl, line 3 (a/b)": "notes.jsonl, line 3 (a/b)",
        "/mnt/share/notes.jsonl, line 4": "notes.jsonl, line 4",
        r"C:\Users\me\Smith, Jones\deed.docx": "deed.docx",
        r"\\server\share\plan.txt": "plan.txt",
        "../../me/other.txt": "other.txt",
        "docs/pumps.txt": "docs/pumps.txt",
        "A: the beginning": "A: the beginning",
    }
    assert shorten_sources(list(expected)) == list(expected.values())


def test_an_export_contains_no_local_directory(cli, tmp_path):
    (tmp_path / "pumps.txt").write_text(MANUAL["pumps.txt"])
    assert cli("extract", tmp_path / "pumps.txt", "-o", "terms.csv", "--word-table", "none")[0] == 0
    assert {row["source"] for row in read_rows(tmp_path / "terms.csv")} == {"pumps.txt"}

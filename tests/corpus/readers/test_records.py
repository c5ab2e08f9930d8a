import gzip
import json

import pytest

from termloop import read_documents

TEXTS = ["The pump, when cold, leaks.", 'A "dry" seal; it squeals.']
JSON_LINES = "\n".join(json.dumps({"id": i, "text": text}) for i, text in enumerate(TEXTS))
ROW_TEMPLATE = '1{0}"The pump, when\ncold, leaks."\n\n2{0}"A ""dry"" seal; it squeals."\n'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", JSON_LINES),
        ("a.json", f"\ufeff{JSON_LINES}\n\n".replace("\n", "\r\n")),
        ("a.JSONL.gz", gzip.compress(JSON_LINES.encode())),
        ("a.jsonl", json.dumps([{"Body": text} for text in TEXTS], indent=1)),
        ("a.json", json.dumps({"count": 2, "documents": TEXTS})),
        ("a.json", json.dumps([{"data": {"text": text}, "annotations": [{"text": "no"}]} for text in TEXTS])),
        ("a.json", json.dumps({"tasks": [{"data": {"review": text, "author": "nobody"}} for text in TEXTS]})),
        ("a.json", json.dumps([{"data": {"html": f"<p>{text}</p>"}} for text in TEXTS])),
        ("a.csv", "id,text\n" + ROW_TEMPLATE.format(",")),
        ("a.csv", "sep=;\nText\n\nID; TEXT\n" + ROW_TEMPLATE.format(";") + ";\n"),
        ("a.tsv", ("id\tAbstract\n" + ROW_TEMPLATE.format("\t")).encode("utf-16")),
        ("a.tsv", "id\ttext\n" + "".join(f"1\t{text}\n" for text in TEXTS)),
        ("a.csv", "text\n" + "\n".join(TEXTS)),
    ],
)
def test_each_record_is_a_document(save_file, name, content):
    result = read_documents(save_file(name, content))
    assert ([document.text for document in result.documents], result.skipped) == (TEXTS, [])


def test_invalid_records_are_reported_and_the_others_are_read(save_file):
    path = save_file("a.jsonl", JSON_LINES + '\n{"text": \n{"title": "x"}\n{"text": " "}\n{"text": "odd \\ud800 one"}')
    result = read_documents(path)
    assert [document.source for document in result.documents] == [
        f"{path}, line {suffix}" for suffix in ("1 (0)", "2 (1)", "6")
    ]
    assert [reason.removeprefix(f"{path}, line ") for reason in result.skipped] == [
        "3 is not valid JSON.",
        '4 has no "text" field.',
        "5 holds no text.",
    ]
    assert "row 3 (2) has more cells" in read_documents(save_file("a.csv", "id,text\n1,Pump\n2,Pump, seal")).skipped[0]


def test_a_cell_may_exceed_the_default_csv_field_limit(read_blocks):
    assert read_blocks("a.csv", "id,text\n1," + "pump " * 50_000) == [" ".join(["pump"] * 50_000)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "term,status\npump,accepted", 'no column headed "text"'),
        ("a.csv", 'id,text\n1,"Open\n2,Shut', "row 2"),
        ("a.csv", "id,text\n", "holds no text"),
        ("a.json", '{"name": "a package"}', 'no record with a "text" field'),
        ("a.json", '[\n{"text": "cut off', "not valid JSON"),
        ("a.json", "[" * 5000, "not valid JSON"),
    ],
    ids=range(6),
)
def test_a_file_with_no_text_is_refused(get_read_error, name, content, message):
    assert message in get_read_error(name, content)

"""The size limits of all readers."""

import gzip
import struct
import subprocess
import sys
import zipfile
import zlib
from base64 import a85encode
from io import BytesIO

import pytest

from termloop import TermloopError
from termloop.io.archives import check_zip

MEGABYTE = 2**20
READ_WITH_MEMORY_LIMIT = """
import resource, sys, termloop
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
result = termloop.read_documents(sys.argv[1])
print(len(result.documents), *result.skipped, sep="\\n")
"""


def deflate_spaces(megabytes):
    """Return a raw deflate stream of `megabytes` MB of spaces. After a full flush, the same block can be repeated."""
    compressor = zlib.compressobj(wbits=-15)
    return (compressor.compress(b" " * MEGABYTE) + compressor.flush(zlib.Z_FULL_FLUSH)) * megabytes + compressor.flush()


def build_zip_bomb(megabytes, declared_size):
    file = BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("word/document.xml", deflate_spaces(megabytes))
    data = bytearray(file.getvalue())
    entry_offset = data.rindex(b"PK\x01\x02")
    struct.pack_into("<H", data, entry_offset + 10, zipfile.ZIP_DEFLATED)
    struct.pack_into("<I", data, entry_offset + 24, declared_size)
    return bytes(data)


def build_pdf(page_count, stream=b"", outer_filter=b""):
    return (
        b"%%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n2 0 obj <</Type/Pages/Count %d/Kids[%s]>> endobj\n"
        b"3 0 obj <</Type/Page/Parent 2 0 R/Contents 4 0 R>> endobj\n"
        b"4 0 obj <</Filter[%s/FlateDecode]/Length %d>> stream\n%s\nendstream endobj\ntrailer <</Root 1 0 R>>"
    ) % (page_count, b"3 0 R " * page_count, outer_filter, len(stream), stream)


def build_entity_bomb():
    entities = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(10))
    return f'<!DOCTYPE set [<!ENTITY e0 "ha">{entities}]><set><article><sentence>&e10;</sentence></article></set>'


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")
def test_input_over_each_limit_is_rejected_within_one_gigabyte_of_memory(save_file, tmp_path):
    cases = {
        "gzip.txt.gz": (gzip.compress(b" " * MEGABYTE) * 4000, "unpacks to over 256 MB"),
        "tar.tgz": (gzip.compress(bytes(MEGABYTE)) * 4000, "unpacks to over 256 MB"),
        "true-size.docx": (build_zip_bomb(3000, 3000 * MEGABYTE), "unpacks to over 512 MB"),
        "false-size.docx": (build_zip_bomb(3000, 1000), "damaged"),
        "stream.pdf": (build_pdf(1, b"x\x9c" + deflate_spaces(3000)), "unpacks to over 64 MB"),
        "ascii.pdf": (build_pdf(1, a85encode(b"x\x9c" + deflate_spaces(100)) + b"~>", b"/ASCII85Decode"), "over 64 MB"),
        "pages.pdf": (build_pdf(20_001), "over 20,000 pages"),
        "entities.xml": (build_entity_bomb(), "damaged XML"),
        "tags.html.gz": (gzip.compress(b"<b>" * 10_000_001, 1), "over 10,000,000 tags"),
        "lines.txt.gz": (gzip.compress(b"a\n" * 5_000_001, 1), "over 5,000,000 lines"),
        "line.txt.gz": (gzip.compress(b"a " * 10_000_001, 1), "a line of over 20,000,000 characters"),
        "values.json.gz": (gzip.compress(b"[" + b"[], " * 10_000_001, 1), "over 10,000,000 values"),
        "records.csv.gz": (gzip.compress(b"text\n" + b"a\n" * 1_000_001, 1), "over 1,000,000 records"),
        "records.json.gz": (gzip.compress(b"[" + b'"a", ' * 1_000_000 + b'"a"]', 1), "over 1,000,000 records"),
        "long.md.gz": (gzip.compress(b"a " * 5_000_001, 1), "over 10,000,000 characters"),
    }
    for name, (content, _) in cases.items():
        save_file(name, content)
    save_file("good.txt", "The fuel pump.")
    process = subprocess.run([sys.executable, "-c", READ_WITH_MEMORY_LIMIT, tmp_path], capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    document_count, *reasons = process.stdout.splitlines()
    assert document_count == "1"
    for (name, (_, message)), reason in zip(sorted(cases.items()), reasons, strict=True):
        assert name in reason
        assert message in reason


def test_a_zip_with_false_declared_sizes_is_rejected():
    with pytest.raises(TermloopError, match="unpacks to over 512 MB"):
        check_zip(build_zip_bomb(600, 1000), "a.xlsx")

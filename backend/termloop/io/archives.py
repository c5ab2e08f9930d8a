"""XML parsing and archive extraction, limited so that a small file cannot exhaust memory or read other files.

In every function, `name` is the file's name for error messages, and invalid input raises `TermloopError`.
"""

import tarfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from lxml import etree

from termloop.errors import TermloopError, check_item_count
from termloop.io.decoding import MAX_FILE_BYTES, check_unpacked_size

MAX_UNPACKED_BYTES = 512 * 2**20
MAX_XML_TAGS = 10_000_000


def parse_xml(data: bytes, name: str) -> Any:
    """Return the root element of `data`, the content of the file `name`, without comments.

    Entities are not expanded, and no DTD or URL is fetched.
    """
    check_tag_count(data, name)
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        return etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        raise TermloopError(f"{name} is damaged XML ({error.msg}). Get a new copy.") from error


def check_tag_count(data: bytes, name: str) -> None:
    """Reject the file `name` if `data` has over `MAX_XML_TAGS` tags: a node takes over 100 bytes, however short."""
    check_item_count(data.count(b"<"), MAX_XML_TAGS, name, "tags")


def check_zip(data: bytes, name: str) -> None:
    """Reject the file `name` if the ZIP archive `data` is damaged, encrypted or too large when unpacked.

    Decompresses every member, so that another library can then open the archive safely.
    """
    archive, unpacked_size = open_zip(data, name), 0
    for member in archive.infolist():
        member.file_size = 2 * MAX_UNPACKED_BYTES  # `zipfile` stops at the declared size, which may be false
        with _translate_archive_errors(name), archive.open(member) as file:
            while chunk := file.read(2**20):
                unpacked_size += len(chunk)
                check_unpacked_size(unpacked_size, MAX_UNPACKED_BYTES, name)


def open_zip(data: bytes, name: str) -> ZipFile:
    """Return `data`, the content of the file `name`, as an archive. Only its declared size is checked.

    Read it with `read_member`, which never returns more than a member's declared size.
    """
    with _translate_archive_errors(name):
        archive = ZipFile(BytesIO(data))
    members = archive.infolist()
    check_unpacked_size(sum(member.file_size for member in members), MAX_UNPACKED_BYTES, name)
    # Office programs write no other method, and `zipfile` decompresses the others with no size limit.
    if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
        raise TermloopError(f"{name} is compressed in an unusual way. Unpack it, or open it and save it again.")
    if any(member.flag_bits & 1 for member in members):
        raise TermloopError(f"{name} is locked with a password. Save a copy without one.")
    return archive


def read_member(archive: ZipFile, member: str, name: str) -> bytes:
    """Return the content of `member`, at most `MAX_FILE_BYTES`, from `archive`, which is the file `name`."""
    with _translate_archive_errors(name):
        size = archive.getinfo(member).file_size
        check_unpacked_size(size, MAX_FILE_BYTES, name)
        with archive.open(member) as file:
            return file.read(size)


def is_archive(name: str) -> bool:
    """Return whether the file name `name` has the suffix of a ZIP or tar archive."""
    return name.lower().endswith((".zip", ".tar", ".tgz", ".tar.gz"))


def unpack_archive(data: bytes, name: str) -> dict[str, bytes]:
    """Return the content of each regular file in `data`, by member path. Links are skipped.

    `data` is the content of the file `name`: a ZIP archive or an uncompressed tar archive.
    """
    if data.startswith(b"PK"):
        archive = open_zip(data, name)
        return {member: read_member(archive, member, name) for member in archive.namelist() if not member.endswith("/")}
    with _translate_archive_errors(name), tarfile.open(fileobj=BytesIO(data), mode="r:") as tar:
        members = [member for member in tar if member.isfile()]
        check_unpacked_size(sum(member.size for member in members), MAX_UNPACKED_BYTES, name)
        return {member.name: file.read() for member in members if (file := tar.extractfile(member))}


@contextmanager
def _translate_archive_errors(name: str) -> Iterator[None]:
    try:
        yield
    except (BadZipFile, tarfile.TarError, zlib.error, EOFError, KeyError, ValueError, NotImplementedError) as error:
        raise TermloopError(f"{name} is damaged ({error}). Get a new copy.") from error

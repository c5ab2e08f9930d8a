"""Read files within a size limit, and decode bytes to text with encoding detection."""

import gzip
import re
import zlib
from io import BytesIO
from pathlib import Path

import chardet

from termloop.errors import TermloopError

MAX_FILE_BYTES = 256 * 2**20
GZIP_MAGIC = b"\x1f\x8b"

_UNICODE_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_WESTERN_PAGES: tuple[str, ...] = ("cp1252", "mac-roman")
# A short word list fits almost any code page, so only the code pages in use for each language are tried.
_CODE_PAGES = {
    "bs cs hr hu pl ro sk sl sq": ("cp1250", "iso8859-2"),
    "be bg mk ru sr uk": ("cp1251", "koi8-r"),
    "el": ("cp1253",),
    "az tr": ("cp1254",),
    "he": ("cp1255",),
    "ar fa ur": ("cp1256",),
    "et lt lv": ("cp1257",),
    "vi": ("cp1258",),
    "th": ("cp874",),
    "ja": ("cp932", "euc-jp"),
    "ko": ("cp949",),
    "zh": ("gb18030", "big5"),
}
# Added to chardet's confidence. In a sweep from 0 to 0.2 on samples of 4 to 200 words in 22 languages, 0.02 to 0.1
# misread the fewest; "5 µm at 20 °C" needs 0.08 to outrank Korean.
_WESTERN_PRIOR = 0.1
# Latin and Greek letters, symbols, or three consecutive characters of any script. Code-page text forms other valid
# UTF-8 sequences by chance: Mac Roman's "’é" is one.
_UTF8_EVIDENCE = re.compile(
    r"[\u00a0-\u021b\u0391-\u03c9\u1e00-\u27bf\ufb00-\ufb06\U0001f300-\U0001faff]|[^\x00-\x7f\ufffd]{3}"
)


def read_bytes(path: Path) -> bytes:
    """Return the content of `path`, decompressed if it is gzipped. `MAX_FILE_BYTES` limits both sizes."""
    if path.is_dir():
        raise TermloopError(f"{path} is a directory. Name a file.")
    if not path.exists():
        raise TermloopError(f"{path} does not exist. Check the path.")
    if not path.is_file():
        raise TermloopError(f"{path} is a device or a pipe. Name a file.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise TermloopError(f"{path} is larger than {MAX_FILE_BYTES >> 20} MB. Split it into smaller files.")
    data = path.read_bytes()
    return _decompress_gzip(data, str(path)) if data.startswith(GZIP_MAGIC) else data


def check_unpacked_size(size: int, max_size: int, name: str) -> None:
    """Raise `TermloopError` if `size`, the unpacked size of the file `name`, exceeds `max_size`. Both are in bytes."""
    if size > max_size:
        raise TermloopError(f"{name} unpacks to over {max_size >> 20} MB. Split it into smaller files.")


def _decompress_gzip(data: bytes, name: str) -> bytes:
    packed, unpacked = gzip.GzipFile(fileobj=BytesIO(data)), BytesIO()
    try:
        while chunk := packed.read(2**20):
            check_unpacked_size(unpacked.tell() + len(chunk), MAX_FILE_BYTES, name)
            unpacked.write(chunk)
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise TermloopError(f"{name} is damaged ({error}). Get a new copy.") from error
    return unpacked.getvalue()


def decode_text(data: bytes, name: str, lang: str | None) -> str:
    """Return `data` as text. It may be in Unicode, or in a code page that is usual for `lang` (any language if None).

    Raises TermloopError, which starts with the file's `name`, for binary data or an invalid byte.
    """
    return decode_with_encodings(data, name, _UNICODE_ENCODINGS + _get_code_pages(lang))


def decode_with_encodings(data: bytes, name: str, encodings: tuple[str, ...] | None) -> str:
    """Return `data` as text, in the one of `encodings` that chardet selects. None allows every encoding.

    Raises TermloopError, which starts with the file's `name`, as `decode_text` does.
    """
    guesses = chardet.detect_all(
        data,
        ignore_threshold=True,
        max_bytes=MAX_FILE_BYTES,
        include_encodings=encodings,
        no_match_encoding="utf-8",
        prefer_superset=True,
        compat_names=False,
    )
    best = max(guesses, key=lambda guess: guess["confidence"] + _WESTERN_PRIOR * (guess["encoding"] in _WESTERN_PAGES))
    encoding = best["encoding"]
    if encoding is None:
        raise TermloopError(f"{name} is a binary file, not text. Save it as plain text (UTF-8).")
    try:
        if not encoding.startswith("utf") and not data.isascii():
            _reject_damaged_utf8(data)
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        offset = len(data) - len(error.object) + error.start  # `error.object` may exclude a byte-order mark
        line_number = data[:offset].decode(error.encoding, errors="replace").count("\n") + 1
        raise TermloopError(
            f"{name}, line {line_number}: byte 0x{data[offset]:02X} at offset {offset} is not valid "
            f"{error.encoding.upper()}. Retype that character, and save the file as UTF-8."
        ) from error


def _get_code_pages(lang: str | None) -> tuple[str, ...]:
    if not lang:
        return sum(_CODE_PAGES.values(), _WESTERN_PAGES)
    return next((pages for languages, pages in _CODE_PAGES.items() if lang in languages.split()), _WESTERN_PAGES)


def _reject_damaged_utf8(data: bytes) -> None:
    """Raise UnicodeDecodeError if `data` is mostly UTF-8: for one invalid byte, chardet reports a code page."""
    text = data.decode(errors="replace")
    if _UTF8_EVIDENCE.subn("", text)[1] >= text.count("\ufffd"):
        data.decode()

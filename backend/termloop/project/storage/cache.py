"""Dataclasses of arrays on disk, without pickle. A damaged or outdated file loads as None."""

import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from termloop.io.atomic_write import atomic_write

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

CACHE_DIRECTORY = "cache"
"""Relative to the project directory."""
# Increment this whenever the same documents and settings would give other arrays.
CACHE_VERSION = 3
_READ_ERRORS = (OSError, EOFError, ValueError, KeyError, TypeError, NotImplementedError, zipfile.BadZipFile)
# Classes and fields that this cache version stores under another name.
_FILE_STEMS = {"CandidateIndex": "catalogue", "FeatureSet": "features", "TrainedModel": "model"}
_STORED_NAMES = {
    "CandidateIndex": "base_forms=bases document_counts=documents decapitalize=decapitalise split_forms=apart "
    "original_rows=rows",
    "Concordance": "definition_lengths=defined hash_factors=shifts",
    "FeatureSet": "word_ids=words word_vectors=vectors ngram_ids=grams ngram_weights=gram_weights statistics=evidence "
    "statistic_names=evidence_names table_projection=table_axes contextual_vectors=in_context affix_hashes=traits "
    "affix_rates=trait_rates",
    "Lexicon": "statistic_names=names statistics=evidence embedding_mean=centre token_count=tokens",
}


class Cache:
    """One `.npz` file for each dataclass type."""

    def __init__(self, directory: Path, stamp: str, label: str = "") -> None:
        """Keep files in `directory`. `stamp` is a digest of their inputs, and a file with another one is not loaded.

        A file's name ends in `label` if that is given, and otherwise in the start of `stamp`.
        """
        self.directory, self.stamp = directory, f"{CACHE_VERSION}:{stamp}"
        self._suffix = f"-{label}.npz" if label else f".{stamp[:12]}.npz"

    def get_path(self, kind: type) -> Path:
        """Return the path of the file for the type `kind`."""
        return self.directory / f"{_FILE_STEMS.get(kind.__name__, kind.__name__.lower())}{self._suffix}"

    def remove_other_stamps(self) -> None:
        """Delete the files that are named after another stamp."""
        for path in self.directory.glob("*.*.npz"):
            if not path.name.endswith(self._suffix):
                with suppress(OSError):  # on Windows, while another process reads it
                    path.unlink()

    def save(self, instance: "DataclassInstance") -> None:
        """Write `instance` atomically, replacing the previous one of its type."""
        values = {stored: getattr(instance, name) for stored, name in _map_stored_names(type(instance)).items()}
        arrays: dict[str, Any] = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
        # A corpus decodes many times faster than it parses as JSON.
        texts = {name: value for name, value in values.items() if isinstance(value, str)}
        others = {name: value for name, value in values.items() if name not in arrays | texts}
        arrays |= {f"{name}.txt": np.frombuffer(text.encode(), np.uint8) for name, text in texts.items()}
        arrays["json"] = np.frombuffer(json.dumps([self.stamp, others], ensure_ascii=False).encode(), np.uint8)
        self.directory.mkdir(mode=0o700, exist_ok=True)
        mode = self.directory.stat().st_mode & 0o666  # the owner's alone, unless the owner has shared the directory
        with atomic_write(self.get_path(type(instance)), mode) as temporary_path, temporary_path.open("wb") as file:
            np.savez(file, **arrays)

    def contains(self, kind: type) -> bool:
        """Return whether an instance of `kind` is saved with this stamp. Its arrays are not read."""
        with suppress(*_READ_ERRORS), self._open_archive(kind) as npz:
            return bool(json.loads(npz["json"].tobytes())[0] == self.stamp)
        return False

    def load[T: DataclassInstance](self, kind: type[T]) -> T | None:
        """Return the saved instance of `kind`; None if its file is missing, damaged or has another stamp."""
        with suppress(*_READ_ERRORS), self._open_archive(kind) as npz:
            stamp, values = json.loads(npz["json"].tobytes())
            if stamp == self.stamp:
                for name in set(npz.files) - {"json"}:
                    values[name.removesuffix(".txt")] = str(npz[name], "utf-8") if name.endswith(".txt") else npz[name]
                return kind(**{_map_stored_names(kind)[stored]: value for stored, value in values.items()})
        return None

    @contextmanager
    def _open_archive(self, kind: type) -> Iterator[Any]:
        with self.get_path(kind).open("rb") as file, np.load(file, allow_pickle=False) as npz:
            yield npz


def _map_stored_names(kind: "type[DataclassInstance]") -> dict[str, str]:
    """Map the stored name of each field of `kind` to the field's name."""
    stored_names = dict(pair.split("=") for pair in _STORED_NAMES.get(kind.__name__, "").split())
    return {stored_names.get(field.name, field.name): field.name for field in fields(kind)}

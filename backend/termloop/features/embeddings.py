"""The word table: the word-piece embeddings of a small pretrained sentence encoder, read without running it."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import batched, chain
from pathlib import Path
from typing import Any

import numpy as np
lazy from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache
lazy from safetensors import SafetensorError, safe_open
lazy from tokenizers import Tokenizer

from termloop.errors import TermloopError
from termloop.features.matrices import build_mean_matrix
from termloop.type_aliases import Floats, Ints

log = logging.getLogger(__name__)

ENGLISH_TABLE = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_TABLE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
XLM_R = "FacebookAI/xlm-roberta-base"
PINNED_REVISIONS = {
    ENGLISH_TABLE: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    MULTILINGUAL_TABLE: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    XLM_R: "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
}
_NAMES_BY_DIGEST = {
    "166fdce4b53b8ae8": ENGLISH_TABLE,
    "8d029dc95ad4cc53": MULTILINGUAL_TABLE,
    "e03d3dd71a458e18": XLM_R,
}
_TOKENIZER_FILE, _WEIGHTS_FILE = "tokenizer.json", "model.safetensors"
_ENCODER_REMEDY = (
    f"Give `termloop encoder on --model` a directory with a model's config.json, {_TOKENIZER_FILE} and {_WEIGHTS_FILE}."
)
_REMEDY = (
    f"Give --word-table a directory that holds a model's {_TOKENIZER_FILE} and {_WEIGHTS_FILE}, or "
    "`--word-table none` to work without one, at some cost in quality."
)


@dataclass(frozen=True)
class WordTable:
    """Pretrained word-piece embeddings, from the files of a sentence encoder. `--word-table` selects them."""

    model: str
    """A directory, or the name of a model on huggingface.co."""
    remedy: str = _REMEDY
    """The end of the message about a missing or damaged file."""

    def fetch_file(self, name: str) -> Path:
        """Return the path of the model's file `name`. Downloads it unless it is cached, which costs no request."""
        if Path(self.model).is_dir():
            if not Path(self.model, name).is_file():
                raise TermloopError(f"{self.model} has no {name}. {self.remedy}")
            return Path(self.model, name)

        revision = PINNED_REVISIONS.get(self.model)
        if revision is None and name != _TOKENIZER_FILE:
            # The hub's cache names each snapshot directory after its commit. All files must come from one commit.
            revision = self.fetch_file(_TOKENIZER_FILE).parent.name
        try:
            cached_path = try_to_load_from_cache(self.model, name, revision=revision)
            if isinstance(cached_path, str):
                return Path(cached_path)
            log.info("Downloading %s of %s, once", name, self.model)
            # Fail fast: the download itself would retry for minutes behind a firewall that drops requests.
            get_hf_file_metadata(hf_hub_url(self.model, name, revision=revision))
            return Path(hf_hub_download(self.model, name, revision=revision))
        except Exception as error:  # each version of the hub client has its own HTTP library and errors
            raise TermloopError(
                f"The model {self.model} is not a directory and could not be downloaded from huggingface.co "
                f"({type(error).__name__}). {self.remedy}"
            ) from error

    def identify(self) -> str:
        """Return a digest of the start of the weights, or the name of the pinned model that they are a copy of."""
        with self.fetch_file(_WEIGHTS_FILE).open("rb") as file:
            digest = hashlib.sha256(file.read(2**20)).hexdigest()[:16]
        return _NAMES_BY_DIGEST.get(digest, digest)

    def load_tokenizer(self) -> Any:
        """Return a new `tokenizers.Tokenizer` for the model."""
        path = self.fetch_file(_TOKENIZER_FILE)
        try:
            return Tokenizer.from_file(str(path))
        except Exception as error:  # `tokenizers` raises plain Exception
            raise TermloopError(f"{path} is not a tokenizer, or was not copied whole. {self.remedy}") from error

    def embed_words(self, words: Sequence[str]) -> tuple[Floats, Ints]:
        """Return the mean word-piece embedding of each of `words`, shape (word_count, dimensions).

        Also returns the number of pieces in each word, shape (word_count,).
        """
        path = self.fetch_file(_WEIGHTS_FILE)
        try:
            matrix = _load_embedding_matrix(path)
        except (SafetensorError, StopIteration) as error:
            raise TermloopError(f"{path} holds no word-piece table. {self.remedy}") from error
        tokenizer = self.load_tokenizer()
        tokenizer.no_padding()
        piece_ids = []
        for batch in batched(words, 8192, strict=False):
            piece_ids += [encoding.ids for encoding in tokenizer.encode_batch_fast(batch, add_special_tokens=False)]
        piece_counts = np.fromiter(map(len, piece_ids), np.int64)
        pooling = build_mean_matrix(np.fromiter(chain.from_iterable(piece_ids), np.int64), piece_counts, len(matrix))
        return pooling @ matrix.astype(np.float32, copy=False), piece_counts


def _load_embedding_matrix(path: Path) -> Floats:
    """Return the word-piece embeddings in the safetensors file `path`, shape (piece_count, dimensions)."""
    with safe_open(path, "numpy") as weights:
        names = weights.keys()
        name = next(name for name in names if name.endswith("word_embeddings.weight"))
        if weights.get_slice(name).get_dtype() != "BF16":
            return np.asarray(weights.get_tensor(name))
    # NumPy has no bfloat16, and importing torch takes over a second.
    with safe_open(path, "pt") as weights:
        return np.asarray(weights.get_tensor(name).float())


def load_word_table(name: str, lang: str) -> WordTable | None:
    """Return the word table `name` with its files fetched, or None for "none".

    `name` is otherwise a directory, a model on huggingface.co, or "auto" for the default table for `lang`.
    """
    if name == "none":
        return None
    return _fetch_model(name, lang, _REMEDY, _TOKENIZER_FILE, _WEIGHTS_FILE)


def load_encoder_files(name: str, lang: str) -> WordTable:
    """Return the model `name` with an encoder's files fetched. `name` and `lang` are as for `load_word_table`."""
    return _fetch_model(name, lang, _ENCODER_REMEDY, _TOKENIZER_FILE, "config.json", _WEIGHTS_FILE)


def _fetch_model(name: str, lang: str, remedy: str, *file_names: str) -> WordTable:
    aliases = {"auto": ENGLISH_TABLE if lang == "en" else MULTILINGUAL_TABLE, "xlm-r": XLM_R}
    model = WordTable(aliases.get(name, name), remedy)
    for file_name in file_names:
        model.fetch_file(file_name)
    return model

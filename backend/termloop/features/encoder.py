"""Contextual token vectors, from the lower layers of a pretrained transformer."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
lazy import torch
lazy from transformers import AutoConfig, AutoModel
lazy from transformers.utils import logging

from termloop.errors import TermloopError
from termloop.features.embeddings import ENGLISH_TABLE, XLM_R, WordTable
from termloop.type_aliases import Floats, Ints

# The layer that is read. For any other model it is the middle one: the last layers are specialized for the training
# objective. Chosen on ACTER.
_LAYER_COUNTS = {ENGLISH_TABLE: 4, XLM_R: 7}
_MIN_SEQUENCE_TOKENS, _MAX_SEQUENCE_TOKENS = 12, 80
# In word pieces: as many as fit a CPU's cache, and enough to saturate a GPU.
_CPU_BATCH_SIZE, _GPU_BATCH_SIZE = 1024, 2**15

type MapFunction = Callable[[Callable[[Ints], int], Sequence[Ints]], Iterator[int]]


class Encoder:
    """A pretrained transformer without its upper layers. Several threads may use it at once."""

    def __init__(self, model: WordTable, device: str) -> None:
        """Load the files of `model` onto the torch device `device`, in bfloat16 if a CUDA device computes in that."""
        self._tokenizer = model.load_tokenizer()
        directory = model.fetch_file("config.json").parent
        logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        is_bf16 = device == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
        try:
            config = AutoConfig.from_pretrained(directory, trust_remote_code=False)
            config.num_hidden_layers = _LAYER_COUNTS.get(model.identify(), max(config.num_hidden_layers // 2, 1))
            dtype = torch.bfloat16 if is_bf16 else torch.float32
            self._model: Any = AutoModel.from_pretrained(
                directory, config=config, dtype=dtype, use_safetensors=True, trust_remote_code=False
            )
            self._tokenizer.enable_truncation(config.max_position_embeddings - 2)
        except (OSError, ValueError, AttributeError, RuntimeError) as error:
            raise TermloopError(f"{model.model} cannot be loaded as an encoder ({error}). {model.remedy}") from error
        self._model.to(device).eval()
        self._tokenizer.no_padding()
        self._batch_size = _CPU_BATCH_SIZE if device == "cpu" else _GPU_BATCH_SIZE

    def encode_tokens(
        self,
        tokens: Sequence[str],
        map_batches: MapFunction = map,
        report_progress: Callable[[float], None] = lambda fraction: None,
    ) -> Floats:
        """Return the mean hidden state of each of the `tokens`' word pieces, as float16, shape (token_count, width).

        `map_batches` runs the batches, in any order. `report_progress` gets the finished fraction after each.
        """
        boundaries = np.array(_find_sequence_boundaries(tokens))
        sequences = [tokens[start:end] for start, end in pairwise(boundaries.tolist())]
        encodings = self._tokenizer.encode_batch(sequences, is_pretokenized=True)
        piece_counts = np.array([len(encoding) for encoding in encodings])
        vectors = np.zeros((len(tokens), self._model.config.hidden_size), np.float16)

        def encode_batch(batch: Ints) -> int:
            token_counts = np.diff(boundaries)[batch]
            states = self._compute_token_states([encodings[i] for i in batch], int(token_counts.max()))
            for start, token_count, rows in zip(boundaries[batch], token_counts, states, strict=True):
                vectors[start : start + token_count] = rows[:token_count]
            return int(piece_counts[batch].sum())

        # Sequences of similar length share a batch, so that little of it is padding.
        order, finished_count = np.argsort(piece_counts, kind="stable"), 0
        batches = np.split(order, np.flatnonzero(np.diff(np.cumsum(piece_counts[order]) // self._batch_size)) + 1)
        for piece_count in map_batches(encode_batch, batches):
            finished_count += piece_count
            report_progress(finished_count / max(int(piece_counts.sum()), 1))
        return vectors

    def _compute_token_states(self, encodings: list[Any], token_count: int) -> Floats:
        """Return the vectors of up to `token_count` tokens per encoding, shape (len(encodings), token_count, width)."""
        # Piece IDs, the attention mask, and each piece's token, which is -1 for special and padding pieces.
        inputs = np.zeros((3, len(encodings), max(1, *map(len, encodings))), np.int64)
        inputs[2] = -1
        for row, encoding in enumerate(encodings):
            token_indices = [-1 if index is None else index for index in encoding.word_ids]
            inputs[:, row, : len(encoding)] = encoding.ids, encoding.attention_mask, token_indices
        ids, mask, piece_tokens = torch.from_numpy(inputs).to(self._model.device)
        with torch.inference_mode():
            pooling = (piece_tokens[:, None] == torch.arange(token_count, device=ids.device)[:, None]).float()
            states = pooling @ self._model(ids, mask).last_hidden_state.float()
            return np.asarray((states / pooling.sum(dim=2, keepdim=True).clamp(min=1)).half().cpu().numpy())


def _find_sequence_boundaries(tokens: Sequence[str]) -> list[int]:
    """Return the token indices that delimit the input sequences, which end with a sentence where possible."""
    boundaries = [0]
    for end, token in enumerate(tokens, start=1):
        min_length = _MIN_SEQUENCE_TOKENS if token in ("\n", ".") else _MAX_SEQUENCE_TOKENS
        if end == len(tokens) or end - boundaries[-1] >= min_length:
            boundaries.append(end)
    return boundaries

"""Trained sentence networks as plain data: those that ship with the package, and those of a saved model."""

from base64 import b64decode, b64encode
from dataclasses import dataclass
from importlib.resources import files
from typing import ClassVar, Self

import numpy as np

from termloop.features.sentence_features import TokenStatistics
from termloop.type_aliases import Floats

_DTYPE = np.dtype("<f2")


@dataclass(frozen=True)
class SavedNetworks:
    """The CNN and the BiLSTM. The field names are keys of a saved model's JSON."""

    __pydantic_config__: ClassVar = {"extra": "forbid", "allow_inf_nan": False}

    encoder: str
    """`WordTable.identify` of the encoder whose vectors they read."""
    token_mean: list[float]
    token_std: list[float]
    """The `TokenStatistics` of the text that they were trained on."""
    weights: str
    """`flatten_weights`, as little-endian float16 in Base64."""

    def __post_init__(self) -> None:
        if len(self.token_mean) != len(self.token_std) or min(self.token_std, default=0) <= 0:
            raise ValueError("token_std must have one positive number for each of token_mean")
        if not np.isfinite(self.get_weights()).all():
            raise ValueError("weights must be finite")

    @classmethod
    def from_arrays(cls, encoder: str, statistics: TokenStatistics, weights: Floats) -> Self:
        """Return the networks with `weights`, which read the vectors of `encoder` standardized by `statistics`."""
        encoded_weights = b64encode(weights.astype(_DTYPE).tobytes()).decode()
        return cls(encoder, statistics.mean.tolist(), statistics.std.tolist(), encoded_weights)

    def get_weights(self) -> Floats:
        """Return the flat vector of parameters."""
        return np.frombuffer(b64decode(self.weights, validate=True), _DTYPE)

    def get_statistics(self) -> TokenStatistics:
        """Return the statistics that standardize their input."""
        return TokenStatistics(np.array(self.token_mean, np.float32), np.array(self.token_std, np.float32))


def get_pretrained_name(encoder: str) -> str:
    """Return the name of the file in `pretrained/` for the encoder that `WordTable.identify` calls `encoder`."""
    return f"{encoder.rpartition('/')[2]}.npy"


def load_pretrained_weights(encoder: str) -> Floats | None:
    """Return the weights that `scripts/pretrain_networks.py` fitted on GENIA for `encoder`; None for another model."""
    resource = files(__package__).joinpath("pretrained", get_pretrained_name(encoder))
    if not resource.is_file():
        return None
    with resource.open("rb") as file:
        return np.asarray(np.load(file, allow_pickle=False))

"""The starter model: a network over the candidate statistics, fitted on GENIA by `scripts/fit_starter.py`.

It has one hidden layer and a linear path. Its output is part of the initial ranking, and saved models weigh its hidden
layer.
"""

import json
from dataclasses import dataclass
from importlib.resources import files

import numpy as np

from termloop.features.feature_set import align_weights
from termloop.type_aliases import Floats

HIDDEN_SIZE = 48
"""The number of hidden units."""


@dataclass(frozen=True)
class StarterModel:
    """The weights, aligned with one list of columns."""

    linear_weights: Floats
    """Shape (column_count,)."""
    hidden_layer: Floats
    """Shape (column_count + 1, WIDTH). The last row is the bias."""
    output_weights: Floats
    """Shape (WIDTH,)."""

    def compute_hidden(self, statistics: Floats) -> Floats:
        """Return the ReLU activations for `statistics`, shape (row_count, WIDTH)."""
        return np.asarray((statistics @ self.hidden_layer[:-1] + self.hidden_layer[-1]).clip(min=0))

    def compute_logits(self, statistics: Floats) -> Floats:
        """Return the log-odds for `statistics` up to an additive constant, shape (row_count,)."""
        return np.asarray(statistics @ self.linear_weights + self.compute_hidden(statistics) @ self.output_weights)


def load_starter(column_names: list[str]) -> StarterModel:
    """Return the model for statistics with `column_names`. Columns it was fitted without, such as tags, weigh zero."""
    stored = json.loads(files(__package__).joinpath("starter.json").read_bytes())
    weights = np.array(align_weights(stored["columns"], column_names, [0] * (1 + HIDDEN_SIZE)), np.float32)
    hidden_layer = np.vstack([weights[:, 1:], stored["bias"]], dtype=np.float32)
    return StarterModel(weights[:, 0], hidden_layer, np.array(stored["head"], np.float32))

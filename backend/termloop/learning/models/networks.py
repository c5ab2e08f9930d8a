"""The two sentence networks: a CNN and a BiLSTM that read token vectors and score spans."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, embedding_bag, gelu, pad

from termloop.errors import TermloopError
from termloop.learning.devices import deterministic_torch
from termloop.type_aliases import Floats

# Wider networks score no better, since their pseudo-labels come from a few hundred decisions.
_STATE_SIZE, SPAN_SIZE = 96, 32
_MAX_SPAN_LENGTH = 16
"""Longer spans share one length embedding."""


class _Convolution(nn.Linear):
    """Filters over three adjacent tokens. One matrix product is faster than `nn.Conv1d` at this size."""

    def __init__(self) -> None:
        super().__init__(3 * _STATE_SIZE, _STATE_SIZE)

    def forward(self, input: Tensor) -> Tensor:
        padded = pad(input, (0, 0, 1, 1))
        return gelu(super().forward(torch.cat([padded[:, :-2], input, padded[:, 2:]], dim=2)))


class _BiLSTM(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(_STATE_SIZE, _STATE_SIZE // 2, batch_first=True, bidirectional=True)

    def forward(self, input: Tensor) -> Tensor:
        states: Tensor = self.lstm(input)[0]
        return 2 * states


class SpanNetwork(nn.Module):
    """Scores a span from its length and from its mean, first, last, previous and next token states."""

    def __init__(self, dimensions: int, layer: nn.Module) -> None:
        """Read token vectors of `dimensions` through `layer`, which has a residual connection."""
        super().__init__()
        self.projection, self.layer = nn.Linear(dimensions, _STATE_SIZE), layer
        self.roles = nn.Linear(_STATE_SIZE, 5 * SPAN_SIZE)
        self.length_embeddings = nn.Parameter(torch.zeros(_MAX_SPAN_LENGTH + 1, SPAN_SIZE))
        self.output = nn.Linear(SPAN_SIZE, 1)

    def rescale_output(self, shift: float, slope: float) -> None:
        """Make the output `shift + slope * output`."""
        self.output.weight.detach().mul_(slope)
        self.output.bias.detach().mul_(slope).add_(shift)

    def read_windows(self, windows: Tensor) -> Tensor:
        """Map `windows`, shape (window_count, length, dimensions), to each token's contribution in each of five roles.

        The result has shape (window_count * length, 5 * SPAN_SIZE).
        """
        states = self.projection(windows)
        contributions: Tensor = self.roles(states + self.layer(states))
        return contributions.flatten(end_dim=1)

    def embed_spans(self, contributions: Tensor, first: Tensor, length: Tensor, max_length: int) -> Tensor:
        """Return the hidden layer, shape (span_count, SPAN_SIZE), given the `contributions` from `read_windows`.

        The spans start at the rows `first`, and have a `length` of up to `max_length`.
        """
        # One weighted sum of rows per span: its own tokens for the mean, then the four tokens at its edges.
        offsets = torch.arange(max_length, device=first.device)
        last = first + length - 1
        inner_rows = 5 * torch.minimum(first[:, None] + offsets, last[:, None])
        edge_rows = 5 * torch.stack([first, last, first - 1, last + 1], dim=1) + torch.arange(1, 5, device=first.device)
        weights = pad((offsets < length[:, None]) / length[:, None], (0, 4), value=1)
        rows = torch.cat([inner_rows, edge_rows], dim=1)
        totals = embedding_bag(rows, contributions.view(-1, SPAN_SIZE), mode="sum", per_sample_weights=weights)
        return gelu(totals + embedding(length.clamp(max=_MAX_SPAN_LENGTH), self.length_embeddings))


def create_networks(dimensions: int, weights: Floats | None, seed: int, device: str) -> list[SpanNetwork]:
    """Return the CNN and the BiLSTM for token vectors of `dimensions`, on the torch device `device`.

    `weights` are from `flatten_weights`. If None, the networks are initialized at random from `seed`.
    """
    with deterministic_torch(seed):
        networks = [SpanNetwork(dimensions, layer) for layer in (_Convolution(), _BiLSTM())]
    if weights is not None:
        parameters = list(nn.ModuleList(networks).parameters())
        sizes = [parameter.numel() for parameter in parameters]
        if len(weights) != sum(sizes):
            raise TermloopError(f"The saved networks have {len(weights):,} weights, expected {sum(sizes):,}.")
        for parameter, values in zip(parameters, torch.split(torch.tensor(weights), sizes), strict=True):
            parameter.detach().copy_(values.view_as(parameter))
    return [network.to(device) for network in networks]


def flatten_weights(networks: list[SpanNetwork]) -> Floats:
    """Return all parameters of `networks` as one float16 vector."""
    return nn.utils.parameters_to_vector(nn.ModuleList(networks).parameters()).detach().cpu().numpy().astype(np.float16)

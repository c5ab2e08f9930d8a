"""From the encoder's token vectors to one row of inputs for each candidate."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from termloop.features.feature_set import MAX_LOGIT, MIN_LOGIT, EncodedCandidates, FeatureSet
from termloop.features.logits import standardize
from termloop.features.sentence_features import SentenceFeatures, expand_ranges
from termloop.learning.devices import use_single_thread
from termloop.learning.models.kernel import BLOCK_SIZES, Projection, StaticBlocks, select_plausible, split_blocks
from termloop.learning.models.network_training import DeviceSentences, average_rows
from termloop.learning.models.networks import create_networks
from termloop.type_aliases import Bools, Floats, Ints

_NETWORK_WEIGHT = 0.8  # tuned with the kernel
"""Of the initial networks' standardized log-odds in the prior, relative to the initial ranking's."""
_CHUNK_ROWS = 2**15


@torch.no_grad()
def encode_candidates(
    features: FeatureSet, sentences: SentenceFeatures, network_weights: Floats | None, device: str
) -> EncodedCandidates:
    """Return the vectors and the prior that `sentences` give the candidates of `features`, computed on `device`.

    `network_weights` are those of pretrained or saved networks, if there are any. A candidate that has no span in
    `sentences` keeps its prior, and gets vectors by regression on its word vectors.
    """
    has_spans, prior = sentences.span_counts > 0, features.prior
    plausible = np.flatnonzero(has_spans)[select_plausible(prior[has_spans])]
    with use_single_thread():
        blocks = _pool_tokens(sentences, plausible, device)
        if network_weights is None:
            blocks.append(blocks[0].new_zeros(len(features), BLOCK_SIZES["networks"]))
        else:
            inputs = DeviceSentences(sentences, device)
            networks = create_networks(inputs.dimensions, network_weights, 0, device)
            layers = list(map(inputs.embed_candidates, networks))
            logits = torch.cat([network.output(layer) for network, layer in zip(networks, layers, strict=True)], dim=1)
            prior = _mix_prior(prior, logits.mean(dim=1).cpu().numpy(), has_spans)
            hidden = torch.cat(layers, dim=1)
            blocks.append(Projection(hidden[plausible], BLOCK_SIZES["networks"])(hidden))
        vectors = torch.cat(blocks, dim=1)
        if not has_spans.all():
            _impute_rows(vectors, StaticBlocks(features, device), has_spans)
        return EncodedCandidates(vectors.half().cpu().numpy(), prior)


def _pool_tokens(sentences: SentenceFeatures, plausible: Ints, device: str) -> list[Tensor]:
    """Return the first five of `BLOCK_SIZES`: token vectors averaged over each candidate's spans, and projected."""
    token_vectors = torch.as_tensor(sentences.token_vectors).to(device).float()

    def pool_blocks(candidates: Ints) -> list[Tensor]:
        selected = sentences.select_rows(candidates)
        first, length, counts = selected.span_first, selected.span_length.astype(np.int64), selected.span_counts
        token_counts = np.diff(np.r_[0, np.cumsum(length)][np.r_[0, np.cumsum(counts)]])
        edges = (first, first + length - 1, first - 1, first + length)
        mean = average_rows(token_vectors, expand_ranges(first, length), token_counts)
        return [mean, *(average_rows(token_vectors, rows, counts) for rows in edges)]

    sizes = list(BLOCK_SIZES.values())[:5]
    projections = list(map(Projection, pool_blocks(plausible), sizes))
    chunks = []
    for candidates in _split_chunks(np.arange(len(sentences.span_counts))):
        chunks.append([project(block) for project, block in zip(projections, pool_blocks(candidates), strict=True)])
    blocks = (torch.cat(block_chunks) for block_chunks in zip(*chunks, strict=True))
    # A narrow encoder has fewer components than a block has columns.
    return [
        torch.nn.functional.pad(block, (0, size - block.shape[1])) for block, size in zip(blocks, sizes, strict=True)
    ]


def _mix_prior(prior: Floats, network_logits: Floats, has_spans: Bools) -> Floats:
    """Return `prior` blended with `network_logits` where `has_spans`, with the same mean and spread as before."""
    original, mixed = prior[has_spans], prior.copy()
    scores = standardize(standardize(original) + _NETWORK_WEIGHT * standardize(network_logits[has_spans]))
    mixed[has_spans] = original.mean() + original.std() * scores
    # A saved model's decided terms keep their prior.
    return np.where((prior > MIN_LOGIT) & (prior < MAX_LOGIT), mixed, prior)


def _impute_rows(vectors: Tensor, static: StaticBlocks, is_known: Bools) -> None:
    """Replace the rows of `vectors` that are not `is_known` with their ridge regression on the `static` blocks."""

    def build_design(candidates: Ints) -> Tensor:
        blocks = static.get_blocks(torch.as_tensor(candidates).to(vectors.device)).values()
        return torch.nn.functional.pad(torch.cat(list(blocks), dim=1), (0, 1), value=1)

    known = np.flatnonzero(is_known)[:_CHUNK_ROWS]
    design = build_design(known)
    gram = design.T @ design + torch.eye(design.shape[1], device=vectors.device)
    slopes = torch.linalg.solve(gram, design.T @ vectors[torch.as_tensor(known)])
    for candidates in _split_chunks(np.flatnonzero(~is_known)):
        blocks = split_blocks(build_design(candidates) @ slopes)
        vectors[torch.as_tensor(candidates)] = torch.cat([normalize(block, eps=1e-4) for block in blocks], dim=1)


def _split_chunks(candidates: Ints) -> list[Ints]:
    return np.array_split(candidates, len(candidates) // _CHUNK_ROWS + 1)

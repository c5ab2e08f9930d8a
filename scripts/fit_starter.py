"""Fit the starter model on GENIA, and write it into the package.

    python scripts/fit_starter.py GENIAcorpus3.02.tgz

The model reads only the candidate statistics. It holds no word of GENIA, and the columns mean the same in any
language, so it transfers to other domains. Raise `CACHE_VERSION` after a change.
"""

import json
import sys
from pathlib import Path

import torch
from torch import nn

from benchmarks.corpora import analyze_corpus
from termloop import load_gold
from termloop.features.priors.starter import HIDDEN_SIZE
from termloop.learning.devices import deterministic_torch

OUTPUT_PATH = Path(__file__).parents[1] / "backend/termloop/features/priors/starter.json"
CREDIT = "Fitted on the GENIA term corpus 3.02. Corpus annotations (c) GENIA Project, CC BY 3.0."


def fit_weights(statistics, is_term):
    """Fit `is_term`, shape (candidate_count,), from `statistics`, shape (candidate_count, column_count).

    A linear model and a network are fitted separately and averaged, since their errors differ in other domains.
    Returns the input weights, shape (column_count, 1 + WIDTH) with the linear model's first, and the hidden layer's
    bias and output weights, each of shape (WIDTH,).
    """
    column_count = statistics.shape[1]
    linear, hidden, head = nn.Linear(column_count, 1), nn.Linear(column_count, HIDDEN_SIZE), nn.Linear(HIDDEN_SIZE, 1)
    # Strong weight decay, because the weights must generalize beyond molecular biology.
    groups = [
        {"params": [linear.weight], "weight_decay": 4e-3},
        {"params": [hidden.weight, head.weight], "weight_decay": 3e-4},
    ]
    optimizer = torch.optim.Adam([*groups, {"params": [linear.bias, hidden.bias, head.bias]}])
    batches = [rows for _ in range(10) for rows in torch.randperm(len(statistics)).split(512)]
    scheduler = torch.optim.lr_scheduler.OneCycleLR(optimizer, 5e-3, total_steps=len(batches))
    for rows in batches:
        logits = torch.cat([linear(statistics[rows]), head(hidden(statistics[rows]).relu())], dim=1)
        optimizer.zero_grad()
        (2 * nn.functional.binary_cross_entropy_with_logits(logits, is_term[rows, None].expand(-1, 2))).backward()
        optimizer.step()
        scheduler.step()
    return torch.cat([linear.weight / 2, hidden.weight]).T, hidden.bias, head.weight[0] / 2


def main():
    """Fit the model on the corpus that the command line names, and write it to `OUTPUT_PATH`."""
    gold = load_gold(sys.argv[1])
    if gold.name != "GENIA":
        sys.exit(f"The starter model may be fitted on GENIA alone, not on {gold.name}.")
    analysis, oracle = analyze_corpus(gold, starter=False)
    features = analysis.features
    with deterministic_torch(0):
        weights = fit_weights(torch.tensor(features.statistics).float(), torch.tensor(oracle.is_term).float())
    columns, bias, head = (tensor.detach().double().round(decimals=3).tolist() for tensor in weights)
    body = ",\n".join(f"{json.dumps(name)}: {row}" for name, row in zip(features.statistic_names, columns, strict=True))
    OUTPUT_PATH.write_text(f'{{"credit": "{CREDIT}",\n"bias": {bias},\n"head": {head},\n"columns": {{\n{body}\n}}}}\n')


if __name__ == "__main__":
    main()

"""Pretrain the sentence networks on GENIA for each of the pinned encoders, and write them into the package.

    python scripts/pretrain_networks.py GENIAcorpus3.02.tgz [ENCODER...]

The networks learn what a term's boundaries look like, which the multilingual encoders carry over to other languages.
Raise `CACHE_VERSION` after a change.
"""

import sys
from pathlib import Path

import numpy as np

from benchmarks.corpora import analyze_corpus
from termloop import Settings, load_gold
from termloop.features.embeddings import PINNED_REVISIONS
from termloop.features.priors.saved_networks import get_pretrained_name
from termloop.learning.devices import find_device, use_single_thread
from termloop.learning.models.network_training import DeviceSentences, NetworkSchedule
from termloop.learning.models.networks import create_networks, flatten_weights
from termloop.project.round_inputs import read_sentences

OUTPUT_DIRECTORY = Path(__file__).parents[1] / "backend/termloop/features/priors/pretrained"
DOCUMENT_STEP = 4
"""Every fourth abstract is read."""
# Short, and with heavy dropout, because the weights must generalize beyond molecular biology.
SCHEDULE = NetworkSchedule(batch_windows=32, learning_rate=0.003, dropout=0.7, frequency_exponent=1)


def main():
    """Train on the corpus that the command line names, for the encoders that it names or else for all."""
    gold = load_gold(sys.argv[1])
    if gold.name != "GENIA":
        sys.exit(f"The networks may be pretrained on GENIA alone, not on {gold.name}.")
    analysis, oracle = analyze_corpus(gold, gold.documents[::DOCUMENT_STEP], starter=False)
    for encoder in sys.argv[2:] or PINNED_REVISIONS:
        inputs = DeviceSentences(
            read_sentences(analysis, Settings(encoder_model=encoder), find_device("auto").type), "cpu"
        )
        networks = create_networks(inputs.dimensions, None, 0, "cpu")
        with use_single_thread():
            inputs.train_networks(networks, oracle.is_term, np.ones(len(oracle.is_term)), SCHEDULE, seed=0)
        np.save(OUTPUT_DIRECTORY / get_pretrained_name(encoder), flatten_weights(networks))


if __name__ == "__main__":
    main()

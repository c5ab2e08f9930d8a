"""Times a full round on the GPU and on the CPU, and checks that the results agree.

Everything but the body of `prepare_arrays` must run on Python 3.12 with only torch and NumPy.
"""

import sys
import time
from dataclasses import dataclass, replace
from statistics import median

import numpy as np

from termloop.features.feature_set import FeatureSet
from termloop.features.sentence_features import SentenceFeatures, TokenStatistics
from termloop.learning.devices import find_device
from termloop.learning.labels import Labels
from termloop.learning.models.cotraining import cotrain
from termloop.learning.models.encoding import encode_candidates
from termloop.project.storage.cache import Cache

VERDICT_COUNT = 1000
TOLERANCE = 0.02
"""The limit of the mean absolute difference between a GPU's probabilities and the CPU's."""
RANK = 24
"""The two large matrices travel as approximations of this rank, with their shapes restored before the timing."""
CPU_RUN_COUNT, DEVICE_RUN_COUNT = 2, 4


@dataclass(frozen=True)
class Axes:
    """The right factors of the approximations, each of shape (rank, column_count)."""

    statistics: np.ndarray
    token_vectors: np.ndarray


def prepare_arrays(data_directory, arrays_directory):
    """Save in `arrays_directory` the features of GENIA, from `data_directory`, and gold labels for some candidates."""
    from benchmarks.corpora import analyze_corpus, load_corpus
    from termloop import Settings
    from termloop.project.round_inputs import read_sentences

    analysis, oracle = analyze_corpus(load_corpus(data_directory, "GENIA"), starter=False)
    candidates = np.sort(np.argsort(-analysis.features.prior)[: 30 * VERDICT_COUNT : 30])
    sentences = read_sentences(analysis, Settings(), find_device("auto").type)
    save_arrays(arrays_directory, analysis.features, sentences, Labels(candidates, oracle.is_term[candidates]))


def save_arrays(arrays_directory, features, sentences, labels):
    """Save `features`, `sentences` and `labels` in `arrays_directory`, with `RANK` columns of the large matrices."""
    statistics, statistic_axes = _factorize(features.statistics)
    token_vectors, token_axes = _factorize(sentences.token_vectors)
    # A round reads no character n-grams, and with the encoder no word vectors.
    unused = {name: getattr(features, name)[:, :1] for name in ("ngram_ids", "ngram_weights", "word_vectors")}
    features = replace(features, statistics=statistics, word_ids=features.word_ids[:, :2], **unused)
    cache = Cache(arrays_directory, "benchmark")
    for part in (features, replace(sentences, token_vectors=token_vectors), labels, Axes(statistic_axes, token_axes)):
        cache.save(part)


def compare_devices(arrays_directory, device):
    """Print the time of a full round on the arrays in `arrays_directory`, on the CPU and on `device`.

    Exits with an error if the probabilities are not within `TOLERANCE`.
    """
    cache = Cache(arrays_directory, "benchmark")
    features, sentences, labels, axes = parts = list(map(cache.load, (FeatureSet, SentenceFeatures, Labels, Axes)))
    if any(part is None for part in parts):
        sys.exit(f"{arrays_directory} holds no arrays of this version. Run `prepare` first.")
    device_type, token_vectors = find_device(device).type, sentences.token_vectors @ axes.token_vectors
    sentences = replace(sentences, token_vectors=TokenStatistics.from_vectors(token_vectors).quantize(token_vectors))
    features = replace(features, statistics=(features.statistics @ axes.statistics).astype(np.float16))
    vectors = encode_candidates(features, sentences, None, device_type).vectors
    features = replace(features, contextual_vectors=vectors, sentences=sentences)

    device_seconds, actual = _time_training(features, labels, device_type, DEVICE_RUN_COUNT)
    cpu_seconds, expected = _time_training(features, labels, "cpu", CPU_RUN_COUNT)
    difference = abs(expected - actual).mean()
    print(f"{cpu_seconds / device_seconds:.1f} times faster. The probabilities differ by {difference:.5f} on average.")
    if not difference < TOLERANCE:  # also true of NaN
        sys.exit(f"That is over the tolerance of {TOLERANCE}.")


def _factorize(matrix):
    """Return the left factor of the best approximation of `matrix` of rank `RANK`, as int8, and the right factor."""
    matrix = matrix.astype(np.float32)
    axes = np.linalg.eigh(matrix.T @ matrix).eigenvectors[:, -RANK:]
    components = matrix @ axes
    scales = abs(components).max(axis=0) / 127 + 1e-9
    return (components / scales).round().astype(np.int8), (axes * scales).T


def _time_training(features, labels, device, run_count):
    """Return the median seconds of `run_count` runs but the first, which warms up, and the probabilities."""
    durations = []
    for _ in range(run_count):
        start_time = time.perf_counter()
        probabilities = cotrain(features, labels, 0, device).probabilities
        durations.append(time.perf_counter() - start_time)
    seconds = median(durations[1:])
    print(f"{device}: {seconds:.2f} s for {len(labels):,} verdicts and {len(features):,} candidates")
    return seconds, probabilities

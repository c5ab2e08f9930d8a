"""The unsupervised rankings that the two papers use as baselines."""

from collections import Counter, defaultdict

import numpy as np

from termloop.candidates.index import CandidateIndex

_MIN_ASSOCIATION_FREQUENCY = 5


def compute_c_values(index: CandidateIndex):
    """Return the C-value (Frantzi et al. 2000) of each candidate of `index`, shape (candidate_count,).

    The length factor is log2(words + 1) instead of log2(words), so that single words score too.
    """
    phrases = [index.get_term(candidate).split() for candidate in range(len(index))]
    compute_key = index.normalizer.compute_spelling_key
    # By key, the frequencies of the longer candidates that contain it.
    parent_frequencies = defaultdict(list)
    for words, frequency in zip(phrases, index.frequency.tolist(), strict=True):
        keys, size = list(map(compute_key, words)), len(words)
        for key in {"".join(keys[i:j]) for i in range(size) for j in range(i + 1, size + 1) if j - i < size}:
            parent_frequencies[key].append(frequency)
    parents = (parent_frequencies.get(compute_key(" ".join(words)), [0]) for words in phrases)
    nested_frequencies = [sum(frequencies) / len(frequencies) for frequencies in parents]
    return np.log2([len(words) + 1 for words in phrases]) * (index.frequency - nested_frequencies)


def compute_bigram_scores(index: CandidateIndex):
    """Return the frequency, mutual information and chi-squared of the candidates of `index`, by name.

    Each has shape (candidate_count,), and is -inf for all but bigrams. As in Nazar & Cabré (2012), the last two need
    five occurrences.
    """
    phrases = [index.get_term(candidate).split() for candidate in range(len(index))]
    bigrams = np.flatnonzero([len(words) == 2 for words in phrases])
    compute_key, counts = index.normalizer.compute_spelling_key, Counter[str]()
    for word, count in Counter(index.text.split()).items():
        counts[compute_key(word.strip(".,;:!?()[]\"'"))] += count
    total, joint = counts.total(), index.frequency[bigrams].astype(float)
    first, second = (np.maximum([counts[compute_key(phrases[bigram][i])] for bigram in bigrams], joint) for i in (0, 1))
    marginals = first * second * (total - first) * (total - second)
    measures = {
        "frequency": joint,
        "mutual information": np.log2(joint * total / (first * second)),
        "chi-squared": total * (joint * total - first * second) ** 2 / np.maximum(marginals, 1),
    }
    scores = {name: np.full(len(index), -np.inf) for name in measures}
    for name, values in measures.items():
        scores[name][bigrams] = np.where((joint >= _MIN_ASSOCIATION_FREQUENCY) | (name == "frequency"), values, -np.inf)
    return scores

"""The candidates that a corpus loses and gains when it is typeset and read back. The readers' tests use this too."""

from typing import NamedTuple

from benchmarks.corpora import analyze_corpus
from benchmarks.typesetting import WRITERS
from termloop import read_documents


class FormatScore(NamedTuple):
    recall: float
    stray_share: float
    """The share of the candidates that plain text does not give."""


def compare_formats(gold, output_directory):
    """Write the documents of `gold` in each format under `output_directory`. Returns a `FormatScore` by suffix."""
    keys, scores = {}, {}
    for suffix, write in WRITERS.items():  # plain text comes first
        directory = output_directory / suffix[1:]
        directory.mkdir(parents=True, exist_ok=True)
        for number, document in enumerate(gold.documents):
            write(directory / f"{number:03}{suffix}", document.text.split("\n"), gold.lang)
        analysis, oracle = analyze_corpus(gold, read_documents(directory, gold.lang).documents, word_table="none")
        keys[suffix] = set(analysis.index.keys)
        scores[suffix] = FormatScore(oracle.recall, len(keys[suffix] - keys[".txt"]) / len(analysis.index))
    return scores

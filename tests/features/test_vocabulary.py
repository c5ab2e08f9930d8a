import numpy as np

from support import MANUAL, OFFLINE_SETTINGS
from termloop import Document
from termloop.features import vocabulary
from termloop.pipeline.build import analyze_documents


def test_pruning_a_large_vocabulary_retains_the_words_of_candidates(monkeypatch):
    documents = [Document(name, text) for name, text in MANUAL.items()]
    unpruned = analyze_documents(documents, OFFLINE_SETTINGS)
    monkeypatch.setattr(vocabulary, "_MAX_UNPRUNED_WORDS", 10)
    pruned = analyze_documents(documents, OFFLINE_SETTINGS)
    assert len(pruned.lexicon.words) < len(unpruned.lexicon.words)
    expected_words = np.array(unpruned.lexicon.words)[unpruned.features.word_ids]
    assert np.array_equal(np.array(pruned.lexicon.words)[pruned.features.word_ids], expected_words)

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import MANUAL, OFFLINE_SETTINGS
from termloop import Document
from termloop.pipeline import sentences
from termloop.pipeline.build import analyze_documents

TEXT = "\n".join([*MANUAL.values(), "The WHO asks who tests the fuel-pump - daily.", "The gasket leaks. " * 50])


@pytest.fixture(scope="module")
def analysis():
    return analyze_documents([Document("a", TEXT)], OFFLINE_SETTINGS)


def read_spans(analysis):
    """Return the tokens that are embedded, and the text of each candidate's spans."""
    tokens = []

    def embed_tokens(batch):
        tokens.extend(batch)
        return np.zeros((len(batch), 2))

    built = sentences.build_sentence_features(
        analysis.index, analysis.concordance, analysis.features.prior, embed_tokens
    )
    texts = [" ".join(tokens[first : first + length]) for first, length in np.c_[built.span_first, built.span_length]]
    assert (built.span_first > 0).all() and (built.span_first + built.span_length < len(tokens)).all()
    return tokens, [group.tolist() for group in np.split(np.array(texts), np.cumsum(built.span_counts)[:-1])]


def test_a_small_corpus_gives_every_occurrence_up_to_the_limit(analysis):
    _, spans = read_spans(analysis)
    pump, who, gasket = analysis.index.find_candidates(["fuel pump", "WHO", "gasket"])
    assert sorted(spans[pump]) == ["fuel pump", "fuel pump", "fuel pumps", "fuel-pump"]
    assert (spans[who], len(spans[gasket])) == (["WHO"], sentences.MAX_SPANS_PER_CANDIDATE)
    assert all(spans)


@given(st.integers(20, 300))
def test_a_sample_is_bounded_covers_the_best_candidate_and_has_only_true_occurrences(analysis, limit):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sentences, "MAX_SAMPLE_TOKENS", limit)
        tokens, spans = read_spans(analysis)
    assert len(tokens) - tokens.count("\n") <= limit
    assert spans[analysis.features.prior.argmax()]
    for candidate, texts in enumerate(spans):
        assert set(analysis.index.find_candidates(texts).tolist()) <= {candidate}

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import OFFLINE_SETTINGS, index_text
from termloop import Document, TermloopError
from termloop.corpus.datasets import load_demo_documents
from termloop.pipeline.build import analyze_documents


@pytest.mark.parametrize("text", ["* * 12 *", "the of and", ""])
def test_text_without_candidates_raises(text):
    with pytest.raises(TermloopError, match="no candidate terms"):
        index_text(text)


@pytest.mark.parametrize("starter", [True, False])
def test_prior_ranks_terms_above_other_phrases(starter):
    analysis = analyze_documents(load_demo_documents(), replace(OFFLINE_SETTINGS, starter=starter))
    terms = analysis.index.find_candidates(["metaclass", "keyword argument", "context manager", "tuple", "code block"])
    others = analysis.index.find_candidates(["typically", "following example", "called", "means", "given"])
    assert min(terms.min(), others.min()) >= 0
    assert analysis.features.prior[terms].mean() > analysis.features.prior[others].mean() + 1


TOKENS = ["pump", "Pumps", "WHO", "who", "of", "the", "β", "7", "CD4+", "é", "e\u0301", "ß", "İ", "𝛽", "泵", "l'", "'s"]


@settings(max_examples=120)
@given(st.lists(st.sampled_from([*TOKENS, *" \n-/.,()`<$", *[" "] * 8]), max_size=30).map("".join))
def test_every_form_occurs_in_the_text_and_resolves_to_its_candidate(text):
    document = Document("a", f"valve\n{text}")
    analysis = analyze_documents([document], OFFLINE_SETTINGS)
    index = analysis.index
    assert np.isfinite(analysis.features.prior).all()
    assert np.isfinite(analysis.features.word_vectors).all()
    for candidate in range(len(index)):
        forms = index.get_forms(candidate)
        assert all(form.casefold() in document.text.casefold() for form in forms)
        assert set(index.find_candidates(forms).tolist()) == {candidate}

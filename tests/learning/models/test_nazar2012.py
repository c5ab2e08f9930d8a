from dataclasses import replace

import numpy as np
import pytest

from termloop import Document, Settings
from termloop.learning.models.nazar2012 import TermProfile
from termloop.project.ingestion import analyze_for_learner


def test_equation_1_matches_hand_computed_values(dataset):
    features = replace(
        dataset.features,
        word_ids=np.array([[1, 0], [2, 0], [1, 2]]),
        tags=np.array([[2, 0], [2, 0], [2, 2]]),
        frequency=np.array([3, 5, 7]),
        # Word 2 shares five of its ten affixes with word 1, which is the only known term.
        affix_hashes=np.array([range(100, 112), range(12), [20, 21, *range(2, 7), *range(30, 35)]], np.uint64),
        affix_rates=np.array([[0] * 12, [9] * 12, [9] * 12], np.float32),
    )
    term_score, similar_score, phrase_score = TermProfile.from_terms(features, np.array([0])).compute_log_scores(
        features
    )
    seen, unseen = (1e6 + 1) / 10, 1 / 10
    assert term_score == pytest.approx(np.log(3 * (1e6 + 1) * seen**3))
    assert similar_score == pytest.approx(np.log(5 * (1e6 + 1) * unseen**2 * (seen * unseen) ** 0.5))
    assert phrase_score == -np.inf


def test_a_profile_applies_to_other_documents(tagger):
    settings = Settings(learner="nazar2012", tagger=tagger, word_table="none")
    train = analyze_for_learner([Document("a", "She has chronic gastritis. He has acute hepatitis.")], settings)
    test = analyze_for_learner(
        [Document("b", "It was a severe dermatitis on a sunny day, and he walked slowly.")], settings
    )
    profile = TermProfile.from_terms(
        train.features, train.index.find_candidates(["chronic gastritis", "acute hepatitis"])
    )
    candidates = test.index.find_candidates(["severe dermatitis", "sunny day", "walked slowly"])
    term_score, non_term_score, verb_score = profile.compute_log_scores(test.features)[candidates]
    assert term_score > non_term_score > verb_score == -np.inf

import numpy as np
import pytest

from termloop import Settings
from termloop.features.logits import sigmoid
from termloop.learning.labels import Labels
from termloop.project.training import train_model


@pytest.mark.parametrize("accepted", [True, False])
def test_a_one_sided_list_improves_the_ranking_and_preserves_the_class_prior(dataset, accepted):
    features, _, is_term = dataset
    examples = np.flatnonzero(is_term == accepted)[:200]
    labels = Labels(examples, is_term[examples], unqueried=examples)
    unlabeled = labels.get_unlabeled(len(features))
    probabilities = train_model(features, labels, Settings(), "cpu").probabilities[unlabeled]
    assert probabilities.mean() == pytest.approx(sigmoid(features.prior).mean(), abs=0.01)
    assert probabilities[is_term[unlabeled]].mean() > 1.3 * probabilities[~is_term[unlabeled]].mean()

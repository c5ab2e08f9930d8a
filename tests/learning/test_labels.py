import numpy as np

from termloop.learning.labels import Labels


def test_find_unbalanced_returns_the_surplus_of_a_glossary_over_a_stop_list():
    labels = Labels(np.arange(6), np.array([1, 1, 1, 0, 0, 1], bool), unqueried=np.arange(4))
    surplus, accepted = labels.find_class_surplus()
    assert (surplus.tolist(), accepted) == ([1, 2], True)

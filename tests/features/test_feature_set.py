import pytest

from termloop import TermloopError
from termloop.features.feature_set import align_weights


def test_weights_follow_the_column_order_and_default_where_missing():
    assert align_weights({"words": 2, "alone": 3}, ["alone", "first_tag_noun", "words"], 0) == [3, 0, 2]


def test_tag_weights_are_ignored_without_tag_columns():
    assert align_weights({"words": 2, "first_tag_noun": 3}, ["words"], 0) == [2]


@pytest.mark.parametrize(("name", "column_names"), [("wrds", ["words"]), ("last_tag_n", ["words", "last_tag_noun"])])
def test_a_weight_for_an_unknown_column_is_an_error(name, column_names):
    with pytest.raises(TermloopError, match=rf"unknown feature columns \['{name}'\]"):
        align_weights({"words": 2, name: 3}, column_names, 0)

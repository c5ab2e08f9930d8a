import pytest

from termloop import TermloopError
from termloop.features.priors.starter import load_starter


def test_a_renamed_column_is_an_error(analysis):
    names = ["renamed" if name == "burstiness" else name for name in analysis.features.statistic_names]
    with pytest.raises(TermloopError, match="'burstiness'"):
        load_starter(names)


def test_a_tag_column_has_zero_weights(analysis):
    names = analysis.features.statistic_names
    starter = load_starter([*names, "last_tag_noun"])
    assert starter.linear_weights[len(names)] == 0
    assert not starter.hidden_layer[len(names)].any()

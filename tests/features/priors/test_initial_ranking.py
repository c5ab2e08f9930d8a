from dataclasses import replace

import pytest

from termloop import TermloopError
from termloop.features.priors.initial_ranking import recompute_prior


def test_a_renamed_heuristic_column_is_an_error(analysis):
    names = ["renamed" if name == "alone" else name for name in analysis.features.statistic_names]
    with pytest.raises(TermloopError, match="'alone'"):
        recompute_prior(replace(analysis.features, statistic_names=names), use_starter=False)

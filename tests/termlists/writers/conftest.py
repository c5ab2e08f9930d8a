import json

import pytest

from support import get_accepted_terms


@pytest.fixture
def expected_occurrences():
    """The occurrences of the accepted terms of `plant`, in text order."""
    return [
        *["pressure relief valve", "PRV", "PRV", "Pressure relief valves", "run-to-empty sensor"],
        *["net positive suction head", "variable speed drive", "bubble chamber", "WHO", "fuel pump relay"],
    ]


@pytest.fixture
def predicted_terms(plant):
    terms = {entry.term for entry in plant.entries("predicted")} - get_accepted_terms(plant)
    assert terms
    return terms


@pytest.fixture
def read_json_lines():
    return lambda path: [json.loads(line) for line in path.read_text("utf-8").splitlines()]

from support import extract_forms
from termloop.candidates import counting


def test_max_candidates_keeps_the_most_frequent(monkeypatch):
    monkeypatch.setattr(counting, "MAX_CANDIDATES", 3)
    assert extract_forms("fuel pump, fuel pump, brake disc") == {"fuel", "pump", "fuel pump"}

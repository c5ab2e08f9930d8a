import pytest

from support import index_text
from termloop.candidates.abbreviations import find_abbreviations


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Patients with chronic heart failure (HF) rest.", ["HF", "heart failure"]),
        ("The HF (heart failure) clinic.", ["HF", "heart failure"]),
        ("We read the electrocardiogram (ECG; 12 leads).", ["ECG", "electrocardiogram"]),
        ("Two assist devices (ADs) failed.", ["ADs", "assist devices"]),
        ("La fraction d'éjection (FE) baisse.", ["FE", "fraction d'éjection"]),
        ("L'insuffisance cardiaque (IC) tue.", ["IC", "insuffisance cardiaque"]),
        ("an analysis of the angle of attack (AoA)", ["AoA", "angle of attack"]),
        ("The pump failed (Smith, 2001).", None),
        ("The pump failed (USA).", None),
        ("It is hot. Failure (HF) follows.", None),
        ("See the figure (left).", None),
    ],
)
def test_find_abbreviations(text, expected):
    assert find_abbreviations(text, {"an", "the", "of"}.__contains__) == ([expected] if expected else [])


def test_abbreviation_can_have_two_long_forms():
    index = index_text(
        "The heart rate (HR) fell. Heart rates (HRs) vary with the heart rate. The hazard ratio (HR) was low."
    )
    short, long = index.get_attestations(index.find_candidates(["HR", "hazard ratios"]))
    assert (short.long_forms, short.abbreviations) == (("heart rate", "hazard ratio"), ())
    assert (long.long_forms, long.abbreviations) == ((), ("HR",))

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import OFFLINE_SETTINGS, index_text
from termloop import Document, Project
from termloop.project.corrections import merge_terms, split_term
from termloop.project.review.term_matcher import TermMatcher, select_highlights
from termloop.project.verdicts.decisions import Verdict, aggregate_verdicts

CORPUS = (
    "A bubble chamber needs a flow meter, a café filter and a fuel pump relay. The fuel pump has an empty sensor.\n"
    "WHO guidance is for those who travel. Atrial flutter affects CD4 cells. The end point is near."
)
LIKELY_TERMS = ["bubble chamber", "flow meter", "café filter", "fuel pump", "empty sensor", "WHO", "atrial", "CD4"]


@pytest.fixture(scope="module")
def index():
    return index_text(CORPUS)


def build_matcher(index, overrides=None, verdicts=None):
    overrides = dict.fromkeys([*LIKELY_TERMS, "end point"], 0.8) | (overrides or {})
    probabilities, candidates = np.zeros(len(index)), index.find_candidates(list(overrides))
    assert min(candidates) >= 0
    probabilities[candidates] = list(overrides.values())
    verdict_list = [Verdict(term, answer, name) for (term, name), answer in (verdicts or {}).items()]
    return TermMatcher(index, probabilities, aggregate_verdicts(verdict_list, index))


def get_highlights(matcher, text):
    return [text[mention.start : mention.end] for mention in select_highlights(matcher.find_mentions([text])[0])]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("𝛽 decay\r\nin a bubble chamber", ["bubble chamber"]),
        ("  the flow  meter, the flow\xa0meter", ["flow  meter", "flow\xa0meter"]),
        ("e\u0301 cafe\u0301 filters", ["cafe\u0301 filters"]),
        ("👩‍🔬❤️Fuel-Pumps😀", ["Fuel-Pumps"]),
        ("\ufeffbub\u00adble chamber\u200b and \ufb02ow meter", ["bub\u00adble chamber", "\ufb02ow meter"]),
        ("<b>fuel pump</b> (flow meter)", ["fuel pump", "flow meter"]),
        ("fuel\npump, fuel\r\npump, fuel. Pump", []),
        ("a run-to-empty sensor, a biofuel pump, CD4+ cells, https://example.org/CD4", []),
        ("who asked the WHO?", ["WHO"]),
        ("a trial of atrial endpoints", ["atrial", "endpoints"]),
        ("\ud83d \x00 fuel pump", ["fuel pump"]),
        ("", []),
    ],
    ids=ascii,
)
def test_terms_are_found_as_they_are_written(index, text, expected):
    assert get_highlights(build_matcher(index), text) == expected


def test_the_longer_of_two_likely_terms_is_highlighted(index):
    text = "the fuel pump relay"
    assert get_highlights(build_matcher(index, {"fuel pump relay": 0.6}), text) == ["fuel pump relay"]
    assert get_highlights(build_matcher(index, {"fuel pump relay": 0.4}), text) == ["fuel pump"]


@pytest.mark.parametrize("unit", ["a", "a-", "\u0301"], ids=ascii)
def test_a_very_long_word_does_not_prevent_matching(index, unit):
    assert get_highlights(build_matcher(index), unit * 1_000_000 + " fuel pump") == ["fuel pump"]


def test_decisions_override_probabilities(index):
    verdicts = {("fuel pump", "a"): False, ("flow meter", "a"): True, ("flow meter", "b"): False}
    verdicts |= {("relay", "a"): True, ("C++ shim", "a"): True, ("燃料泵", "a"): True}
    text = "fuel pump relay, flow meter, C++ shims, 更换燃料泵时, bubble chamber"
    highlights = select_highlights(build_matcher(index, verdicts=verdicts).find_mentions([text])[0])
    expected = {"relay": True, "C++ shims": True, "燃料泵": True, "bubble chamber": False}
    assert {text[mention.start : mention.end]: mention.accepted for mention in highlights} == expected


def test_merges_and_splits_are_respected(tmp_path):
    text = "The fuel pump and the petrol pump have a brake. Two brakes hold."
    project = Project.create([Document("a", text)], tmp_path / "project", OFFLINE_SETTINGS)
    merge_terms(project, "fuel pump", ["petrol pump"])
    split_term(project, "brakes")
    project.record({"fuel pump": True, "brakes": True})
    matcher = TermMatcher(
        project.snapshot.index, np.zeros(len(project.snapshot.index)), project.verdicts.get_decisions()
    )
    assert get_highlights(matcher, "petrol pumps, a brake, two brakes") == ["petrol pumps", "brakes"]


@given(
    st.lists(st.lists(st.sampled_from([*LIKELY_TERMS, " ", "\r\n", "-", "\u0301"]) | st.text(max_size=3)).map("".join))
)
def test_highlights_never_overlap_and_each_matches_a_likely_term(index, texts):
    matcher = build_matcher(index)
    for text, mentions in zip(texts, matcher.find_mentions(texts), strict=True):
        assert mentions == matcher.find_mentions([text])[0]
        highlights = select_highlights(mentions)
        assert all(left.end <= right.start for left, right in pairwise(highlights))
        assert all(text[m.start : m.end] == text[m.start : m.end].strip() != "" for m in highlights)
        assert {m.key for m in highlights} <= set(index.compute_keys([*LIKELY_TERMS, "end point"]).tolist())

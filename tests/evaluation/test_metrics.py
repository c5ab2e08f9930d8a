import pytest

from termloop import score_file, score_terms
from termloop.evaluation.gold import Gold

GOLD = Gold("test", frozenset({"fuel pump", "fuel pumps", "impeller", "shaft seal", "d'arcy law"}))


def test_metrics_match_manually_computed_values():
    score = score_terms([["Fuel  Pump", "fuel pumps"], ["weekly"], ["fuel pump"], ["impeller", "impellers"]], GOLD)
    assert (score.listed, score.correct, score.gold_terms) == (5, 3, 5)
    assert (score.precision, score.recall, score.f1) == (0.6, 0.6, 0.6)
    assert score.average_precision == pytest.approx((2 * 1 / 1 + 1 * 2 / 3) / 5)
    assert "no stemming" in score.matching


def test_precision_at_k_omits_cut_offs_past_the_list():
    assert score_terms([["D’Arcy law"], *([f"w{number}"] for number in range(50))], GOLD).precision_at == {10: 0.1}


def test_an_empty_list_scores_zero():
    score = score_terms([], GOLD)
    assert (score.precision, score.recall, score.f1, score.average_precision) == (0, 0, 0, 0)


def test_export_statuses_select_the_scored_rows(tmp_path):
    (tmp_path / "a.csv").write_text(
        "term,status,forms\nfuel pump,accepted,fuel pump | fuel pumps\nweekly,predicted,weekly\n"
        "impeller,unlikely,impeller\nshaft seal,rejected,shaft seal\n"
    )
    score = score_file(tmp_path / "a.csv", GOLD)
    assert (score.listed, score.correct) == (3, 2)
    assert score.average_precision == pytest.approx((2 + 2 / 3) / 5)

from hypothesis import given
from hypothesis import strategies as st

from termloop import send_back
from termloop.web import charts


def test_the_accepted_chart_counts_only_effective_verdicts(project):
    project.record({"feeds": True}, "careless")
    send_back(project, "careless")
    project.record({"high": True, "impeller": True, "weekly": False, "cavitation": True}, "a")
    project.record({"high": False}, "a")
    project.record({"impeller": True}, "b")
    chart = charts.build_accepted_chart(project.verdicts.list_verdicts(), project.verdicts.get_decisions())
    assert chart.lines == ["0.00,100.00 20.00,50.00 40.00,50.00 60.00,0.00 80.00,0.00 100.00,0.00"]
    assert chart.y_ticks == [(100, "0"), (50, "1"), (0, "2")]


@given(st.floats(0, 1e9))
def test_at_most_six_ticks_cover_any_maximum(maximum):
    ticks = charts.compute_ticks(maximum)
    assert 2 <= len(ticks) <= 6
    assert ticks[-2] <= maximum <= ticks[-1]

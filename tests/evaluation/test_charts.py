from dataclasses import replace
from xml.etree.ElementTree import fromstring

import numpy as np
import pytest
from matplotlib import rc_context

from qa_gui.errors import InputError
from qa_gui.evaluation.benchmark_pool import MEAN_Z, BenchmarkPool, PoolScore, to_benchmark_pool
from qa_gui.evaluation.charts import BEST_OF_SEVEN, head_to_head, score_against_truth, target_ranges
from qa_gui.evaluation.picks import pairwise_picks
from qa_gui.evaluation.svg import svg_text
from qa_gui.matching.natives import read_native
from qa_gui.pipeline.members import compared_with
from qa_gui.pipeline.run import assess
from qa_gui.progress import silent
from qa_gui.structure.comparison import compare
from tests.small_pools import FIXTURES, NATIVE, OFFLINE, demo, write_dimers


def scored_by(name, truth, **picks):
    """Each score ranks the given model first."""
    scores = {score: PoolScore(score.upper(), np.eye(3)[pick], 1) for score, pick in picks.items()}
    return BenchmarkPool(name, "", ("a", "b", "c"), np.array(truth), scores)


POOLS = [
    scored_by("easy", [0.9, 0.6, 0.3], integrated_rbf=0, dfire=1, cheng=2),
    scored_by("hard", [0.4, 0.3, 0.2], integrated_rbf=1, dfire=2, cheng=0),
    scored_by("unscored", [0.5, 0.5, 0.5], dfire=0),
]


def test_head_to_head_has_a_dot_for_each_target_that_both_scores_rank():
    chart = head_to_head(POOLS, "integrated_rbf", "dfire")
    [dots] = chart.series
    assert (dots.names, dots.x.tolist(), dots.y.tolist()) == (("easy", "hard"), [0.6, 0.2], [0.9, 0.3])
    assert "better: 2; worse: 0; level: 0" in chart.caption


def test_the_best_of_seven_is_the_best_pick_of_any_input():
    assert head_to_head(POOLS, "integrated_rbf", BEST_OF_SEVEN).series[0].x.tolist() == [0.6, 0.4]


def test_one_pool_is_compared_model_by_model():
    dots, best = head_to_head(POOLS[:1], "integrated_rbf", "dfire").series
    assert (dots.y.tolist(), dots.x.tolist(), best.models.tolist()) == ([1, 2.5, 2.5], [2.5, 1, 2.5], [0])


def test_ranges_run_from_the_hardest_target_with_each_scores_pick():
    chart = target_ranges(POOLS, ["cheng", "absent"])
    assert chart.ticks == ("hard", "unscored", "easy")
    expected = {"Best": [0.4, 0.5, 0.9], "Mean": [0.3, 0.5, 0.6], "Worst": [0.2, 0.5, 0.3], "CHENG": [0.4, 0.3]}
    assert {series.label: series.y.round(9).tolist() for series in chart.series} == expected
    assert chart.series[-1].x.tolist() == [0, 2]


def test_the_svg_places_points_in_order_and_names_each_in_its_tooltip():
    svg = fromstring(svg_text(score_against_truth(replace(POOLS[0], models=("<b>&", "b", "c")), "dfire")))
    heights = {point[0].text: float(point.get("y")) for point in svg.iterfind(".//{*}use[{*}title]")}
    assert heights["<b>&"] < heights["b"] < heights["c"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["</svg><script>", r"$\frac{a$ and $b$", "_hidden", "蛋白质", "a\x01\udcff"])
def test_a_name_stays_text_in_the_axis_and_the_legend(name):
    scores = {"mine": PoolScore(name, np.arange(3.0), 1)}
    pools = [replace(pool, name=name, scores=scores) for pool in POOLS[:2]]
    svg = fromstring(svg_text(target_ranges(pools, ["mine"])).encode())
    shown = name.replace("\x01\udcff", "\ufffd\ufffd")
    assert [text.text for text in svg.iterfind(".//{*}text")].count(shown) == 3
    assert not svg.findall(".//{*}script")


def test_a_chart_gives_the_same_file_whatever_the_users_style():
    chart = head_to_head(POOLS, "integrated_rbf", "dfire")
    plain = svg_text(chart)
    with rc_context({"text.usetex": True, "axes.facecolor": "black"}):
        assert svg_text(chart) == plain


def test_a_chart_without_points_is_still_drawn():
    assert "level: 0" in svg_text(head_to_head(POOLS, "integrated_rbf", "absent"))


def test_a_pool_without_truth_says_what_is_needed():
    with pytest.raises(InputError, match="--native"):
        to_benchmark_pool(demo())


def test_a_predictors_figures_are_judged_but_not_its_name(tmp_path):
    pool = assess([write_dimers(tmp_path)], OFFLINE.replace(native=FIXTURES / "1a7g_dimer.pdb"))
    assert set(pool.values["source"]) == {"ColabFold"}
    assert set(to_benchmark_pool(pool).scores) & {"source", "iptm"} == {"iptm"}


def test_picks_are_compared_with_the_native_and_with_one_another():
    pool = compared_with(demo(), read_native(NATIVE, demo().target), silent)
    judged = to_benchmark_pool(pool)
    assert {"integrated_rbf", "cheng", MEAN_Z} <= set(judged.scores)
    assert not {"gdt_ts", "rank", "coverage"} & set(judged.scores)
    worst = PoolScore("Worst", judged.gdt_ts, -1)
    picks = pairwise_picks(pool, replace(judged, scores={**judged.scores, "worst": worst}), ["dfire", "worst"])
    good, poor = (pool.entries[pool.values[name].argmin()].model for name in ("dfire", "gdt_ts"))
    assert picks.titles == ("Native", "DFIRE", "Worst")
    expected = [compare(*pair).gdt_ts for pair in ((good, pool.native), (poor, pool.native), (poor, good))]
    assert picks.gdt_ts[[0, 0, 1], [1, 2, 2]] == pytest.approx(expected)
    assert (picks.gdt_ts == picks.gdt_ts.T).all()

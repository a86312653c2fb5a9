from itertools import permutations

import numpy as np
import pytest
from scipy import stats

from qa_gui.evaluation.accuracy import TRUTH, accuracy_table, mean_over_targets
from qa_gui.evaluation.benchmark_pool import BenchmarkPool, PoolScore
from qa_gui.evaluation.metrics import calibration, local_metrics, ranking_metrics

TRUE = np.array([0.2, 0.9, 0.5, 0.7])


def scored_by(name="pool", group="", **scores):
    return BenchmarkPool(name, group, tuple("abcd"), TRUE, scores)


@pytest.mark.parametrize("seed", range(6))
def test_figures_match_scipy_and_the_mean_over_every_order_of_tied_models(seed):
    rng = np.random.default_rng(seed)
    merit, truth = rng.permutation([0.0, 1, *rng.integers(0, 3, 5)]), rng.random(7)
    orders = np.array(list(permutations(range(7))))
    first_five = truth[orders[(np.diff(merit[orders]) <= 0).all(axis=1), :5]]
    better = truth >= np.median(truth)
    found = ranking_metrics(merit, truth)
    assert found["top1"] == pytest.approx(first_five[:, 0].mean())
    assert found["best5"] == pytest.approx(first_five.max(axis=1).mean())
    assert found["mean5"] == pytest.approx(first_five.mean())
    assert found["loss"] == pytest.approx(truth.max() - first_five[:, 0].mean())
    assert found["pearson"] == pytest.approx(stats.pearsonr(merit, truth)[0])
    assert found["spearman"] == pytest.approx(stats.spearmanr(merit, truth)[0])
    if np.ptp(merit[better]):
        assert found["top_half"] == pytest.approx(stats.pearsonr(merit[better], truth[better])[0])


def test_a_lone_model_has_picks_but_no_correlations():
    assert ranking_metrics(np.array([3.0]), np.array([0.4])) == {"top1": 0.4, "best5": 0.4, "mean5": 0.4, "loss": 0}


def test_our_gap_ranks_last_and_a_peers_gap_is_not_judged():
    values = np.array([-1.0, np.nan, -2, -3])
    pool = scored_by(ours=PoolScore("Ours", values, -1), peer=PoolScore("Peer", values, -1, ours=False))
    assert pool.metrics("ours")["loss"] == pytest.approx(0.2)
    assert pool.metrics("peer")["loss"] == 0
    assert pool.pick("ours") == pool.pick("peer") == 3


def test_a_score_of_unknown_direction_gets_one_direction_for_all_pools():
    pools = [scored_by(energy=PoolScore("Energy", sign * TRUE, 0, ours=False)) for sign in (-1, -1, 1)]
    table = accuracy_table(pools)
    assert table.titles["energy"] == "Energy (lower is better)"
    assert table.values["energy"]["spearman"] == pytest.approx([1, 1, -1])


def test_the_interval_matches_scipys_bootstrap():
    values = np.random.default_rng(1).normal(size=40)
    found = mean_over_targets(values, [""] * 40)
    expected = stats.bootstrap((values,), np.mean, method="percentile").confidence_interval
    assert (found.low, found.high) == pytest.approx(expected, abs=0.04)


def test_each_set_counts_equally_and_one_target_has_no_interval():
    found = mean_over_targets(np.array([1, 1, 1, 0, np.nan]), list("aaabb"))
    assert (found.value, found.targets, found.text()) == (0.5, 4, "0.500")


def test_the_table_lists_the_truth_then_the_best_score_and_pairs_targets_in_a_difference():
    pools = [scored_by(poor=PoolScore("Poor", -TRUE, 1), good=PoolScore("Good", TRUE, 1)) for _ in range(2)]
    table = accuracy_table(pools)
    assert table.scores == (TRUTH, "good", "poor")
    assert dict(zip(table.header(), table.text_rows()[2], strict=True))["Loss"] == "0.700 ±0.000"
    assert table.difference("good", "poor", "top1").value == pytest.approx(0.7)


def test_local_correlations_skip_residues_without_a_value():
    lddt = np.array([[0.1, 0.2, 0.4, np.nan], [0.9, 0.8, 0.5, 0.6], [np.nan] * 4])
    track = np.array([[1, 2, 4, 9], [1, 2, 5, np.nan], [1, 2, 3, 4]])
    found = local_metrics(track, lddt)
    assert found["local_model"] == pytest.approx(0)
    assert found["local_pool"] == pytest.approx(stats.pearsonr(lddt[:2, :3].ravel(), track[:2, :3].ravel())[0])


def test_calibration_counts_the_models_inside_their_interval():
    estimate = TRUE + np.array([0, 0.05, -0.15, 0.2])
    found = calibration(estimate, TRUE, [estimate - 0.1, estimate + 0.1], None)
    assert found == pytest.approx({"error": 0.1, "covered": 0.5, "width": 0.2})

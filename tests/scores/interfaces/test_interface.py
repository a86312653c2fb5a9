import numpy as np
import pytest

from qa_gui.io.entry import Entry
from qa_gui.scores.interfaces.interface import complex_quality, interface_energies, score_interfaces
from qa_gui.scores.subject import Subject
from qa_gui.structure.superposition import Transform
from tests.structure.shapes import assemble, chains_of, fixture, jittered, only, shifted, turned

FIRST, SECOND = chains_of(fixture("1a7g_dimer"))
TARGET, NATIVE = assemble([FIRST, SECOND])


def misdocked(seed):
    """The second chain, turned at random and slid in until it touches the first."""
    second = turned(SECOND, seed)
    direction = np.linalg.qr(np.random.default_rng(seed).normal(size=(3, 3)))[0][seed % 3]
    for distance in range(60, 0, -1):
        moved = Transform(np.eye(3), FIRST.ca.mean(axis=0) - second.ca.mean(axis=0) + distance * direction).move(second)
        if np.linalg.norm(moved.ca[:, None] - FIRST.ca, axis=2).min() < 4:
            return assemble([FIRST, moved])[1]
    raise AssertionError("The chains never touch.")


def scored(models, target=TARGET, figures=None, ipsae=np.nan):
    entries = [Entry("", model, figures=figures[index] if figures else {}) for index, model in enumerate(models)]
    energies = np.array([interface_energies(Subject(model, None)) for model in models])

    def for_each(count, work):
        for index in range(count):
            work(index)

    return score_interfaces(target, entries, energies, np.zeros_like(energies) + ipsae, for_each)


@pytest.fixture(scope="module")
def pool():
    return [NATIVE, jittered(NATIVE, 0.6, 1), jittered(NATIVE, 0.6, 2), *map(misdocked, range(5))]


def test_the_real_interface_beats_misdocked_ones(pool):
    scores = scored(pool)
    assert scores.totals[0] > scores.totals[3:].max() + 0.1
    assert scores.evidence["agreement"][:3].min() > scores.evidence["agreement"][3:].max()
    assert ((scores.totals >= 0) & (scores.totals <= 1)).all()


def test_the_energy_scale_fits_a_real_interface():
    assert 0.6 < scored([NATIVE]).evidence["energy"][0] <= 1
    assert scored([assemble([FIRST, shifted(FIRST, 1)])[1]]).evidence["energy"][0] < 0.3


def test_order_orientation_and_swapped_copies_change_nothing(pool):
    changed = [turned(assemble(chains_of(model)[::-1])[1], seed) for seed, model in enumerate(pool)]
    np.testing.assert_allclose(scored(changed[::-1]).totals[::-1], scored(pool).totals, atol=2e-3)


def test_near_copies_do_not_lift_a_bad_model(pool):
    flooded = pool + [jittered(pool[-1], 0.02, seed) for seed in range(20)]
    np.testing.assert_allclose(scored(flooded).totals[: len(pool)], scored(pool).totals, atol=0.01)


def test_chains_that_are_apart_or_absent_score_zero():
    apart, alone = shifted(NATIVE, 90, NATIVE.chain == 1), NATIVE.take(NATIVE.chain == 0)
    assert scored([NATIVE, apart, alone]).totals[1:].tolist() == [0, 0]
    assert scored([apart]).totals.tolist() == [0]


def test_an_unbound_third_chain_halves_the_score():
    target, model = assemble([FIRST, SECOND, shifted(fixture("1a8o"), 200)])
    scores = scored([model], target)
    assert scores.pairs[0, 2].tolist() == [0, 0, 0]
    assert scores.totals[0] == pytest.approx(scores.pairs[0, 0, 1] / 2)


def test_the_predictors_figures_lead_and_a_model_without_them_is_middling():
    figures = [{"iptm": 0.9}, {}, {"iptm": 0.2}]
    high, unknown, low = scored([NATIVE] * 3, figures=figures, ipsae=np.reshape([0.8, np.nan, 0], (3, 1, 1))).totals
    assert high > 0.75 > unknown > 0.35 > low


def test_a_trace_is_scored_without_energy():
    scores = scored([only(NATIVE, [1]), only(misdocked(0), [1])])
    assert np.isnan(scores.evidence["energy"]).all()
    assert np.isfinite(scores.totals).all()


def test_a_right_interface_outranks_better_chains():
    right, wrong = complex_quality(np.array([0.7, 0.95]), np.array([0.85, 0.3]))
    assert right > wrong

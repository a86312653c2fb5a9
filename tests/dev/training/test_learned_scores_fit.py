from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from qa_gui.dev.training.cheng import learn_cheng
from qa_gui.dev.training.integrated_rbf import SevenScores, learn_integrated, sampled_inputs
from qa_gui.dev.training.paper_samples import Rows, Sample, held_out_networks
from qa_gui.dev.training.pools import FOLDS, LabelledPool
from qa_gui.dev.training.rbf import learn_rbf1, learn_rbf2
from qa_gui.dev.training.rbf_descent import Recipe, loss_and_gradient


def samples(count=10, models=20):
    """GDT_TS follows the first feature, from a level of each pool's own that the second feature betrays."""
    rng = np.random.default_rng(0)
    for number in range(count):
        level, features = rng.normal(), rng.normal(size=(models, 4))
        features[:, 1] += 3 * level
        gdt_ts = 0.5 + 0.1 * level + 0.2 * np.tanh(features[:, 0])
        pool = LabelledPool(Path("set", str(number)), "A", models, [], number % FOLDS, 1)
        yield Sample(pool, "builtin", gdt_ts, np.zeros(models), features, features)


def test_the_gradient_matches_finite_differences():
    rng = np.random.default_rng(0)
    rows = Rows.of(
        [(rng.normal(size=(size, 3)), rng.random(size), weight) for size, weight in ((4, 1), (0, 1), (7, 3))]
    )
    shapes = {"relevance": (3,), "centres": (5, 3), "log_widths": (5,), "weights": (5,)}
    parameters = {name: rng.normal(size=shape) / 2 for name, shape in shapes.items()}
    recipe = Recipe(between_pools=0.3, decay=0.01, stiffness=0.02)
    for name, gradient in loss_and_gradient(parameters, rows.inputs, rows, recipe)[1].items():

        def loss(flat, name=name):
            return loss_and_gradient(parameters | {name: flat.reshape(shapes[name])}, rows.inputs, rows, recipe)[0]

        assert gradient.ravel() == pytest.approx(approx_fprime(parameters[name].ravel(), loss), abs=1e-5), name


@pytest.mark.parametrize("learn", [learn_cheng, learn_rbf1])
def test_a_fit_ranks_the_pools_that_it_has_not_seen(learn):
    if learn is learn_cheng:
        pytest.importorskip("sklearn")
    pools = list(samples())
    networks = held_out_networks(pools, learn)
    assert min(np.corrcoef(networks[s.pool.fold](s.rbf), s.gdt_ts)[0, 1] for s in pools) > 0.8


def test_rbf2_never_sees_a_model_below_its_pools_average():
    pools = list(samples(3))
    before = learn_rbf2(pools)
    for sample in pools:
        sample.rbf[sample.gdt_ts < sample.gdt_ts.mean()] = 99
    assert (learn_rbf2(pools).centres == before.centres).all()


def test_the_integrated_rbf_learns_from_sub_pools():
    rng = np.random.default_rng(1)
    unseen, *pools = (SevenScores(s, s.gdt_ts[:, None] + rng.normal(0, 0.1, (20, 7))) for s in samples(6))
    assert np.corrcoef(learn_integrated(pools)(sampled_inputs(unseen.merits)), unseen.sample.gdt_ts)[0, 1] > 0.85

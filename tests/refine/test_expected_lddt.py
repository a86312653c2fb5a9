import numpy as np
import pytest

from qa_gui.io.parsing import read_model
from qa_gui.refine.aligned_pool import align_pool
from qa_gui.refine.expected_lddt import ExpectedLddt
from qa_gui.structure.comparison import lddt
from tests.small_pools import NATIVE, demo


@pytest.fixture(scope="module")
def pool():
    return align_pool(demo(), int(demo().order[0]))


def test_it_orders_the_pool_as_the_truth_does(pool):
    expected, native = ExpectedLddt(pool), read_model(NATIVE)
    totals = [(expected.total(model), lddt(model, native).total) for model in pool.models]
    assert np.corrcoef(np.transpose(totals))[0, 1] > 0.8


def test_the_gain_of_some_rows_is_the_change_in_the_total(pool):
    expected, other = ExpectedLddt(pool), pool.models[1]
    changed, unchanged = expected.gains(0, len(other), np.stack([other.ca, pool.model.ca]))
    assert unchanged == 0
    assert changed == pytest.approx(expected.total(other) - expected.total(pool.model), abs=1e-5)


def test_leaving_residues_out_never_gains(pool):
    expected = ExpectedLddt(pool)
    assert expected.total(pool.model.take(np.arange(60))) < expected.total(pool.model)

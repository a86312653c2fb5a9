import numpy as np
import pytest

from qa_gui.io.parsing import read_model
from qa_gui.modelling.torsions import set_torsions
from qa_gui.refine.aligned_pool import AlignedPool
from qa_gui.refine.expected_lddt import ExpectedLddt
from qa_gui.structure.comparison import lddt
from tests.small_pools import NATIVE


def test_with_the_native_as_the_only_other_model_the_expected_gain_is_near_the_true_one():
    native = read_model(NATIVE)
    model = set_torsions(native, np.array([62]), -2.0, 2.5)
    rows, ones = np.tile(np.arange(72), (2, 1)), np.ones((2, 72), np.float32)
    pool = AlignedPool(np.arange(2), [model, native], rows, np.stack([model.ca, native.ca]), ones, np.array([0, 1.0]))
    restored, unchanged = ExpectedLddt(pool, ones[0]).gains(60, 72, np.stack([native.ca[60:], model.ca[60:]]))
    assert unchanged == 0
    assert restored == pytest.approx(1 - lddt(model, native).total, rel=0.25)

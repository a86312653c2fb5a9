import numpy as np
import pytest

from qa_gui.modelling.torsions import set_torsions
from qa_gui.structure.angles import backbone_torsions


def test_only_the_named_torsions_change(native):
    rows = np.arange(30, 36)
    expected = backbone_torsions(native)
    expected[rows, :2] = -1.0, 2.2
    found = backbone_torsions(set_torsions(native, rows, -1.0, 2.2))
    assert np.cos(found - expected)[1:-1] == pytest.approx(1, abs=1e-5)


def test_residues_keep_their_shape_and_the_chain_before_them_stays(native):
    twisted = set_torsions(native, np.array([40]), 1.0, np.nan)
    assert np.array_equal(twisted.xyz[:40], native.xyz[:40])
    before, after = (np.linalg.norm(m.xyz - m.xyz[:, 1:2], axis=-1)[m.present] for m in (native, twisted))
    assert after == pytest.approx(before, abs=1e-3)

import numpy as np
import pytest

from qa_gui.structure.backbone import with_backbone
from qa_gui.structure.residues import CA, CB, C, N, O
from tests.structure.shapes import degenerate, fixture, only, turned


@pytest.mark.parametrize(("kept", "error"), [([CA], 0.5), ([N, CA, C], 0.25), ([N, CA, C, O], 0.08)])
def test_rebuilt_atoms_lie_near_the_real_ones(kept, error):
    model = fixture("1a7g")
    rebuilt, real = with_backbone(only(model, kept)), only(model, range(CB + 1))
    np.testing.assert_array_equal(rebuilt.present, real.present)
    np.testing.assert_array_equal(rebuilt.xyz[:, kept], model.xyz[:, kept])
    assert np.sqrt(np.square(rebuilt.xyz - real.xyz)[real.present].sum(axis=1).mean()) < error


def test_rebuilding_turns_with_the_model_even_in_short_pieces():
    trace = only(fixture("1a7g"), [CA]).take(np.r_[0:20, 22, 25:27, 30:33, 40:60])
    np.testing.assert_allclose(with_backbone(turned(trace)).xyz, turned(with_backbone(trace)).xyz, atol=2e-3)


def test_degenerate_models_get_finite_single_precision_atoms():
    for model in degenerate():
        xyz = with_backbone(model).xyz
        assert np.isfinite(xyz).all()
        assert xyz.dtype == np.float32

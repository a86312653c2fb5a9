import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

from qa_gui.io.parsing import read_model
from qa_gui.refine.segments import weak_segments
from tests.small_pools import FIXTURES


@pytest.fixture(scope="module")
def model():
    return read_model(FIXTURES / "1a7g.pdb")


def test_dips_are_found_and_the_deeper_comes_first(model):
    quality = np.full(len(model), 0.95)
    quality[20:28], quality[50:58] = 0.6, 0.3
    (first, second) = weak_segments(model, quality, np.zeros(len(model), bool))
    assert first[0] <= 50 < 58 <= first[1] and second[0] <= 20 < 28 <= second[1]


def test_a_flexible_dip_is_not_weak(model):
    quality = np.full(len(model), 0.95)
    quality[20:28], quality[-8:] = 0.6, 0.3
    ((start, stop),) = weak_segments(model, quality, np.arange(len(model)) >= len(model) - 12)
    assert start <= 20 < 28 <= stop < 40


def test_the_worst_part_of_a_good_model_is_not_weak(model):
    quality = np.full(len(model), 0.98)
    quality[20:28], quality[50:58] = 0.92, 0.8
    assert weak_segments(model, quality, np.zeros(len(model), bool)) == []


@pytest.mark.parametrize("seed", range(20))
def test_segments_are_long_enough_apart_and_within_the_allowance(seed):
    rng = np.random.default_rng(seed)
    dimer = read_model(FIXTURES / "1a7g_dimer.pdb")
    dimer = dimer.take(np.r_[0 : rng.integers(20, 60), 64 : len(dimer)])
    quality = 0.5 + gaussian_filter1d(rng.normal(0, 0.3, len(dimer)), 2)
    flags = np.zeros(len(dimer), int)
    for start, stop in weak_segments(dimer, quality, np.zeros(len(dimer), bool)):
        assert stop - start >= 4
        assert dimer.linked[start + 1 : stop].all()
        flags[start:stop] += 1
    inner = np.concatenate([flags[dimer.chain == chain][5:-5] for chain in (0, 1)])
    assert flags.max() == 1
    assert 0.2 < inner.mean() <= 0.35

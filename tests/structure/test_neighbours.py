import numpy as np
import pytest
from scipy.spatial.distance import cdist

from qa_gui.structure.neighbours import close_pairs, nearest_others, residue_pairs
from tests.structure.shapes import fixture


@pytest.mark.parametrize(("count", "cutoff"), [(0, 5), (1, 5), (9, 5), (301, 8), (301, 1000)])
def test_pairs_and_their_order_equal_brute_force(count, cutoff):
    points = np.random.default_rng(count).normal(0, 2.2, (count, 3)).cumsum(axis=0).astype(np.float32)
    expected = np.nonzero(np.triu(cdist(points, points) < cutoff, 1))
    np.testing.assert_array_equal(close_pairs(points, cutoff), expected)


def test_residue_pairs_miss_no_close_atoms():
    model = fixture("1a7g")
    rows, atoms = np.nonzero(model.present)[0], model.xyz[model.present]
    first, second = rows[np.array(np.nonzero(cdist(atoms, atoms) < 4.5))]
    needed = {(i, j) for i, j in zip(first, second, strict=True) if i < j}
    assert needed <= set(zip(*residue_pairs(model, 4.5), strict=True))


@pytest.mark.parametrize(("points", "count"), [(1, 0), (3, 2), (90, 16)])
def test_nearest_others_are_those_of_a_full_sort(points, count):
    xyz = np.random.default_rng(0).normal(0, 10, (points, 3)).astype(np.float32)
    distances = np.linalg.norm(xyz[:, None] - xyz, axis=2)
    assert np.array_equal(nearest_others(xyz, count), np.argsort(distances, axis=1)[:, 1 : count + 1])

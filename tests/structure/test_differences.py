import numpy as np
import pytest
from Bio.SVDSuperimposer import SVDSuperimposer
from scipy.spatial.transform import Rotation

from qa_gui.structure.differences import find_difference
from qa_gui.structure.superposition import Transform
from tests.structure.shapes import assemble, chains_of, degenerate, demo, fixture, jittered, shifted, turned


def two_domains():
    """One chain of two folds, and the row at which the second starts."""
    first, second = demo()[1], fixture("1a8o").take(np.arange(55))
    outwards = first.ca[-1] - first.ca.mean(axis=0)
    second = shifted(second, first.ca[-1] + 16 * outwards / np.linalg.norm(outwards) - second.ca.mean(axis=0))
    model = assemble([first, second])[1]
    return type(model)(**vars(model) | {"chain": 0 * model.chain, "chain_names": ("A",)}), len(first)


def bent(model, start, degrees, direction):
    turn = Rotation.from_rotvec(degrees * direction, degrees=True).as_matrix()
    moved = Transform(turn, model.ca[start] - turn @ model.ca[start]).move(model)
    return type(model)(**vars(model) | {"xyz": np.concatenate([model.xyz[:start], moved.xyz[start:]])})


@pytest.mark.parametrize("degrees", [20, 55, 150])
def test_a_bend_is_found_with_its_angle_place_and_axis(degrees):
    reference, start = two_domains()
    direction = np.cross(reference.ca[start:].mean(axis=0) - reference.ca[start], [0, 0, 1])
    direction /= np.linalg.norm(direction)
    hinge = find_difference(turned(jittered(bent(reference, start, degrees, direction), 0.2)), reference).hinge
    assert hinge.angle == pytest.approx(degrees, abs=1.5)
    assert hinge.pivots.tolist() == [pytest.approx(start, abs=3)]
    assert np.isin(np.arange(start, len(reference)), hinge.moving).mean() > 0.85
    assert np.linalg.norm(np.cross(hinge.axis - reference.ca[start], direction), axis=1).max() < 1.5


def test_a_moved_chain_has_no_pivot_and_noise_or_another_fold_has_no_hinge():
    first, second = chains_of(fixture("1a7g_dimer"))
    hinge = find_difference(assemble([first, shifted(second, [9, 0, 0])])[1], assemble([first, second])[1]).hinge
    assert (hinge.angle, hinge.travel, len(hinge.pivots)) == pytest.approx((0, 9, 0), abs=0.1)
    native = demo()[1]
    for spread in (0, 0.7, 4):
        assert find_difference(jittered(native, spread), native).hinge is None


def test_rmsd_deviation_and_distances_agree_with_biopython_for_a_fit_on_a_part():
    _, native, models = demo()
    model = models[3].take(np.arange(5, len(native)))
    found = find_difference(model, native, range(20, 40))
    whole, part = SVDSuperimposer(), SVDSuperimposer()
    for fit, rows in ((whole, slice(None)), (part, slice(15, 35))):
        fit.set(native.ca[5:][rows].astype(float), model.ca[rows].astype(float))
        fit.run()
    assert (found.rmsd, found.fitted_rmsd) == pytest.approx((whole.get_rms(), part.get_rms()), abs=1e-3)
    rotation, shift = part.get_rotran()
    assert found.deviation == pytest.approx(
        np.linalg.norm(model.ca @ rotation + shift - native.ca[5:], axis=1), abs=1e-3
    )
    changes = found.distance_changes(np.array([0, 10, 50]))
    expected = np.linalg.norm(model.ca[5] - model.ca[45]) - np.linalg.norm(native.ca[10] - native.ca[50])
    assert changes[1, 2] == changes[2, 1] == pytest.approx(expected, abs=1e-3)
    assert np.isnan(changes[0]).all()


def test_tiny_models_and_those_with_nothing_in_common_are_compared():
    for model in degenerate():
        assert find_difference(model, model).rmsd == pytest.approx(0, abs=1e-3)
    native = demo()[1]
    assert np.isnan(find_difference(native.take(np.arange(20)), native.take(np.arange(30, 60))).rmsd)

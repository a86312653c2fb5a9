import numpy as np
import pytest

from qa_gui.structure.density import Density, isosurface


@pytest.mark.parametrize("steps", [np.eye(3), np.array([[0, 0.8, 0], [0.9, 0.2, 0], [0, 0, 1]]), 0.3 * np.eye(3)])
def test_the_surface_of_a_ball_has_its_radius_and_volume_on_any_grid(steps):
    side = round(28 / steps[2, 2])
    origin = np.array([5, -20, 3.0])
    centre = origin + np.full(3, side / 2) @ steps
    places = origin + np.moveaxis(np.indices((side,) * 3), 0, -1) @ steps
    mesh = isosurface(Density(-np.linalg.norm(places - centre, axis=-1), origin, steps, -8))
    outwards = mesh.vertices - centre
    assert np.linalg.norm(outwards, axis=1) == pytest.approx(8, abs=0.1)
    assert np.vecdot(mesh.normals, outwards / 8).min() > 0.95
    assert np.linalg.det(outwards[mesh.triangles]).sum() / 6 == pytest.approx(4 / 3 * np.pi * 8**3, rel=0.03)


def test_a_level_above_the_whole_map_gives_no_surface():
    assert isosurface(Density(np.zeros((4, 4, 4)), np.zeros(3), np.eye(3), 1)).triangles.shape == (0, 3)

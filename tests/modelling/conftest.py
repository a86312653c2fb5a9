import numpy as np
import pytest
from scipy.spatial import cKDTree

from qa_gui.io.parsing import read_model
from tests.small_pools import FIXTURES


@pytest.fixture(scope="package")
def native():
    return read_model(FIXTURES / "1a7g.pdb")


@pytest.fixture(scope="package")
def protease():
    model = read_model(FIXTURES / "4zhl.pdb")
    return model.take(model.chain == 0)


@pytest.fixture
def assert_sound():
    """Checks a single chain against textbook values, with none of the package's own tables."""

    def check(model):
        n, ca, c, cb = (model.xyz[:, slot] for slot in (0, 1, 2, 4))
        assert np.linalg.norm(c[:-1] - n[1:], axis=1) == pytest.approx(1.33, abs=0.12)
        assert np.linalg.norm(ca - n, axis=1) == pytest.approx(1.46, abs=0.12)
        volumes = np.einsum("ij,ij->i", np.cross(n - ca, c - ca), cb - ca)
        assert volumes[model.present[:, 4]].min() > 1.5
        rows = np.nonzero(model.present)[0]
        pairs = cKDTree(model.xyz[model.present]).query_pairs(1.9, output_type="ndarray")
        assert np.abs(np.diff(rows[pairs])).max() <= 1

    return check

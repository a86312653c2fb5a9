from dataclasses import replace

import pytest

from qa_gui.io.parsing import read_model
from qa_gui.matching.pools import read_pools
from qa_gui.structure.residues import CB, HAS_SLOT, encode
from tests.model_files import complex_model, fixtures, monomer, save  # noqa: F401
from tests.small_pools import FIXTURES


@pytest.fixture(scope="session")
def other_protein():
    return read_model(FIXTURES / "1a8o.pdb")


@pytest.fixture(scope="session")
def rewrite():
    """The model with other letters from a row on, which lose their side chains."""

    def apply(model, row, letters):
        types, present = model.types.copy(), model.present.copy()
        types[row : row + len(letters)] = encode(letters)
        present[row : row + len(letters), CB + 1 :] = False
        return replace(model, types=types, present=present & HAS_SLOT[types])

    return apply


@pytest.fixture
def pools_of(save, tmp_path):  # noqa: F811
    def read(models, **options):
        for index, model in enumerate(models):
            save(f"pool/m{index}.pdb", model, index)
        return read_pools([tmp_path / "pool"], **options)

    return read

"""Fixtures for the tests of reading and matching."""

from dataclasses import replace

import numpy as np
import pytest

from qa_gui.io.parsing import read_model
from qa_gui.io.writing import pdb_text
from tests.small_pools import FIXTURES


@pytest.fixture(scope="session")
def fixtures():
    return FIXTURES


@pytest.fixture(scope="session")
def monomer(fixtures):
    return read_model(fixtures / "1a7g.pdb")


@pytest.fixture(scope="session")
def complex_model(fixtures):
    return read_model(fixtures / "4zhl.pdb")


@pytest.fixture
def save(tmp_path):
    """Write a model, or text, under tmp_path. A shift makes it a different model of the same protein."""

    def write(name, content, shift=0.0):
        if not isinstance(content, str | bytes):
            content = pdb_text(replace(content, xyz=content.xyz + np.float32(shift)))
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write

import pytest

from qa_gui.io.parsing import read_model
from qa_gui.scores.subject import Context
from qa_gui.sequence.predict import predict_priors
from qa_gui.structure.target import Target
from tests.small_pools import FIXTURES


@pytest.fixture(scope="session")
def fixtures():
    return FIXTURES


@pytest.fixture(scope="session")
def protein(fixtures):
    return read_model(fixtures / "1a7g.pdb")


@pytest.fixture(scope="session")
def context(protein):
    target = Target((protein.sequence,))
    return Context(target, {"priors": predict_priors(target, None)})

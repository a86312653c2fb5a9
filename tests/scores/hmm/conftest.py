from pathlib import Path

import pytest

from qa_gui.scores.subject import Context
from qa_gui.sequence.predict import predict_priors
from qa_gui.structure.parsing import read_model
from qa_gui.structure.target import Target


@pytest.fixture(scope="session")
def fixtures():
    return Path(__file__).parents[2] / "fixtures"


@pytest.fixture(scope="session")
def protein(fixtures):
    return read_model(fixtures / "1a7g.pdb")


@pytest.fixture(scope="session")
def context(protein):
    target = Target((protein.sequence,))
    return Context(target, predict_priors(target, None))

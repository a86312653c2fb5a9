from dataclasses import replace

import numpy as np
import pytest

from qa_gui.io.parsing import read_model
from qa_gui.structure.b_column import b_as_plddt, describe_b_column, detect_kind, expected_error
from tests.small_pools import FIXTURES


@pytest.fixture(scope="module")
def model():
    return read_model(FIXTURES / "1a7g.pdb")


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (lambda mobility: 97 - 50 * mobility, "plddt"),
        (lambda mobility: 45 - 25 * mobility, "plddt"),
        (lambda mobility: 0.8 - 0.5 * mobility, "plddt"),
        (lambda mobility: 0.6 + 12 * mobility, "error"),
        (lambda mobility: 0.3 + 0.6 * mobility, "error"),
        (lambda mobility: 4 + 12 * mobility, "error"),
        (lambda mobility: 4.5 + 25 * np.linspace(-1, 1, len(mobility)) ** 4, "error"),
        (lambda mobility: 7 + 30 * mobility, "ignore"),
        (lambda mobility: 45 + 50 * mobility, "ignore"),
        (lambda mobility: 0 * mobility + 1, "ignore"),
        (lambda mobility: mobility * np.nan, "ignore"),
        (lambda mobility: mobility - 0.5, "ignore"),
        (lambda mobility: 99.99 * (mobility < 0.5), "ignore"),
        (lambda mobility: np.random.default_rng(0).uniform(0, 5, len(mobility)), "ignore"),
        (lambda mobility: np.random.default_rng(0).uniform(20, 300, len(mobility)), "ignore"),
    ],
)
def test_kind_follows_from_range_and_trend(values, kind, model):
    mobility = (model.b_column - model.b_column.min()) / np.ptp(model.b_column)
    assert detect_kind(replace(model, b_column=values(mobility).astype(np.float32))) == kind


@pytest.mark.parametrize("name", ["1a7g", "1a7g_dimer", "1a8o", "4zhl"])
def test_crystallographic_b_factors_are_ignored(name):
    assert detect_kind(read_model(FIXTURES / f"{name}.pdb")) == "ignore"


def test_both_scales_of_plddt_give_the_same_confidence():
    values = np.float32([0.3, 0.9])
    np.testing.assert_allclose(b_as_plddt(values * 100, "plddt"), b_as_plddt(values, "plddt"), rtol=1e-6)
    assert b_as_plddt(values, "ignore") is None
    assert (
        describe_b_column(values * 100, "plddt")
        == "The B column runs from 30 to 90 and is read as pLDDT, from 0 to 100."
    )


def test_confidence_falls_with_error_and_converts_back():
    errors = np.float32([0, 0.5, 2, 8, 40])
    assert (np.diff(b_as_plddt(errors, "error")) < 0).all()
    np.testing.assert_allclose(expected_error(b_as_plddt(errors, "error")), [0, 0.5, 2, 8, 15], atol=1e-4)

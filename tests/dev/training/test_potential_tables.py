from types import SimpleNamespace

import numpy as np
import pytest

from qa_gui.dev.training import atom_potentials, opus_ca, opus_psp
from qa_gui.dev.training.atom_potentials import RW_EDGES, RW_SQUARED_STEP, PairCounts, random_walk_density
from qa_gui.dev.training.opus_weights import TermSample, best_weights
from qa_gui.io.parsing import read_model
from qa_gui.scores.energies.atom_pairs import DISTANCE_SHAPE, TYPE_PAIRS
from qa_gui.scores.energies.opus_psp import block_pairs
from qa_gui.scores.energies.trace_terms import TERMS, describe_trace
from tests.small_pools import FIXTURES


@pytest.fixture(scope="module")
def native():
    return read_model(FIXTURES / "1a7g.pdb")


@pytest.mark.parametrize("residues", [3, 100])
def test_rw_reference_matches_simulated_random_walks(residues):
    steps = np.random.default_rng(0).normal(0, np.sqrt(RW_SQUARED_STEP / 3), (1_000_000 // residues, residues, 3))
    edges = RW_EDGES[7::4]
    simulated = np.histogram(np.linalg.norm(steps.cumsum(axis=1), axis=2), edges)[0]
    fine = np.arange(edges[0], edges[-1], 0.1) + 0.05
    predicted = random_walk_density(fine, residues).reshape(len(simulated), -1).sum(axis=1)
    predicted *= simulated.sum() / predicted.sum()
    assert (np.abs(simulated - predicted) < 4 * np.sqrt(predicted)).all()


def test_dfire_is_zero_for_its_ideal_gas_and_rewards_an_excess():
    gas = 1e6 * np.diff((np.arange(DISTANCE_SHAPE[1] + 1) / 2) ** 2.61)
    counts = np.tile(gas, (DISTANCE_SHAPE[0], 1)).astype(np.int64)
    row = np.flatnonzero((TYPE_PAIRS[0] == 0) & (TYPE_PAIRS[1] == 50))[0]
    counts[row, 8] *= 3
    table = atom_potentials.dfire_table(PairCounts(counts, None, None))
    assert table[row, 8] == pytest.approx(-np.log(3), abs=0.01)
    table[row, 8] = 0
    assert np.abs(table[:, 4:]).max() < 0.01


def test_atom_tables_favour_the_structure_that_they_were_counted_on(native):
    counts = atom_potentials.count_pairs([native])
    tables = atom_potentials.derive_tables(counts)
    assert (tables["rapdf"] * counts.distances).sum() < 0
    assert (tables["angles"] * counts.angles).sum() < 0
    assert not tables["dfire"][:, 28:].any()
    assert not tables["rw"][:, 30:].any()
    np.testing.assert_allclose(counts.random_walk[:, -1], counts.distances[:, 30])


def test_opus_tables_favour_the_structure_that_they_were_counted_on(native):
    pairs = block_pairs(native)
    assert opus_psp.orientation_energies(*opus_psp.count_blocks([native])).take(pairs.cells) @ pairs.contacts < 0
    tables, trace = opus_ca.derive_tables(opus_ca.count_terms([native])), describe_trace(native)
    for name, term in TERMS.items():
        assert tables[name].shape == term.shape
        assert tables[name].take(term.cells(trace)[1]).sum() < 0, name


def test_weights_favour_the_term_that_follows_the_truth():
    rng = np.random.default_rng(0)
    samples = [
        TermSample("opus_ca", SimpleNamespace(weight=1), np.column_stack([rng.random(30), -truth]), truth)
        for truth in rng.random((10, 30))
    ]
    noise, signal = best_weights(samples)
    assert 0 < 3 * noise < signal

from dataclasses import replace

import numpy as np
import pytest

from qa_gui.errors import InputError
from qa_gui.matching.numbering import pool_numbering
from qa_gui.matching.pools import read_pools
from qa_gui.matching.region import check_region, describe_region, region_interface, region_positions
from tests.small_pools import FIXTURES


@pytest.fixture(scope="module")
def numbering():
    """A protease U, numbered from 16 with insertion codes, and a peptide P."""
    (pool,) = read_pools([FIXTURES / "4zhl.pdb"])
    return pool_numbering(pool.target, [pool.entries[0].model])


def labels(text, numbering):
    return [numbering.label(position) for position in region_positions(text, numbering)]


@pytest.mark.parametrize("text", ["U:17-19", " u : 17 – 19 ", "U:17,18,19", "U:19 U:17-18", "U:17-18; 19,"])
def test_a_range_is_read_however_it_is_typed(text, numbering):
    assert labels(text, numbering) == ["U:17", "U:18", "U:19"]


def test_whole_chains_insertion_codes_and_ranges_past_the_end(numbering):
    assert labels("U:37-37B", numbering) == ["U:37", "U:37A", "U:37B"]
    assert labels("U:-5-17", numbering) == ["U:16", "U:17"]
    assert len(labels("P", numbering)) == (numbering.chain == 1).sum()
    assert region_interface("P/U", numbering) == ([0], [1])


@pytest.mark.parametrize("seed", range(5))
def test_a_described_region_reads_back(seed, numbering):
    positions = np.flatnonzero(np.random.default_rng(seed).random(len(numbering.chain)) < 0.7)
    assert (region_positions(describe_region(positions, numbering), numbering) == positions).all()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Z:1-5", "no chain 'Z'"),
        ("17-19", "name the chain"),
        ("U:900-950", "runs from 16"),
        ("U:30-20", "no residue"),
        ("U:a-b", "not a range"),
        ("U/U", "two different chains"),
    ],
)
def test_a_wrong_region_names_its_cause(text, cause, numbering):
    with pytest.raises(InputError, match=cause):
        check_region(text, numbering)


def test_identical_chains_keep_their_names_where_the_files_have_them_either_way_round():
    (pool,) = read_pools([FIXTURES / "1a7g_dimer.pdb"])
    models = [replace(pool.entries[0].model, chain_names=names) for names in (("C", "D"), ("D", "C"))]
    assert pool_numbering(pool.target, models).chain_names == ("C", "D")


def test_a_chain_that_no_model_has_takes_no_other_chains_name():
    (pool,) = read_pools([FIXTURES / "1a7g_dimer.pdb"])
    (wider,) = read_pools([FIXTURES / "1a7g_dimer.pdb"], sequence=["W" * 200, *pool.target.sequences])
    names = pool_numbering(wider.target, [wider.entries[0].model]).chain_names
    assert (names[0], set(names[1:])) == ("C", set(pool.entries[0].model.chain_names))

"""Finding the target from the models, and placing each model and the native on it."""

from dataclasses import replace

import numpy as np
import pytest

from qa_gui.errors import InputError
from qa_gui.io.entry import Entry
from qa_gui.io.parsing import read_model
from qa_gui.matching.alignment import ChainSequence, align
from qa_gui.matching.grouping import group_entries
from qa_gui.matching.placement import place
from qa_gui.matching.pools import read_pools
from qa_gui.progress import silent
from qa_gui.structure.target import Target
from tests.matching.parts import joined, part, renumbered


def test_partial_models_together_span_the_target(monomer, pools_of):
    spans = [[(0, 30)], [(55, 82)], [(15, 40), (48, 70)], [(25, 52)]]
    (pool,) = pools_of([renumbered(part(monomer, *each)) for each in spans])
    assert pool.target.sequences == (monomer.sequence,)
    for entry, each in zip(pool.entries, spans, strict=True):
        np.testing.assert_array_equal(entry.model.position, part(monomer, *each).position)


@pytest.mark.parametrize("seed", range(25))
def test_random_partial_pools_give_their_union_in_any_order(seed, complex_model):
    rng = np.random.default_rng(seed)
    whole = renumbered(part(complex_model, (0, 150)))
    kept = np.ones((rng.integers(2, 8), 150), bool)
    for row in kept:
        row[: rng.integers(30)] = row[150 - rng.integers(30) :] = False
        for start in rng.integers(20, 120, rng.integers(4)):
            row[start : start + rng.integers(1, 14)] = False
    models = [replace(each, number=each.number + np.int32(rng.integers(-50, 50))) for each in map(whole.take, kept)]
    union = kept.any(axis=0)
    for order in (models, models[::-1]):
        (group,) = group_entries([Entry("", model) for model in order], silent)
        assert group.target.sequences == (whole.take(union).sequence,)
        assert len(group.members) == len(models)
    for model, row in zip(models, kept, strict=True):
        np.testing.assert_array_equal(place(model, group.target).position, np.flatnonzero(row[union]))


@pytest.mark.parametrize("has_whole_model", [True, False])
def test_gapped_models_that_were_renumbered_land_on_the_right_residues(has_whole_model, complex_model, save):
    """The pool covers every residue twice over: one that a single model has beside a hole can be ambiguous."""
    whole = renumbered(part(complex_model, (0, 150)))
    for seed in range(50):
        rng = np.random.default_rng(seed)
        kept = np.ones((rng.integers(2, 7) + 3 * (not has_whole_model), 150), bool)
        for row in kept[int(has_whole_model) :]:
            row[: rng.integers(30)] = row[150 - rng.integers(30) :] = False
            for start in rng.integers(5, 145, rng.integers(1, 4)):
                row[start : start + rng.integers(1, 14)] = False
        if not has_whole_model:
            kept &= kept.sum(axis=0) > 1
        paths = [save(f"m{at}.pdb", renumbered(whole.take(row)), at) for at, row in enumerate(kept)]
        (pool,) = read_pools(paths)
        union = kept.any(axis=0)
        assert pool.target.sequences == (whole.take(union).sequence,), seed
        for entry, row in zip(pool.entries, kept, strict=True):
            np.testing.assert_array_equal(entry.model.position, np.flatnonzero(row[union]), f"seed {seed}")


def test_gap_falls_at_the_break_whatever_the_numbers():
    numbers = np.arange(1, 16, dtype=np.int32).tobytes()
    columns = align(ChainSequence("MKTLYGGGSWDERHI", (7,), numbers), "MKTLYGGGGGSWDERHI").columns
    assert columns.tolist() == [*range(7), *range(9, 17)]


def test_numbers_decide_between_repeats():
    numbers = np.arange(11, 21, dtype=np.int32).tobytes()
    assert align(ChainSequence("ACDEFGHIKL", (), numbers), "ACDEFGHIKL" * 3).columns.tolist() == list(range(10, 20))


def test_tag_on_a_few_models_is_left_out(monomer, rewrite, pools_of):
    plain = part(monomer, (8, 82))
    (pool,) = pools_of([rewrite(monomer, 0, "MHHHHHHS"), plain, plain])
    assert pool.target.sequences == (plain.sequence,)
    assert [(problem.name, problem.ranked) for problem in pool.problems] == [("m0.pdb", True)]
    np.testing.assert_array_equal(pool.entries[0].model.number, plain.number)


def test_one_complete_model_keeps_its_ends(monomer, pools_of):
    (pool,) = pools_of([monomer, *[part(monomer, (8, 70))] * 4])
    assert pool.target.sequences == (monomer.sequence,) and not pool.problems


def test_chain_names_and_order_do_not_matter(monomer, other_protein, pools_of):
    sequences = [monomer.sequence, other_protein.sequence]
    models = [joined(other_protein, monomer), joined(monomer, other_protein), other_protein]
    (pool,) = pools_of(models, sequence=sequences)
    assert pool.target.sequences == (monomer.sequence, other_protein.sequence)
    assert [entry.model.chain_names for entry in pool.entries] == [("R", "Q"), ("Q", "R"), ("", "A")]
    assert pool.entries[2].model.position[0] == 82


def test_identical_chains_are_assigned_by_the_structure(fixtures):
    dimer = read_model(fixtures / "1a7g_dimer.pdb")
    dimer = replace(dimer, xyz=dimer.xyz * np.where(dimer.chain, 1.02, 1).astype(np.float32)[:, None, None])
    swapped = replace(part(dimer, (82, 164), (0, 82)), chain=dimer.chain)
    target = Target((dimer.sequence[:82],) * 2)
    np.testing.assert_array_equal(place(dimer, target).xyz, place(swapped, target).xyz)


def test_chains_written_as_one_or_cut_in_two_are_placed(monomer, other_protein, pools_of):
    pair = joined(other_protein, monomer)
    fused = renumbered(replace(pair, chain=np.zeros(len(pair), np.int16)))
    cut = joined(other_protein, part(monomer, (0, 40)), part(monomer, (40, 82)))
    (pool,) = pools_of([pair, pair, fused, cut])
    assert pool.target.sequences == (monomer.sequence, other_protein.sequence)
    assert [len(entry.model) for entry in pool.entries] == [152] * 4


def test_named_sequence_sets_the_target(monomer, other_protein, pools_of):
    sequence = f"MGSQ{monomer.sequence}LEK"
    (pool,) = pools_of([joined(monomer, monomer), other_protein], sequence=[sequence])
    assert pool.target.sequences == (sequence, sequence)
    assert pool.entries[0].model.position[[0, 82]].tolist() == [4, 93]
    assert [problem.name for problem in pool.problems] == ["m1.pdb"]
    with pytest.raises(InputError, match="no model has the target's sequence"):
        pools_of([], sequence=["ACDEFGHIKLMNPQRSTVWY" * 3])


def test_native_with_a_tag_gap_difference_and_extra_chains(monomer, other_protein, rewrite, pools_of, save):
    chain = part(rewrite(rewrite(monomer, 0, "GSHMWE"), 60, "A"), (0, 30), (37, 82))
    native = save("native.pdb", joined(other_protein, part(chain, (10, 50)), renumbered(chain)))
    (pool,) = pools_of([part(monomer, (3, 82))], native=native)
    assert pool.target.sequences == (monomer.sequence[3:],)
    assert (pool.native.position + 3).tolist() == [*range(6, 30), *range(37, 82)]
    assert pool.native.chain_names == ("S",)


def test_native_of_many_copies_gives_a_pair_that_touches(monomer, complex_model):
    receptor, peptide = part(complex_model, (0, 247)), part(complex_model, (247, 257))
    near = replace(peptide, xyz=peptide.xyz - np.float32(100))
    native = place(joined(receptor, peptide, near, peptide), Target((receptor.sequence, peptide.sequence)))
    assert native.chain_names == ("Q", "S")


def test_native_gives_the_copy_that_holds_the_partner_though_a_free_one_is_more_complete(complex_model):
    receptor, peptide = part(complex_model, (0, 247)), part(complex_model, (247, 257))
    far = replace(peptide, xyz=peptide.xyz - np.float32(100))
    crystal = joined(part(receptor, (5, 247)), receptor, far)
    native = place(crystal, Target((receptor.sequence, peptide.sequence)))
    assert len(native) == 252


def test_native_among_the_models_is_not_ranked_and_does_not_shape_the_target(monomer, pools_of, tmp_path, save):
    save("pool/xtal.pdb", monomer, 9)
    (pool,) = pools_of([part(monomer, (5, 82))], native=tmp_path / "pool/../pool/xtal.pdb")
    assert [entry.name for entry in pool.entries] == ["m0.pdb"] and len(pool.target) == 77
    assert [(problem.name, "native" in problem.cause) for problem in pool.problems] == [("xtal.pdb", True)]


def test_likely_native_that_is_not_given_as_one_is_ranked_and_pointed_out(monomer, pools_of, save):
    save("pool/native.pdb", monomer, 9)
    (pool,) = pools_of([monomer])
    assert len(pool.entries) == 2
    assert [(problem.name, problem.ranked) for problem in pool.problems] == [("native.pdb", True)]


def test_native_of_another_protein_is_refused(monomer, fixtures, pools_of):
    with pytest.raises(InputError, match=r"1a8o\.pdb: the native's sequence"):
        pools_of([monomer], native=fixtures / "1a8o.pdb")

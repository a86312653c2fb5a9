"""Finding the target from the models, and placing each model and the native on it."""

from dataclasses import fields, replace

import numpy as np
import pytest

from qa_gui.errors import InputError
from qa_gui.io.parsing import read_model
from qa_gui.matching.alignment import ChainSequence, align
from qa_gui.matching.grouping import group_models
from qa_gui.matching.placement import place
from qa_gui.matching.pools import read_pools
from qa_gui.progress import silent
from qa_gui.structure.model import Model
from qa_gui.structure.residues import CB
from qa_gui.structure.target import Target


def part(model, *spans):
    return model.take(np.concatenate([np.arange(*span) for span in spans]))


def renumbered(model, first=1):
    return replace(model, number=np.arange(first, first + len(model), dtype=np.int32))


def joined(*models):
    """One model of these single chains, each moved clear of the others."""
    models = [
        replace(each, chain=np.full(len(each), at, np.int16), xyz=each.xyz + np.float32(at * 50))
        for at, each in enumerate(models)
    ]
    arrays = {
        field.name: np.concatenate([getattr(each, field.name) for each in models]) for field in fields(Model)[:-2]
    }
    return Model(**arrays, chain_names=tuple("QRSTU"[: len(models)]))


@pytest.fixture
def pools_of(save, tmp_path):
    def read(models, **options):
        for index, model in enumerate(models):
            save(f"pool/m{index}.pdb", model, index)
        return read_pools([tmp_path / "pool"], **options)

    return read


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
        (group,) = group_models(order, silent)
        assert group.target.sequences == (whole.take(union).sequence,)
        assert len(group.members) == len(models)
    for model, row in zip(models, kept, strict=True):
        np.testing.assert_array_equal(place(model, group.target).position, np.flatnonzero(row[union]))


def test_gap_falls_at_the_break_whatever_the_numbers():
    numbers = np.arange(1, 16, dtype=np.int32).tobytes()
    columns = align(ChainSequence("MKTLYGGGSWDERHI", (7,), numbers), ChainSequence("MKTLYGGGGGSWDERHI")).columns
    assert columns.tolist() == [*range(7), *range(9, 17)]


def test_numbers_decide_between_repeats():
    numbers = np.arange(11, 21, dtype=np.int32).tobytes()
    assert align(ChainSequence("ACDEFGHIKL", (), numbers), ChainSequence("ACDEFGHIKL" * 3)).columns.tolist() == list(
        range(10, 20)
    )


def test_tag_on_a_few_models_is_left_out(monomer, rewrite, pools_of):
    plain = part(monomer, (8, 82))
    (pool,) = pools_of([rewrite(monomer, 0, "MHHHHHHS"), plain, plain])
    assert pool.target.sequences == (plain.sequence,)
    assert [(problem.name, problem.ranked) for problem in pool.problems] == [("m0.pdb", True)]
    np.testing.assert_array_equal(pool.entries[0].model.number, plain.number)


def test_one_complete_model_keeps_its_ends(monomer, pools_of):
    (pool,) = pools_of([monomer, *[part(monomer, (8, 70))] * 4])
    assert pool.target.sequences == (monomer.sequence,) and not pool.problems


@pytest.mark.parametrize("row", [0, 1, 19, 81])
def test_wrong_residue_in_one_model_is_ranked_and_named(row, monomer, rewrite, pools_of):
    (pool,) = pools_of([rewrite(monomer, row, "F"), monomer, monomer, part(monomer, (5, 70))])
    changed = pool.entries[0].model
    assert pool.target.sequences == (monomer.sequence,) == (changed.sequence,)
    assert not changed.present[row, CB + 1 :].any()
    assert f"{monomer.sequence[row]}{291 + row}F" in pool.problems[0].cause and pool.problems[0].ranked


def test_extra_residue_in_one_model_does_not_enter_the_target(monomer, pools_of):
    usual = renumbered(part(monomer, (0, 40), (41, 82)))
    step = usual.ca[39] + np.float32([3.8, 0, 0]) - usual.ca[40]
    usual = replace(usual, xyz=usual.xyz + step * (np.arange(81) >= 40)[:, None, None].astype(np.float32))
    (pool,) = pools_of([monomer, usual, usual, usual])
    assert pool.target.sequences == (usual.sequence,)
    assert "1 residue outside" in pool.problems[0].cause


def test_mutants_are_grouped_by_sequence(monomer, rewrite, pools_of):
    first, second = rewrite(monomer, 10, "W"), rewrite(monomer, 30, "P")
    pools = pools_of([first, monomer, second, monomer, first, monomer])
    assert [(len(pool.entries), pool.label) for pool in pools] == [(3, "m1.pdb"), (2, "D301W"), (1, "Q321P")]
    assert [pool.target.sequences[0] for pool in pools] == [monomer.sequence, first.sequence, second.sequence]


def test_scan_of_single_mutants_is_not_taken_for_wrong_residues(monomer, rewrite, pools_of):
    assert len(pools_of([monomer] * 3 + [rewrite(monomer, row, "F") for row in range(6)])) == 7


def test_binders_of_one_receptor_are_grouped_by_sequence(monomer, other_protein, complex_model, pools_of):
    first, second = joined(monomer, other_protein), joined(monomer, part(complex_model, (247, 257)))
    assert [len(pool.entries) for pool in pools_of([first, second, second])] == [2, 1]


def test_one_model_of_another_protein_is_set_apart_and_named(monomer, other_protein, pools_of):
    (pool,) = pools_of([other_protein, monomer, monomer, monomer])
    assert len(pool.entries) == 3
    assert [(each.name, each.ranked, "another protein" in each.cause) for each in pool.problems] == [
        ("m0.pdb", False, True)
    ]


def test_chain_names_and_order_do_not_matter(monomer, other_protein, pools_of):
    (pool,) = pools_of([joined(other_protein, monomer), joined(monomer, other_protein), other_protein])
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

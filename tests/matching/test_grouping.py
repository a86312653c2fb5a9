"""Which models are one pool. No answer may depend on how many models there are of a sequence."""

from dataclasses import replace

import numpy as np
import pytest

from qa_gui.io.entry import Entry
from qa_gui.io.writing import pdb_text
from qa_gui.matching import constructs
from qa_gui.matching.grouping import group_entries
from qa_gui.matching.pools import read_pools
from qa_gui.progress import silent
from qa_gui.structure.residues import AMINO_ACIDS, CB
from tests.matching.parts import closed, joined, part, renumbered


def grouped(*models):
    groups = group_entries([Entry("", model) for model in models], silent)
    return sorted(sorted(group.members) for group in groups)


@pytest.fixture
def variants(monomer, other_protein, complex_model, rewrite):
    """Pairs of models that are not of the same molecules."""
    peptide, gapped = part(complex_model, (247, 257)), part(monomer, (0, 30), (40, 82))
    backbone = rewrite(other_protein, 0, "G" * 70)
    fused = replace(joined(monomer, other_protein), position=np.arange(152, dtype=np.int32))
    tag = "MGSSHHHHHHSSGLVPRGSH"
    return {
        "mutant": (monomer, rewrite(monomer, 40, "W")),
        "first residue": (monomer, rewrite(monomer, 0, "W")),
        "last residue": (monomer, rewrite(monomer, 81, "W")),
        "partial mutant": (monomer, rewrite(part(monomer, (10, 70)), 30, "W")),
        "gapped mutant": (gapped, rewrite(part(monomer, (5, 50), (55, 82)), 10, "W")),
        "mutant beside a gap": (gapped, rewrite(gapped, 29, "W")),
        "deletion": (monomer, closed(part(monomer, (0, 40), (43, 82)), 40)),
        "other protein": (monomer, other_protein),
        "shared tag": (rewrite(monomer, 0, tag), rewrite(other_protein, 50, tag)),
        "permutant": (monomer, closed(part(monomer, (40, 82), (0, 40)), 42)),
        "control": (joined(monomer, peptide), monomer),
        "other partner": (joined(monomer, peptide), joined(monomer, other_protein)),
        "more copies": (joined(monomer, monomer), joined(monomer, monomer, monomer)),
        "fusion": (joined(monomer, other_protein), closed(replace(fused, chain=fused.chain * 0), 82)),
        "monomer": (joined(monomer, monomer), monomer),
        "one mutant copy": (joined(monomer, monomer), joined(monomer, rewrite(monomer, 40, "W"))),
        "backbones": (backbone, part(backbone, (0, 50))),
        "backbones on a target": (joined(backbone, monomer), joined(part(backbone, (0, 50)), monomer)),
    }


@pytest.mark.parametrize(("first", "second"), [(1, 1), (4, 1), (1, 4), (40, 1), (1, 40), (40, 5)])
def test_different_molecules_are_different_groups_however_many_models_each_has(first, second, variants):
    for name, (one, other) in variants.items():
        expected = [list(range(first)), list(range(first, first + second))]
        assert grouped(*[one] * first, *[other] * second) == expected, name


@pytest.mark.parametrize(("whole", "partial"), [(1, 1), (1, 40), (40, 1)])
def test_models_that_only_lack_residues_are_one_group(whole, partial, monomer, other_protein):
    unknown = replace(monomer, types=np.where(np.arange(82) % 30 == 20, -1, monomer.types).astype(np.int8))
    for lacking in (part(monomer, (0, 70)), renumbered(part(monomer, (9, 30), (35, 82))), unknown):
        assert len(grouped(*[monomer] * whole, *[lacking] * partial)) == 1
        for partner in (other_protein, monomer):
            assert len(grouped(*[joined(monomer, partner)] * whole, *[joined(partner, lacking)] * partial)) == 1


def test_mutants_are_labelled_and_keep_their_side_chains(monomer, rewrite, pools_of):
    first, second = rewrite(monomer, 10, "W"), rewrite(monomer, 30, "P")
    pools = pools_of([first, monomer, second, monomer, first, monomer])
    assert [(len(pool.entries), pool.label) for pool in pools] == [(3, "m1"), (2, "D301W"), (1, "Q321P")]
    assert [pool.target.sequences[0] for pool in pools] == [monomer.sequence, first.sequence, second.sequence]
    assert not any(pool.problems for pool in pools)


def test_a_partial_model_joins_the_only_sequence_that_it_fits_and_else_stands_alone(monomer, rewrite):
    mutant = rewrite(monomer, 10, "W")
    models = [monomer, monomer, monomer, mutant, part(mutant, (5, 60)), part(monomer, (20, 82)), part(mutant, (25, 70))]
    assert grouped(*models) == [[0, 1, 2], [3, 4], [5, 6]]


def test_jobs_whose_binders_differ_in_length_are_designs_and_a_trimmed_model_stays_with_its_job(
    monomer, other_protein, save, tmp_path
):
    for job, rank, span in (("long", 1, (0, 70)), ("long", 2, (0, 66)), ("short", 1, (0, 60)), ("late", 1, (8, 70))):
        model = joined(renumbered(monomer), renumbered(part(other_protein, span)))
        save(f"{job}_unrelaxed_rank_00{rank}_alphafold2_multimer_v3_model_{rank}_seed_000.pdb", model, rank)
    pools = read_pools([tmp_path])
    assert [[entry.name[:4] for entry in pool.entries] for pool in pools] == [["long", "long"], ["late"], ["shor"]]


@pytest.mark.parametrize("header", [True, False])
def test_files_of_one_casp_target_are_one_pool_despite_their_faults(
    header, monomer, other_protein, rewrite, save, tmp_path
):
    models = [
        *(rewrite(monomer, row, "F") for row in (0, 19, 81)),
        monomer,
        monomer,
        part(monomer, (25, 70)),
        closed(part(monomer, (0, 40), (41, 82)), 40),
        joined(monomer, part(other_protein, (0, 20))),
        other_protein,
    ]
    for at, model in enumerate(models):
        text = pdb_text(replace(model, xyz=model.xyz + np.float32(at)))
        save(f"m{at}.pdb" if header else f"T0999TS00{at}_1", "PFRMAT TS\nTARGET T0999\n" * header + text)
    save("mutant.pdb", rewrite(monomer, 50, "W"))
    pool, *others = read_pools([tmp_path])
    assert (len(pool), [len(other) for other in others]) == (8, [1, 1])
    assert pool.target.sequences == (monomer.sequence,) and {e.casp_target for e in pool.entries} == {"T0999"}
    assert not pool.entries[1].model.present[19, CB + 1 :].any()
    assert f"{monomer.sequence[19]}310F" in pool.problems[1].cause and all(each.ranked for each in pool.problems)


def test_two_casp_targets_that_differ_in_one_residue_stay_apart(monomer, rewrite, save, tmp_path):
    for name, model in (("T1109TS001_1", rewrite(monomer, 9, "W")), ("T1110TS001_1", monomer)):
        save(name, model)
        save(name.replace("001", "002"), part(model, (20, 82)))
    assert [len({entry.casp_target for entry in pool.entries}) for pool in read_pools([tmp_path])] == [1, 1]


def test_a_named_sequence_gathers_models_with_a_wrong_residue(monomer, rewrite, pools_of):
    (pool,) = pools_of([rewrite(monomer, 19, "F"), monomer], sequence=[monomer.sequence])
    assert len(pool) == 2 and [problem.code for problem in pool.problems] == ["differs"]


def test_an_experimental_structure_joins_the_models_that_it_fits_and_does_not_shape_their_target(
    monomer, other_protein, rewrite, pools_of, save
):
    crystal = rewrite(monomer, 60, "W")
    save("pool/xtal.pdb", "EXPDTA    X-RAY DIFFRACTION\n" + pdb_text(joined(crystal, crystal)))
    pool, other = pools_of([part(monomer, (5, 82)), other_protein])
    assert [entry.source for entry in pool.entries] == ["", "Experiment"] and len(other) == 1
    assert pool.target.sequences == (monomer.sequence[5:],)


def test_each_design_of_a_screen_is_compared_with_only_a_few_others(monomer, other_protein, rewrite, monkeypatch):
    rng, relate, pairs = np.random.default_rng(0), constructs.relate, []
    monkeypatch.setattr(constructs, "relate", lambda *pair: pairs.append(pair) or relate(*pair))
    designs = [rewrite(other_protein, 40, "".join(rng.choice(list(AMINO_ACIDS), 8))) for _ in range(300)]
    models = [joined(monomer, design) for design in (*designs, part(designs[250], (5, 60)))]
    groups = grouped(*models, monomer)
    assert len(groups) == 301 and [250, 300] in groups
    assert len(pairs) < 20 * len(designs)

from dataclasses import replace

import numpy as np
import pytest
from networkx.algorithms.isomorphism import GraphMatcher
from scipy.spatial.transform import Rotation

from qa_gui import api
from qa_gui.pipeline.headline import verdict
from qa_gui.structure.ligand_matching import match_atoms
from qa_gui.structure.superposition import superpose
from tests.partners import (
    component,
    docked,
    duplex,
    ligand,
    protein,
    protein_xyz,
    rank,
    rows_of,
    strands,
    write_model,
)

DIMER = "1a7g_dimer"


def elements(partner):
    return np.array([record[3].title() for record in partner.atoms], "S2")


@pytest.mark.parametrize("code", ["BNZ", "ATP", "IBP", "CEL", "TYR", "STI"])
def test_the_rmsd_is_the_least_over_the_automorphisms_of_the_dictionarys_bonds(code):
    one, rng = ligand(code), np.random.default_rng(0)
    graph = component(code).bonds.as_graph()
    for atom, symbol in enumerate(component(code).element):
        graph.nodes[atom]["element"] = symbol
    maps = [
        [found[atom] for atom in range(len(found))]
        for found in GraphMatcher(graph, graph, dict.__eq__).isomorphisms_iter()
    ]
    for seed in range(5):
        other = one.turned(seed).moved(rng.normal(size=3))
        expected = min(np.sqrt(np.square(one.xyz - other.xyz[order]).sum(axis=1).mean()) for order in maps)
        other = other.anonymous(seed)
        found = match_atoms(one.xyz, elements(one), other.xyz, elements(other)).rmsd(one.xyz, other.xyz)
        assert found == pytest.approx(expected, abs=1e-4)


def test_a_ligand_with_half_a_million_symmetries_is_matched_exactly():
    one = ligand("IHP")
    other = one.anonymous(0).moved([0, 0, 0.3])
    assert match_atoms(one.xyz, elements(one), other.xyz, elements(other)).rmsd(one.xyz, other.xyz) == pytest.approx(
        0.3
    )


def test_ligand_rmsd_is_reported_and_survives_a_project_without_the_natives_file(tmp_path):
    atp = docked(ligand("ATP"), 5)
    partial = atp.take(np.arange(4, len(atp.xyz)))
    native = write_model(tmp_path / "native.pdb", partial, docked(ligand("GOL", "G"), 1), turn=3)
    write_model(tmp_path / "pool/near.pdb", atp.anonymous(0).moved([0.3, 0.4, 0]), ligand("GOL", "G"))
    write_model(tmp_path / "pool/off.pdb", atp.anonymous(1).moved([0, 3, 4]), turn=1)
    write_model(tmp_path / "pool/other.pdb", docked(ligand("IBP"), 5))
    write_model(tmp_path / "more.pdb", atp.moved([1, 0, 0]))
    assessment = rank(tmp_path / "pool", native=native)
    # The native's last two oxygens are alike, and one of them may be laid on the model's next phosphate's.
    assert assessment.values["ligand_rmsd"] == pytest.approx([0.5, 5, np.nan], abs=0.1, nan_ok=True)
    assert [row["ligand_rmsd"] for row in rows_of(assessment, "near.pdb").values() if row["partner"] == "L"] == [
        assessment.values["ligand_rmsd"][0]
    ]
    assert "ligand to be 5.0 Å off" in verdict(rank(tmp_path / "pool/off.pdb", native=native)).replace("4.9", "5.0")

    project = api.save(assessment, tmp_path / "saved.decoylens")
    native.unlink()
    reopened = api.revise(api.load(project).groups[0], tmp_path / "more.pdb")
    assert reopened.values["ligand_rmsd"][-1] == pytest.approx(1, abs=0.1)
    assert "ligand_rmsd" not in api.revise(reopened, native=None).values


def test_a_ligand_in_the_other_subunits_site_is_right(tmp_path):
    first, second = (np.array([residue["CA"][0].pos.tolist() for residue in chain]) for chain in protein(DIMER)[0])
    atp = docked(ligand("ATP"), 5, DIMER)
    native = write_model(tmp_path / "native.pdb", atp, name=DIMER)
    mirrored = replace(
        atp, xyz=superpose(np.concatenate([first, second]), np.concatenate([second, first])).apply(atp.xyz)
    )
    assert np.linalg.norm(mirrored.xyz - atp.xyz, axis=1).mean() > 10
    assessment = rank(write_model(tmp_path / "model.pdb", mirrored, name=DIMER), native=native)
    assert assessment.values["ligand_rmsd"][0] < 0.05


def test_poses_docked_into_the_natives_protein_are_no_copies_of_it(tmp_path):
    native = write_model(tmp_path / "native.pdb", docked(ligand("ATP"), 5))
    for seed in (1, 2):
        write_model(tmp_path / f"pool/pose_{seed}.pdb", docked(ligand("ATP"), seed))
    assert rank(tmp_path / "pool", native=native).problems == ()


def dockq_by_definition(strand, moved):
    """Of a strand on the fixture's protein, which is the same in the model and the native."""
    own = list(protein()[0].all())
    numbers, bases = np.array([each.residue.seqid.num for each in own]), np.array([atom[1] for atom in strand.atoms])

    def pairs(xyz, reach):
        near = np.argwhere(np.linalg.norm(protein_xyz()[:, None] - xyz, axis=2) < reach)
        return {(numbers[atom], bases[other]) for atom, other in near}

    fnat = len(pairs(strand.xyz, 5) & pairs(moved.xyz, 5)) / len(pairs(strand.xyz, 5))
    residues, nucleotides = zip(*pairs(strand.xyz, 10), strict=True)
    fixed = protein_xyz()[np.isin(numbers, residues) & [each.atom.name in ("N", "CA", "C", "O") for each in own]]
    backbone = np.array([atom[3] != "N" for atom in strand.atoms])
    one, other = (np.concatenate([fixed, each.xyz[backbone & np.isin(bases, nucleotides)]]) for each in (strand, moved))
    irmsd = Rotation.align_vectors(one - one.mean(axis=0), other - other.mean(axis=0))[1] / np.sqrt(len(one))
    lrmsd = np.sqrt(np.square(strand.xyz - moved.xyz)[backbone].sum(axis=1).mean())
    return (fnat + 1 / (1 + (irmsd / 1.5) ** 2) + 1 / (1 + (lrmsd / 8.5) ** 2)) / 3


@pytest.mark.parametrize("shift", [0, 2, 70])
def test_each_strand_has_its_dockq_whatever_the_files_call_it(tmp_path, shift):
    true = docked(duplex(), 0)
    moved = true.moved(shift * np.array([0.6, 0, 0.8]))
    native = write_model(tmp_path / "native.pdb", true, turn=1)
    assessment = rank(write_model(tmp_path / "model.pdb", *strands(moved, "YX")[::-1]), native=native)
    rows, chain = rows_of(assessment), protein()[0][0].name
    touching = [
        (name, dockq_by_definition(strand, other))
        for name, strand, other in zip("YX", strands(true), strands(moved), strict=True)
        if np.linalg.norm(protein_xyz()[:, None] - strand.xyz, axis=2).min() < 5
    ]
    assert (
        touching and [(name, pytest.approx(rows[chain, name]["dockq"], abs=2e-3)) for name, _ in touching] == touching
    )
    assert assessment.values["nucleic_dockq"][0] == pytest.approx(np.mean([dockq for _, dockq in touching]), abs=2e-3)
    assert rows["X", "Y"]["dockq"] == pytest.approx(1, abs=1e-3)


def test_the_strands_of_a_palindrome_may_swap(tmp_path):
    both = docked(duplex("ACGGATCCGT"), 0)
    native = write_model(tmp_path / "native.pdb", *strands(both))
    model = write_model(tmp_path / "model.pdb", *strands(both, "ED")[::-1], turn=2)
    assert rank(model, native=native).values["nucleic_dockq"][0] == pytest.approx(1, abs=1e-3)

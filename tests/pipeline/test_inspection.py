from collections import Counter

import gemmi
import numpy as np
import pytest
from biotite.structure import AtomArray, sasa

from qa_gui import api
from qa_gui.pipeline.aligned_errors import load_aligned_errors
from qa_gui.pipeline.explaining import explain_pose
from qa_gui.pipeline.inspection import inspect_model
from qa_gui.pipeline.model_parts import natural_groups
from qa_gui.scores.partners.recurrence import count_contacts
from tests.partners import docked, ligand, rank, rows_of, write_job, write_model
from tests.scores.interfaces.complexes import NATIVE, misdocked, predicted, scored
from tests.small_pools import write_dimers, write_trimer


def contacts_in(path):
    """By gemmi's own search: the shortest distance of each two residues of different chains."""
    structure, found = gemmi.read_structure(str(path)), {}
    structure.remove_ligands_and_waters()
    structure.cell = gemmi.UnitCell()
    search = gemmi.ContactSearch(5)
    search.ignore = gemmi.ContactSearch.Ignore.SameChain
    for contact in search.find_contacts(gemmi.NeighborSearch(structure[0], structure.cell, 5).populate()):
        ends = (contact.partner1, contact.partner2)
        key = tuple(sorted(f"{end.chain.name}:{end.residue.seqid.num}" for end in ends))
        found[key] = min(found.get(key, 9), contact.dist)
    return found


def labels(inspection, residues):
    return [tuple(map(inspection.numbering.label, pair)) for pair in residues]


def test_pairs_distances_and_recurrence_are_those_of_a_direct_search(tmp_path):
    assessment = rank(write_dimers(tmp_path), scores=["interface"])
    expected = [contacts_in(path) for path in sorted(tmp_path.glob("*.pdb"))]
    # Copies of a chain count as one, so a contact is the same with its chains swapped.
    numbers = [{frozenset(end[2:] for end in pair) for pair in each} for each in expected]
    seen = Counter(pair for each in numbers for pair in each)
    inspection, recurrence = inspect_model(assessment, 0), count_contacts(assessment.pool)
    pairs = inspection.pairs["contacts"]
    assert dict(zip(labels(inspection, pairs.residues), pairs.distances, strict=True)) == pytest.approx(
        expected[0], abs=1e-3
    )
    assert (pairs.errors == 2).all()
    residues, shares = inspection.pool_contacts(recurrence)
    found = {
        frozenset(end[2:] for end in pair): share
        for pair, share in zip(labels(inspection, residues), shares, strict=True)
    }
    assert found == pytest.approx({pair: count / 3 for pair, count in seen.items()}) and len(set(shares)) == 2

    row = rows_of(assessment, assessment.entries[0].name)["A", "B"]
    kinds = "contacts", "hydrogen_bonds", "salt_bridges", "clashes"
    assert [len(inspection.pairs[kind]) for kind in kinds] == [row[kind] for kind in kinds]
    assert inspection.buried_area == pytest.approx(row["buried_area"], rel=1e-3)


def test_the_verdict_follows_the_chance_and_gives_reasons():
    assessment = scored(predicted(NATIVE, 95, iptm=0.9), misdocked(1))
    right, wrong = (inspect_model(assessment, index).verdict for index in range(2))
    assert (right.title, wrong.title) == ("Believe it", "Probably wrong")
    assert right.reasons[0].passed and not wrong.reasons[0].passed
    assert f"interface score {assessment.values['interface'][0]:.2f}" in right.detail
    assert inspect_model(scored(NATIVE, scores=("dfire",)), 0).verdict.title == "Not scored"


def test_a_group_of_chains_has_all_their_contacts_and_the_area_that_they_bury_together(tmp_path):
    path = write_trimer(tmp_path)
    assessment = rank(path, scores=["interface"], region="A+B/C")
    inspection = inspect_model(assessment, 0)
    assert inspection.part.key == "A+B/C" and "best link" in inspection.verdict.detail
    assert f"{assessment.values['region'][0]:.2f}" in inspection.verdict.detail
    expected = {pair for pair in contacts_in(path) if pair[1].startswith("C")}
    assert set(labels(inspection, inspection.pairs["contacts"].residues)) == expected
    assert {pair[0][0] for pair in expected} == {"A", "B"}

    structure = assessment.entries[0].structure
    atoms = AtomArray(len(structure.xyz))
    atoms.coord, atoms.element = structure.xyz, structure.atoms["element"].astype(str)
    is_third = structure.chain_names[structure.residues["chain"][structure.atoms["residue"]]] == "C"
    of_dssp = {b"N": 1.65, b"CA": 1.87, b"C": 1.76, b"O": 1.4}
    radii = np.array([of_dssp.get(name, 1.8) for name in structure.atoms["name"].tolist()])
    both, one, other = (sasa(atoms[kept], vdw_radii=radii[kept]).sum() for kept in (radii > 0, is_third, ~is_third))
    assert inspection.buried_area == pytest.approx(one + other - both, rel=0.07)
    names = np.array(assessment.numbering.chain_names)
    assert [sorted(names[side]) for side in natural_groups(assessment, 0)] == [["A", "B"], ["C"]]


def test_each_partner_is_a_part_and_an_impossible_one_is_shown_first(tmp_path):
    assessment = rank(write_job(tmp_path))
    sound, far = inspect_model(assessment, 0, "Ligand L"), inspect_model(assessment, 2)
    assert sound.parts[0].title == "Nucleic acid (D and E)" and sound.part.title == "Ligand L (ATP)"
    assert (sound.pairs["contacts"].errors == 7).all()
    assert sound.shares(count_contacts(assessment.pool), sound.pairs["contacts"].residues).max() == pytest.approx(2 / 3)
    assert (far.part.key, far.verdict.title, len(far.pairs["contacts"])) == ("Ligand L", "Impossible", 0)
    for index in range(3):
        explanation = explain_pose(assessment, index)
        assert sum(each.effect for each in explanation.reasons) == pytest.approx(assessment.values["pose"][index])


def test_a_saved_project_is_inspected_alike(tmp_path):
    write_model(tmp_path / "pool/one.pdb", docked(ligand("ATP"), 5, "1a7g_dimer"), name="1a7g_dimer")
    assessment = rank(tmp_path / "pool", scores=["interface"])
    reopened = api.load(api.save(assessment, tmp_path / "saved.decoylens")).groups[0]
    for key in ("A/B", "Ligand L"):
        before, after = (inspect_model(each, 0, key) for each in (assessment, reopened))
        assert before.part.key == key and before.verdict.reasons and after.verdict == before.verdict


def test_the_pae_has_every_token_after_the_target(tmp_path):
    assessment = rank(write_job(tmp_path))
    found = load_aligned_errors(assessment.entries[0], len(assessment.target))
    assert np.array_equal(found.errors, np.load(tmp_path / "pae_job_model_0.npz")["pae"])
    assert found.blocks() == [("D", range(82, 92)), ("E", range(92, 102)), ("L", range(102, 133))]
    assert [found.token_name(token) for token in (0, 20)] == ["DA D:1", "ATP L:1 PG"]

"""Two proteins under one chain id, or none, are two chains. One protein with a gap or a tear is one."""

import re
from dataclasses import replace

import gemmi
import numpy as np
import pytest

from qa_gui import api
from qa_gui.io.parsing import read_model
from qa_gui.io.writing import pdb_text
from qa_gui.matching.pools import read_pools


@pytest.fixture(scope="module")
def partner(fixtures):
    return read_model(fixtures / "1a8o.pdb")


def lines(model, first=None, chain="A", segment="", shift=0):
    number = model.number if first is None else np.arange(len(model), dtype=np.int32) + first
    text = pdb_text(replace(model, number=number, xyz=model.xyz + np.float32(shift)))
    atoms = (line for line in text.splitlines() if line.startswith("ATOM"))
    return "".join(f"{line[:21]}{chain}{line[22:72]}{segment:4}{line[76:]}\n" for line in atoms)


def beside(model, other, distance):
    return other.ca.mean(axis=0) - model.ca.mean(axis=0) + [distance, 0, 0]


def sizes(pool):
    return [len(sequence) for sequence in pool.target.sequences]


@pytest.mark.parametrize("chain", "A ")
@pytest.mark.parametrize("distance", [26, 70])
@pytest.mark.parametrize(
    ("between", "segment", "first"),
    [("TER\n", "", 83), ("TER\n", "", 90), ("", "LA0", 83), ("", "", 1), ("", "", -90), ("", "", 283), ("", "", 83)],
)
def test_two_proteins_are_two_chains(between, segment, first, distance, chain, monomer, partner, save):
    text = (
        lines(monomer, 1, chain) + between + lines(partner, first, chain, segment, beside(partner, monomer, distance))
    )
    path = save("pose.pdb", text)
    (pool,) = read_pools([path])
    assert sizes(pool) == [82, 70] and "pose.pdb has A, B" in pool.notes[0]
    (entry,) = pool.entries
    structure = entry.structure
    assert entry.model.chain_names == read_model(path).chain_names == ("A", "B")
    assert "".join(structure.chain_names[structure.residues["chain"]]) == "A" * 82 + "B" * 70


@pytest.mark.parametrize("label", ["A", "X"])
def test_two_copies_under_one_id_in_mmcif(label, monomer, save):
    structure = gemmi.read_pdb_string(lines(monomer) + lines(monomer, chain="X", shift=30))
    for chain, name in zip(structure[0], ("A", label), strict=True):
        chain.name = "A"
        for residue in chain:
            residue.subchain = name
    (pool,) = read_pools([save("m.cif", structure.make_mmcif_document().as_string())])
    assert sizes(pool) == [82, 82] and sorted(pool.entries[0].model.chain_names) == ["A", "B"]


@pytest.mark.parametrize("between", ["", "TER\n"])
def test_a_real_gap_is_no_new_chain(between, monomer, save):
    text = lines(monomer.take(np.arange(35))) + between + lines(monomer.take(np.arange(45, 82)))
    assert sizes(read_pools([save("gap.pdb", text)])[0]) == [72]


def test_a_gap_that_was_numbered_away_is_no_new_chain(monomer, save):
    assert sizes(read_pools([save("gap.pdb", lines(monomer.take(np.r_[:35, 45:82]), 1))])[0]) == [72]


def torn(model, between=""):
    return lines(model.take(np.arange(41))) + between + lines(model.take(np.arange(41, 82)), shift=40)


@pytest.mark.parametrize(("name", "header"), [("m.pdb", "PFRMAT TS\n"), ("T1234_s1.pdb", ""), ("server_TS1", "")])
def test_a_torn_casp_model_is_one_chain(name, header, monomer, save):
    values = api.rank(save(name, header + torn(monomer, "TER\n")), scores=["chain_breaks"]).values
    assert values["chain_breaks"].tolist() == [1]


@pytest.mark.parametrize("between", ["", "TER\n"])
def test_a_part_that_has_drifted_away_among_whole_models_is_a_fault(between, monomer, save, tmp_path):
    save("a.pdb", monomer)
    for name in "bcd":
        save(f"{name}.pdb", torn(monomer, between))
    assessment = api.rank(tmp_path, scores=["chain_breaks"])
    assert sizes(assessment.pool) == [82] and assessment.values["chain_breaks"].tolist() == [0, 1, 1, 1]


def test_all_poses_are_parted_alike_though_the_ends_of_one_are_close(monomer, partner, save, tmp_path):
    shifts = [beside(partner, monomer, 50), beside(partner, monomer, -50), monomer.ca[-1] - partner.ca[0] + 4]
    for number, shift in enumerate(shifts):
        save(f"{number}.pdb", lines(monomer, 1) + lines(partner, 83, shift=shift))
    (pool,) = read_pools([tmp_path])
    assert [entry.model.chain_names for entry in pool.entries] == [("A", "B")] * 3


def test_outputs_tell_apart_chains_that_only_the_sequence_parts(monomer, save):
    fasta = save("t.fasta", f">a\n{monomer.sequence[:50]}\n>b\n{monomer.sequence[50:]}\n")
    assessment = api.rank(save("m.pdb", monomer), sequence=fasta, scores=["clashes"])
    structure = assessment.entries[0].structure
    assert assessment.entries[0].model.chain_names == ("A", "B")
    assert "".join(structure.chain_names[structure.residues["chain"]]) == "A" * 50 + "B" * 32


@pytest.mark.parametrize("names", [("AB", "C"), ("prote", "B1"), ("A1", "A2")])
def test_long_ids_that_move_the_columns_of_a_pdb_file(names, complex_model, save):
    text = pdb_text(replace(complex_model, number=complex_model.number + 990))
    for old, new in zip("UP", names, strict=True):
        text = re.sub(rf"(?m)^(ATOM.{{17}}){old}(?=[ \d]{{3}}\d)", rf"\g<1>{new}", text)
    model = read_model(save("m.pdb", text))
    assert model.chain_names == names
    np.testing.assert_array_equal(model.xyz, complex_model.xyz)
    np.testing.assert_array_equal(model.number, complex_model.number + 990)
    np.testing.assert_array_equal(model.b_column, complex_model.b_column)


def test_an_mmcif_id_of_any_length(complex_model, save):
    structure, names = gemmi.read_pdb_string(pdb_text(complex_model)), ("the_receptor_chain", "the_receptor_peptide")
    for chain, name in zip(structure[0], names, strict=True):
        chain.name = name
    structure.setup_entities()
    (entry,) = read_pools([save("m.cif", structure.make_mmcif_document().as_string())])[0].entries
    assert entry.model.chain_names == names and tuple(entry.structure.chain_names) == names

"""Rings, D residues and user-defined residues are not faults."""

import re
from dataclasses import replace

import numpy as np
import pytest

from qa_gui import api
from qa_gui.io.parsing import read_model
from qa_gui.io.writing import pdb_text
from qa_gui.structure.atom_contacts import find_clashes
from qa_gui.structure.checks import check_geometry, count_problems
from qa_gui.structure.residues import ATOM_NAMES, RESIDUE_NAMES, C, N

D_NAMES = "DAL DAR DSG DAS DCY DGN DGL GLY DHI DIL DLE DLY MED DPN DPR DSN DTH DTR DTY DVA"


def named_d(model):
    text = pdb_text(model)
    for old, new in zip(RESIDUE_NAMES, D_NAMES.split(), strict=True):
        text = text.replace(f" {old} ", f" {new} ")
    return text


def test_a_mirror_image_that_is_named_so_has_the_faults_of_its_original(monomer, save, tmp_path):
    path = save("d.pdb", named_d(replace(monomer, xyz=monomer.xyz * np.float32([-1, 1, 1]))))
    assert count_problems(read_model(path)) == count_problems(monomer)
    saved = api.save(api.rank(path, scores=["wrong_chirality"]), tmp_path / "saved")
    assert count_problems(api.load(saved).groups[0].entries[0].model) == count_problems(monomer)


def test_a_residue_that_is_named_d_but_built_l_is_wrong(monomer, save):
    model = read_model(save("m.pdb", pdb_text(monomer).replace("TRP", "DTR")))
    wrong = [problem.sentence for problem in check_geometry(model) if problem.check.name == "wrong_chirality"]
    assert len(wrong) == monomer.sequence.count("W") and re.fullmatch(r"DTR \d+ .* an L amino acid\.", wrong[0])


def bonded(model, first, second, distance):
    """Two residues far from the rest, with these (row, slot) atoms this far apart and all others further."""
    xyz = model.xyz.copy()
    for (row, slot), side in ((first, -1), (second, 1)):
        xyz[row] = [200 + side * 9, 0, 0]
        xyz[row, slot] = [200 + side * distance / 2, 0, 0]
    return replace(model, xyz=xyz)


def has_clash(model, first, second):
    return sorted([first[0], second[0]]) in find_clashes(model).rows.tolist()


def test_a_bond_from_tail_to_head_is_no_clash(monomer):
    head, tail = (0, N), (81, C)
    assert not has_clash(bonded(monomer, head, tail, 1.33), head, tail)
    assert has_clash(bonded(monomer, head, tail, 2.3), head, tail)
    assert has_clash(bonded(monomer, head, (60, C), 1.33), head, (60, C))


def test_a_lactam_is_no_clash_if_its_acid_has_lost_an_oxygen(monomer):
    def atom(letter, name):
        row = monomer.sequence.index(letter)
        return row, ATOM_NAMES[monomer.types[row]].index(name)

    amine, acid, present = atom("K", "NZ"), atom("D", "CG"), monomer.present.copy()
    model = bonded(monomer, amine, acid, 1.33)
    present[atom("D", "OD2")] = False
    assert has_clash(model, amine, acid) and not has_clash(replace(model, present=present), amine, acid)


def with_custom(model, rows, listed_last):
    """These residues as a user defines them: HETATM, with names that say only the element."""
    kept, last = [], []
    for at, line in enumerate(pdb_text(model).splitlines()):
        if line.startswith("ATOM") and int(line[22:26]) in model.number[rows]:
            (last if listed_last else kept).append(f"HETATM{line[6:13]}{line[77]}{at % 99:<2} ZZ9{line[20:]}")
        elif line != "END":
            kept.append(line)
    return "\n".join([*kept, *last, "END\n"])


@pytest.mark.parametrize("rows", [[40], [40, 41, 42], [0], [81]])
@pytest.mark.parametrize("listed_last", [False, True])
def test_a_user_defined_residue_keeps_its_place(rows, listed_last, monomer, save):
    assessment = api.rank(save("m.pdb", with_custom(monomer, rows, listed_last)), scores=["chain_breaks"])
    (entry,) = assessment.entries
    np.testing.assert_array_equal(entry.model.xyz[:, :4], monomer.xyz[:, :4])
    assert all(count <= count_problems(monomer)[name] for name, count in count_problems(entry.model).items())
    assert len(entry.structure.atoms) == monomer.present.sum() and not entry.structure.is_partner.any()


def test_a_cap_is_no_residue(monomer, save):
    text = re.sub(r"HETATM.{7}N.{3}ZZ9.*\n", "", with_custom(monomer, [0], False))
    assert len(read_model(save("m.pdb", text))) == 81

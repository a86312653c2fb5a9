"""A file in any ordinary form gives the same model as a clean one."""

import gzip
import re
from dataclasses import replace

import gemmi
import numpy as np
import pytest
from biotite.structure.io.pdb import PDBFile

from qa_gui.io.parsing import read_model
from qa_gui.io.writing import pdb_text
from qa_gui.matching.pools import read_pools
from qa_gui.structure.residues import ATOM_NAMES, CA


def each_atom(change):
    return lambda text: re.sub(r"(?m)^ATOM.*$", lambda line: change(line[0]), text)


def renamed(old, new):
    return each_atom(lambda line: line[:17] + new.ljust(4) + line[21:] if line[17:20] == old else line)


def appended(*lines):
    return lambda text: text.replace("END\n", "\n".join(lines) + "\nEND\n")


def moved(line):
    return f"{line[:30]}{float(line[30:38]) + 0.7:8.3f}{line[38:]}"


def located(line, letter, occupancy):
    return f"{line[:16]}{letter}{line[17:54]}{occupancy:6.2f}{line[60:]}"


def with_hydrogens(line):
    hydrogen = moved(line)
    return f"{line}\n{hydrogen[:12]}1HB {hydrogen[16:77]}H\n{hydrogen[:12]}HG21{hydrogen[16:77]}H"


def with_selenium(line):
    return "HETATM" + line[6:].replace(" SD  MET", "SE   MET").replace("MET", "MSE") if " MET " in line else line


def with_second_residue(text):
    own = [line for line in text.splitlines() if line[22:26] == " 300"]
    minor = [located(moved(line[:17] + "ALA" + line[20:]), "A", 0.3) for line in own]
    return text.replace("\n".join(own), "\n".join(minor + [located(line, "B", 0.7) for line in own]))


def side_chains_last(text):
    atoms = [line for line in text.splitlines() if line.startswith("ATOM")]
    return "\n".join(sorted(atoms, key=lambda line: line[12:16].strip() not in ("N", "CA", "C", "O"))) + "\n"


def as_cif(*dropped):
    def convert(text):
        structure = gemmi.read_pdb_string(text)
        structure.setup_entities()
        structure.assign_label_seq_id(force=True)
        table = structure.make_mmcif_block().get_mmcif_category("_atom_site", raw=True)
        table["auth_comp_id"], table["auth_atom_id"] = table["label_comp_id"], table["label_atom_id"]
        columns = [name for name in table if not name.startswith(dropped)]
        rows = (" ".join(row) for row in zip(*(table[name] for name in columns), strict=True))
        return "\n".join(["# comment", "data_x", "loop_", *(f"_atom_site.{name}" for name in columns), *rows, ""])

    return convert


FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "no last newline": lambda text: text.partition("\nTER")[0],
    "ends at column 54": each_atom(lambda line: line[:54]),
    "ends at column 54 with no last newline": lambda text: FORMS["no last newline"](FORMS["ends at column 54"](text)),
    "no element": each_atom(lambda line: line[:66]),
    "a few lines indented": each_atom(lambda line: " " * (line[22:26] == " 300") + line),
    "old identifiers": each_atom(lambda line: line[:66] + "      1A7G 123"),
    "no chain id": each_atom(lambda line: line[:21] + " " + line[22:]),
    "two-letter chain": each_atom(lambda line: line[:20] + "AB" + line[22:]),
    "left-justified": each_atom(lambda line: line[:12] + line[12:16].strip().ljust(4) + line[16:66]),
    "six-digit serials": each_atom(lambda line: "ATOM 1" + line[6:].replace(" ", "0", 2)),
    "casp": lambda text: f"PFRMAT TS\nTARGET T1\nMETHOD Müller's\nATOMIC detail\nMODEL  2\nPARENT N/A\n{text}",
    "no endmdl": lambda text: "MODEL        1\n" + text.removesuffix("END\n"),
    "text after": lambda text: text + "ENDS here\n   69 L   -60.0\nrms: 17.05\n",
    "hydrogens": each_atom(with_hydrogens),
    "selenomethionine": each_atom(with_selenium),
    "amber": lambda text: renamed("HIS", "HIE")(renamed("CYS", "CYX")(text)),
    "charmm": lambda text: renamed("HIS", "HSD")(
        text.replace("CD1 ILE", "CD  ILE").replace(" O   ILE A 372", " OT1 ILE A 372")
    ),
    "gromacs": renamed("LYS", "LYSH"),
    "phosphoserine": renamed("SER", "SEP"),
    "rare modification": renamed("TYR", "TYI"),
    "alternate locations": each_atom(lambda line: f"{located(line, 'A', 0.5)}\n{located(moved(line), 'B', 0.5)}"),
    "fuller second location": each_atom(lambda line: f"{located(moved(line), 'A', 0.3)}\n{located(line, 'B', 0.7)}"),
    "two residues at one site": with_second_residue,
    "side chains last": side_chains_last,
    "ter inside the chain": lambda text: re.sub(r"(?m)^(?=ATOM.{9}N   ... A 320)", "TER\n", text),
    "negative numbers": each_atom(lambda line: f"{line[:22]}{int(line[22:26]) - 330:4d}{line[26:]}"),
    "skipping numbers": each_atom(lambda line: f"{line[:22]}{int(line[22:26]) * 3:4d}{line[26:]}"),
    "insertion codes": each_atom(
        lambda line: f"{line[:22]}{int(line[22:26]) // 3:4d}{' AB'[int(line[22:26]) % 3]}{line[27:]}"
    ),
    "numbers start again": each_atom(lambda line: f"{line[:22]}{int(line[22:26]) % 50:4d}{line[26:]}"),
    "other molecules": appended(
        "HETATM 9001 CA    CA A 401       1.000   2.000   3.000  1.00 20.00          CA",
        "HETATM 9002  O   HOH A 402       5.000   2.000   3.000  1.00 20.00           O",
        "HETATM 9003  N   GLU A 403      90.000   2.000   3.000  1.00 20.00           N",
        "HETATM 9004  CA  GLU A 403      91.000   2.000   3.000  1.00 20.00           C",
        "HETATM 9005  C   GLU A 403      92.000   2.000   3.000  1.00 20.00           C",
        "ATOM   9006  P    DA B   1      12.000   2.000   3.000  1.00 20.00           P",
        "ATOM   9007  O2    C C   1      15.000   2.000   3.000  1.00 20.00           O",
    ),
    "mmcif": as_cif(),
    "mmcif with a byte-order mark and crlf": lambda text: "\ufeff" + as_cif()(text).replace("\n", "\r\n"),
    "mmcif without occupancy or b": as_cif("occupancy", "B_iso"),
    "mmcif without author's names": as_cif("auth_", "pdbx_"),
    "mmcif without labels": as_cif("label_", "id", "type_symbol", "group_PDB"),
}


def assert_same_atoms(model, clean):
    for name in ("xyz", "present", "types", "chain", "position"):
        found, expected = getattr(model, name), getattr(clean, name)
        np.testing.assert_array_equal(found, expected, strict=True)
        assert found.flags.c_contiguous


def test_atoms_are_those_that_biotite_reads(fixtures, complex_model):
    atoms = PDBFile.read(fixtures / "4zhl.pdb").get_structure(model=1, extra_fields=["b_factor"])
    model = complex_model
    ours = {
        (
            model.chain_names[model.chain[row]],
            model.number[row],
            model.insertion[row],
            ATOM_NAMES[model.types[row]][slot],
        ): tuple(model.xyz[row, slot])
        for row, slot in zip(*np.nonzero(model.present), strict=True)
    }
    theirs = {(a.chain_id, a.res_id, a.ins_code, a.atom_name): tuple(a.coord) for a in atoms if a.atom_name != "OXT"}
    assert ours == theirs
    np.testing.assert_allclose(model.b_column, atoms.b_factor[atoms.atom_name == "CA"], atol=1e-4)


@pytest.mark.parametrize("form", FORMS)
def test_form_gives_the_clean_model(form, monomer, save):
    (pool,) = read_pools([save("model", FORMS[form](pdb_text(monomer)))])
    assert not pool.problems
    assert [entry.name for entry in pool.entries] == ["model"]
    assert_same_atoms(pool.entries[0].model, monomer)


@pytest.mark.parametrize("form", ["ends at column 54", "mmcif without occupancy or b"])
def test_absent_b_column_is_no_confidence(form, monomer, save):
    (pool,) = read_pools([save("model", FORMS[form](pdb_text(monomer)))], b_column="plddt")
    assert pool.entries[0].plddt is None


@pytest.mark.parametrize("ter", [True, False])
def test_chains_without_ids_are_told_apart_by_their_numbers(ter, fixtures, save):
    dimer = read_model(fixtures / "1a7g_dimer.pdb")
    text = FORMS["no chain id"](pdb_text(dimer))
    assert_same_atoms(read_model(save("dimer.pdb", text if ter else re.sub("TER.*\n", "", text))), dimer)


def test_chains_without_ids_that_are_numbered_on_are_told_apart_by_ter(fixtures, save):
    dimer = read_model(fixtures / "1a7g_dimer.pdb")
    text = each_atom(lambda line: f"{line[:21]} {int(line[22:26]) + 82 * (line[21] == 'B'):4d}{line[26:]}")(
        pdb_text(dimer)
    )
    assert_same_atoms(read_model(save("dimer.pdb", text)), dimer)


def test_chains_joined_with_cat_are_one_model(complex_model, save):
    text = "".join(pdb_text(complex_model.take(complex_model.chain == chain)) for chain in (0, 1))
    (entry,) = read_pools([save("both.pdb", text)])[0].entries
    assert_same_atoms(entry.model, complex_model)


def test_unknown_residue_takes_the_targets_type(monomer, save, tmp_path):
    save("a.pdb", monomer)
    save("b.pdb", renamed("TRP", "UNK")(pdb_text(monomer)))
    (pool,) = read_pools([tmp_path])
    assert [entry.model.sequence for entry in pool.entries] == [monomer.sequence] * 2


def test_trace_of_ca_atoms_reads(monomer, save):
    model = read_model(save("ca.pdb", re.sub(r"(?m)^ATOM.{8}(?! CA ).*\n", "", pdb_text(monomer))))
    np.testing.assert_array_equal(model.ca, monomer.ca)
    assert model.present.sum() == model.present[:, CA].sum()


def test_packed_file_with_an_odd_name_reads(monomer, save):
    assert_same_atoms(read_model(save("my modèles/模型 1.PDB.GZ", gzip.compress(pdb_text(monomer).encode()))), monomer)


def test_written_text_keeps_numbering_and_b_values(complex_model, save):
    model = replace(complex_model, number=complex_model.number + 9900)
    values = np.linspace(0, 99, len(model)).round(2)
    again = read_model(save("again.pdb", pdb_text(model, values)))
    assert_same_atoms(again, model)
    assert (again.number == model.number).all() and (again.insertion == model.insertion).all()
    assert again.chain_names == ("U", "P")
    np.testing.assert_allclose(again.b_column, values, atol=1e-4)

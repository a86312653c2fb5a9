"""An entry's structure has every atom of its file, and stays tied to its model."""

import io
import pickle
from dataclasses import replace

import gemmi
import numpy as np
import pytest
from biotite.structure.io.pdb import PDBFile
from scipy.spatial.transform import Rotation

from qa_gui.errors import InputError
from qa_gui.io.entry import Entry
from qa_gui.io.parsing import read_model, with_file_atoms
from qa_gui.io.writing import format_pdb, pdb_text, to_gemmi
from qa_gui.matching.chain_mapping import match_chains
from qa_gui.matching.pools import read_pools
from qa_gui.structure.atoms import ResidueKind
from qa_gui.structure.extras import extras_from_arrays, extras_to_arrays
from qa_gui.structure.superposition import Transform

OTHERS = """\
HETATM 9001 CA    CA A 401       1.000   2.000   3.000  0.50 20.00          CA2+
HETATM 9002  O   HOH A 402       5.000   2.000   3.000  1.00 21.00           O
HETATM 9003  H1  HOH A 402       5.900   2.000   3.000  1.00 21.00           H
HETATM 9004  N   GLU A 403      90.000   2.000   3.000  1.00 22.00           N
HETATM 9005  CA AGLU A 403      91.000   2.000   3.000  0.60 23.00           C
HETATM 9006  CA BGLU A 403      91.000   2.500   3.000  0.40 23.00           C
HETATM 9007  C   GLU A 403      92.000   2.000   3.000  1.00 24.00           C
ATOM   9008  P    DA D   1      12.000   2.000   3.000  1.00 25.00           P
ATOM   9009  O3'  DA D   1      15.000   2.000   3.000  1.00 26.00           O
HETATM 9010  P   ZQZ D   2      16.600   2.000   3.000  1.00 27.00           P
HETATM 9011  O3' ZQZ D   2      19.000   2.000   3.000  1.00 28.00           O
HETATM 9012  P   AMP L   1A     42.000   2.000   3.000  1.00 29.00           P
HETATM 9013  O3' AMP L   1A     45.000   2.000   3.000  1.00 30.00           O
"""


@pytest.fixture
def bound(fixtures, save):
    """A homodimer with sulfate ions, and a molecule of every other kind."""
    lines = (fixtures / "1a7g_dimer.pdb").read_text().splitlines(keepends=True)
    return save("bound.pdb", "".join(line for line in lines if line.startswith(("ATOM", "HETATM", "TER"))) + OTHERS)


def only_entry(path, **options):
    (entry,) = read_pools([path], **options)[0].entries
    return entry


def listed(text):
    """Every atom as biotite reads it."""
    fields = ["b_factor", "occupancy", "charge"]
    atoms = PDBFile.read(io.StringIO(text)).get_structure(model=1, altloc="all", extra_fields=fields)
    columns = [atoms.get_annotation(name).tolist() for name in atoms.get_annotation_categories()]
    return list(zip(*columns, atoms.coord.tolist(), strict=True))


def assert_whole(entry, path):
    structure, model = entry.structure, entry.model
    assert listed(format_pdb(to_gemmi(structure))) == listed(path.read_text())
    held = structure.atoms["slot"] >= 0
    assert held.sum() == model.present.sum()
    assert (model.xyz[structure.atom_row[held], structure.atoms["slot"][held]] == structure.xyz[held]).all()
    scored = structure.row >= 0
    assert (structure.residues["number"][scored] == model.number[structure.row[scored]]).all()


def test_every_atom_is_kept_once_the_file_has_gone(bound):
    entry = only_entry(bound)
    assert_whole(pickle.loads(pickle.dumps(entry)), bound.rename(bound.with_name("moved")))
    assert len(entry.extras.xyz) + entry.model.present.sum() == len(entry.structure.atoms)


def test_each_residue_has_its_kind(bound):
    structure = only_entry(bound).structure
    others = structure.residues[structure.row < 0]
    assert {name.decode(): ResidueKind(kind).name for name, kind in others[["name", "kind"]].tolist()} == {
        "SO4": "ION", "CA": "ION", "HOH": "WATER", "GLU": "LIGAND", "DA": "NUCLEIC", "ZQZ": "NUCLEIC", "AMP": "LIGAND"
    }  # fmt: skip
    assert (structure.residues["kind"][structure.row >= 0] == ResidueKind.PROTEIN).all()
    assert listed(format_pdb(to_gemmi(structure.take(structure.is_partner)))) == [
        atom for atom in listed(bound.read_text()) if (atom[4] or atom[3] == "DA") and atom[3] != "HOH"
    ]


def test_a_plain_file_needs_no_extras_though_its_chains_are_reordered(complex_model, save):
    path = save("m.pdb", complex_model.take(np.argsort(-complex_model.chain, kind="stable")))
    entry = only_entry(path)
    assert entry.extras is None and entry.model.chain_names == ("U", "P")
    assert_whole(entry, path)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("CD1 ILE", "CD  ILE"),
        ("HIS", "HIE"),
        ("ATOM  ", "HETATM"),
        (" CB  ILE", " CB AILE"),
        ("  1.00 41.57", "  0.50 41.57"),
        ("41.57           O", "99.00           O"),
        (" N\n", " N1+\n"),
    ],
)
def test_whatever_else_a_file_says_of_the_models_atoms_is_kept(old, new, monomer, save):
    assert old in pdb_text(monomer)
    path = save("m.pdb", pdb_text(monomer).replace(old, new))
    assert_whole(only_entry(path), path)


def test_what_placement_drops_or_renames_stays_in_the_structure(monomer, save):
    path, sequence = save("m.pdb", monomer), monomer.sequence
    for target in (sequence[5:], sequence.replace("W", "G")):
        entry = only_entry(path, sequence=[target])
        assert entry.model.present.sum() < monomer.present.sum()
        assert_whole(entry, path)
    halves = replace(monomer, chain=(monomer.position > 40).astype(np.int16), chain_names=("A", "B"))
    assert_whole(only_entry(save("m.pdb", halves), sequence=[sequence]), path)


def test_the_tie_holds_when_identical_chains_change_places(bound, save):
    (pool,) = read_pools([bound])
    (entry,) = pool.entries
    order = np.roll(np.arange(164), 82)
    swapped = replace(entry.model.take(order), position=entry.model.position, chain=entry.model.chain)
    lopsided = replace(swapped, xyz=swapped.xyz + (swapped.position > 150)[:, None, None] * np.float32(9))
    entry = replace(entry, model=replace(entry.model, xyz=lopsided.xyz[order] * entry.model.present[..., None]))
    matched = replace(entry, model=match_chains(entry.model, lopsided, pool.target))
    assert matched.model.chain_names == entry.model.chain_names[::-1]
    assert_whole(matched, save("expected.pdb", format_pdb(to_gemmi(entry.structure))))


def test_a_structure_moves_with_its_model(bound):
    entry = only_entry(bound)
    move = Transform(Rotation.from_rotvec([1, 2, 3]).as_matrix(), np.array([5.0, -7, 9]))
    before, after = entry.structure, entry.structure.moved(move)
    alphas = after.atoms["slot"] == 1
    np.testing.assert_allclose(after.xyz[alphas], move.move(entry.model).ca[after.atom_row[alphas]], atol=1e-4)
    distances = [np.linalg.norm(each.xyz - each.xyz[-1], axis=1) for each in (before, after)]
    np.testing.assert_allclose(*distances, atol=1e-4)


def test_the_links_of_an_mmcif_file_are_kept(fixtures, save):
    source = gemmi.read_structure(str(fixtures / "1a7g_dimer.pdb"))
    sites = [site for site in source[0].all() if site.atom.name in ("S", "NZ")]
    link = gemmi.Connection()
    link.name, link.type = "covale1", gemmi.ConnectionType.Covale
    link.partner1, link.partner2 = (gemmi.make_address(s.chain, s.residue, s.atom) for s in (sites[0], sites[-1]))
    source.connections.append(link)
    source.setup_entities()
    structure = only_entry(save("m.cif", source.make_mmcif_document().as_string())).structure
    for kept in (structure, structure.take(structure.atoms["name"] != b"CA")):
        (found,) = to_gemmi(kept).connections
        assert (found.type, found.partner1, found.partner2) == (link.type, link.partner1, link.partner2)
    assert not len(structure.take(structure.is_partner).bonds)


@pytest.fixture
def stored(bound, save, fixtures, tmp_path):
    save("copy.pdb", bound.read_text())
    save("plain.pdb", read_model(fixtures / "1a7g_dimer.pdb"))
    entries = read_pools([tmp_path])[0].entries
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **extras_to_arrays([entry.extras for entry in entries]))
    return entries, dict(np.load(io.BytesIO(file.getvalue())))


def test_extras_come_back_from_arrays_and_equal_names_are_there_once(stored, bound):
    entries, arrays = stored
    first, second, plain = extras_from_arrays(arrays, [entry.model for entry in entries])
    assert plain is None and first.atoms is second.atoms and len(arrays["atoms"]) == len(first.atoms)
    assert_whole(replace(entries[1], extras=second), bound)


@pytest.mark.parametrize(
    ("name", "field", "value"),
    [
        ("atoms", "residue", 10**6),
        ("atoms", "slot", 14),
        ("atoms", "slot", 2),
        ("residues", "chain", -1),
        ("residues", "kind", 9),
        ("xyz_spans", 0, 3),
        ("b_spans", 0, 3),
        ("atoms_spans", 0, 10**9),
    ],
)
def test_arrays_that_do_not_fit_are_refused(stored, name, field, value):
    entries, arrays = stored
    arrays[name][field][0] = value
    with pytest.raises(ValueError, match="do not fit"):
        extras_from_arrays(arrays, [entry.model for entry in entries])
    with pytest.raises(ValueError, match="right type"):
        extras_from_arrays(arrays | {name: np.zeros(3)}, [entry.model for entry in entries])


def test_a_stored_model_gets_its_other_atoms_back_from_its_file(bound, monomer):
    entry = only_entry(bound)
    model = replace(entry.model.take(np.arange(10, 164)), file_index=np.arange(154, dtype=np.int32))
    content = f"MODEL 1\n{pdb_text(monomer)}MODEL 2\n{bound.read_text()}".encode()
    (restored,) = with_file_atoms([Entry("m", model, replace(entry.origin, block=1))], content)
    assert_whole(restored, bound)
    with pytest.raises(InputError, match="m is not in the file"):
        with_file_atoms([Entry("m", model)], content)

from itertools import product

import numpy as np
import pytest
from biotite.structure import sasa
from biotite.structure.io.pdb import PDBFile

from qa_gui.structure.accessibility import accessible_areas
from qa_gui.structure.interface_atoms import buried_area, interface_bonds
from qa_gui.structure.interfaces import find_interfaces
from qa_gui.structure.residues import ATOM_NAMES, RESIDUE_NAMES
from tests.small_pools import FIXTURES
from tests.structure.shapes import assemble, chains_of, fixture, only, shifted, turned


def of_dimer(measure, model):
    (interface,) = find_interfaces(model)
    return measure(model, interface)


def atom_names(model, bonds):
    return [
        {
            f"{RESIDUE_NAMES[model.types[row]]} {ATOM_NAMES[model.types[row]][slot]}"
            for row, slot in zip(*pair, strict=True)
        }
        for pair in zip(bonds.rows, bonds.slots, strict=True)
    ]


@pytest.mark.parametrize("name", ["1a7g_dimer", "4zhl"])
def test_buried_area_agrees_with_biotite_and_with_the_whole_chains(name):
    atoms = PDBFile.read(FIXTURES / f"{name}.pdb").get_structure(model=1)
    atoms = atoms[~atoms.hetero]
    radii = np.array([{"N": 1.65, "CA": 1.87, "C": 1.76, "O": 1.4}.get(name, 1.8) for name in atoms.atom_name])
    parts = [*(atoms.chain_id == chain for chain in set(atoms.chain_id)), slice(None)]
    *alone, together = (np.nansum(sasa(atoms[part], point_number=200, vdw_radii=radii[part])) for part in parts)
    model = fixture(name)
    area = of_dimer(buried_area, model)
    assert area == pytest.approx(sum(alone) - together, rel=0.07)
    whole = sum(accessible_areas(chain).sum() for chain in chains_of(model)) - accessible_areas(model).sum()
    assert area == pytest.approx(whole, abs=1)
    assert of_dimer(buried_area, only(model, [1])) == pytest.approx(area, rel=0.3)


def test_contacts_are_the_closest_atoms_of_each_two_residues():
    model = fixture("4zhl")
    expected = {}
    for one, other in product(*(np.flatnonzero(model.chain == chain) for chain in (0, 1))):
        closest = np.linalg.norm(
            model.xyz[one, model.present[one], None] - model.xyz[other, model.present[other]], axis=2
        ).min()
        if closest < 5:
            expected[one, other] = closest
    contacts = of_dimer(interface_bonds, model).contacts
    assert dict(zip(map(tuple, contacts.rows), contacts.distances, strict=True)) == pytest.approx(expected)


def test_the_arginine_in_a_proteases_pocket_makes_its_known_bonds():
    model = fixture("4zhl")
    bonds = of_dimer(interface_bonds, model)
    assert 189 in model.number[bonds.salt_bridges.rows]
    assert any({name[:3] for name in pair} == {"ASP", "ARG"} for pair in atom_names(model, bonds.hydrogen_bonds))
    assert all(name[4] in "NO" for pair in atom_names(model, bonds.hydrogen_bonds) for name in pair)
    assert not any({name[4:] for name in pair} in ({"O"}, {"N"}) for pair in atom_names(model, bonds.hydrogen_bonds))
    assert len(of_dimer(interface_bonds, turned(model)).hydrogen_bonds) == len(bonds.hydrogen_bonds) > 5


@pytest.mark.parametrize("slots", [range(14), [1]])
def test_only_chains_that_are_pushed_together_clash(slots):
    first, second = chains_of(fixture("1a7g_dimer"))
    closer = shifted(second, (first.ca.mean(axis=0) - second.ca.mean(axis=0)) / 3)
    real, pushed = (of_dimer(interface_bonds, only(assemble([first, each])[1], slots)) for each in (second, closer))
    assert len(real.clashes) < 5 and len(pushed.clashes) > 15

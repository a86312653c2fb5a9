"""Naming a contact so that it has the same name in every model, whatever the files call its chains and atoms.

A name is a hash, and that of a contact is the sum of those of its two ends.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Array, Ints
from qa_gui.structure import ATOM_CONTACT, AtomPairs, Molecules, PartnerInterface, Role, Target

_SHELLS = 3
"""Bonds: how far around it a ligand's atom is described."""
_SAME_POSE = 0.5
"""The share of their contacts that two poses have in common. A ligand keeps as many up to an RMSD of about 2 Å."""


@dataclass(frozen=True, eq=False)
class SiteNames:
    """uint64. Copies of a molecule have the same."""

    residues: Array
    """(R,)."""
    atoms: Array
    """(A,): that of its residue, but a ligand's atoms have their own. Those that symmetry swaps share one."""


def name_sites(molecules: Molecules, target: Target) -> SiteNames:
    structure, model = molecules.structure, molecules.model
    elements = hashed(np.ascontiguousarray(structure.atoms["element"]).view(np.uint16))
    residues = np.zeros(len(structure.residues), np.uint64)
    sequences = np.array([zlib.crc32(sequence.encode()) for sequence in target.sequences])
    residues[: len(model)] = hashed(sequences[model.chain]) + (model.position - target.starts[model.chain]).astype("u8")
    compounds = np.zeros(len(molecules.roles), np.uint64)
    np.add.at(compounds, molecules.of_atoms, elements)
    for partner in molecules.partners:
        if molecules.roles[partner] == Role.STRAND:
            compounds[partner] = zlib.crc32(molecules.compound(partner).encode()) << 20
        own = molecules.residues_of(partner)
        residues[own] = compounds[partner] + np.arange(len(own), dtype=np.uint64)

    shells, (one, other) = elements, np.concatenate([molecules.bonds, molecules.bonds[:, ::-1]]).T
    for _ in range(_SHELLS):
        around = hashed(shells)
        np.add.at(around, one, shells[other])
        shells = hashed(around)
    of_residues, in_ligand = hashed(residues)[structure.atoms["residue"]], molecules.roles >= Role.LIGAND
    of_atoms = hashed(shells + compounds[molecules.of_atoms])
    return SiteNames(hashed(residues), np.where(in_ligand[molecules.of_atoms], of_atoms, of_residues))


def contact_names(sites: Array, interfaces: Sequence[PartnerInterface]) -> Array:
    """Ascending, for these interfaces together. sites: `SiteNames.atoms`."""
    near = AtomPairs.joined([each.near for each in interfaces])
    return np.unique(sites[near.atoms[near.distances < ATOM_CONTACT]].sum(axis=1))


def hashed(numbers: Array) -> Array:
    """uint64, by the finaliser of SplitMix64."""
    mixed = numbers.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return mixed ^ (mixed >> np.uint64(31))


class KnownPoses:
    """The poses of some models' partners, each as its `contact_names`."""

    def __init__(self, poses: Sequence[Sequence[Array]]) -> None:
        """poses: for each model, those of its partners."""
        flat = [pose for own in poses for pose in own]
        self._models = np.repeat(np.arange(len(poses)), [len(own) for own in poses])
        self._sizes = np.array([len(pose) for pose in flat], int)
        names = np.concatenate([np.zeros(0, np.uint64), *flat])
        order = names.argsort()
        self._names, self._poses = names[order], np.repeat(np.arange(len(flat)), self._sizes)[order]

    def models_with(self, pose: Array) -> Ints:
        """Those in which a copy of the same molecule lies the same way."""
        starts, stops = (self._names.searchsorted(pose, side) for side in ("left", "right"))
        counts = stops - starts
        found = np.repeat(stops - counts.cumsum(), counts) + np.arange(counts.sum())
        shared = np.bincount(self._poses[found], minlength=len(self._sizes))
        return np.unique(self._models[2 * shared > _SAME_POSE * (self._sizes + len(pose))])

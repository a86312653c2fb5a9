"""Residues that only their bonds show to be in a chain: user-defined ones, and those listed apart from their chain."""

import numpy as np

from qa_gui.arrays import Bools, Floats, Ints
from qa_gui.structure import CA, CB, GLY, C, N, O, Structure

_BOND = 1.8
"""Å: the longest between C, N and O atoms that a rough model may have."""


def link_residues(structure: Structure, types: Ints, chosen: Ints, found: Ints, others: Bools) -> tuple[Ints, Ints]:
    """The amino acids in the chain's order, with those of the (R,) `others` that peptide bonds join to them.

    Also returns, for each, the residue of `found` whose chain it is in.
    chosen: (R, slots), the atom in each slot or -1. A joined residue with other names for its backbone gets one here.
    """
    xyz, residue = structure.xyz, structure.atoms["residue"]
    order, hosts = found.tolist(), found.tolist()
    loose = np.flatnonzero(others[residue])
    tails, heads = chosen[found, C], chosen[found, N]
    is_open = np.append(np.linalg.norm(xyz[tails[:-1]] - xyz[heads[1:]], axis=1) > _BOND, True)
    ends = [(at, C) for at in found[is_open].tolist()] + [(at, N) for at in found[np.roll(is_open, 1)].tolist()]
    while ends and len(loose):
        host, slot = ends.pop(0)
        if chosen[host, slot] < 0:
            continue
        for atom in _bonded(structure, loose, chosen[host, slot], b"N" if slot == C else b"C"):
            added = int(residue[atom])
            own = loose[residue[loose] == added]
            if chosen[added, N if slot == C else C] != atom or chosen[added, [N, CA, C]].min() < 0:
                if not (backbone := _backbone(structure, own, atom, xyz[heads[heads >= 0]])):
                    continue
                chosen[added] = -1
                chosen[added, list(backbone)] = list(backbone.values())
                if types[added] == GLY:
                    chosen[added, CB] = -1
            place = order.index(host)
            order.insert(place + (slot == C), added)
            hosts.insert(place + (slot == C), hosts[place])
            loose = np.setdiff1d(loose, own)
            ends.insert(0, (added, slot))
            break
    return np.array(order), np.array(hosts)


def _backbone(structure: Structure, atoms: Ints, end: int, heads: Floats) -> dict[int, int]:
    """The atom for each backbone slot, given the N or the C; empty if there is no backbone, as in a cap.

    heads: the chain's N atoms. A carbon that is bonded to one is the C, however far it lies from the residue's own N.
    """
    xyz, elements = structure.xyz, structure.atoms["element"]
    nitrogens, carbons = (atoms[elements[atoms] == element] for element in (b"N", b"C"))
    nitrogens, carbons = ([end], carbons) if elements[end] == b"N" else (nitrogens, [end])
    options = []
    for carbon in carbons:
        goes_on = elements[end] == b"N" and (np.linalg.norm(heads - xyz[carbon], axis=1) < _BOND).any()
        oxygens = _bonded(structure, atoms, carbon, b"O")
        for alpha in _bonded(structure, atoms, carbon, b"C"):
            for nitrogen in nitrogens:
                reach = np.linalg.norm(xyz[alpha] - xyz[nitrogen])
                if goes_on or (oxygens and reach < _BOND):
                    slots = {N: nitrogen, CA: alpha, C: carbon} | ({O: oxygens[0]} if oxygens else {})
                    options.append(((not goes_on, reach), slots))
    if not options:
        return {}
    slots = min(options, key=lambda option: option[0])[1]
    side_chain = [atom for atom in _bonded(structure, atoms, slots[CA], b"C") if atom != slots[C]]
    return slots | ({CB: side_chain[0]} if side_chain else {})


def _bonded(structure: Structure, atoms: Ints, to: int, element: bytes) -> list[int]:
    offsets = structure.xyz.take(atoms, axis=0) - structure.xyz[to]
    near = atoms[np.vecdot(offsets, offsets) < _BOND**2]
    return near[(structure.atoms["element"][near] == element) & (near != to)].tolist()

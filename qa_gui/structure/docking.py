"""DockQ (Basu & Wallner 2016): how like the native's a model's interfaces are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Bools, Floats, Ints
from qa_gui.structure.interfaces import find_interfaces
from qa_gui.structure.model import Model
from qa_gui.structure.residues import CB
from qa_gui.structure.superposition import rmsd, shared_rows, superpose

ACCEPTABLE_DOCKQ = 0.23
"""Below this, CAPRI calls a pose incorrect."""
INTERFACE_REACH = 10.0
"""Å between heavy atoms in the native: the residues of the interface RMSD."""
_INTERFACE_SCALE, _LIGAND_SCALE = 1.5, 8.5
"""Å: the RMSDs that count half."""


@dataclass(frozen=True)
class InterfaceDockQ:
    """One of the native's interfaces. An RMSD is infinite if the model lacks one side of it."""

    chains: tuple[int, int]
    fnat: float
    """The share of the native's contacts that the model has."""
    interface_rmsd: float
    ligand_rmsd: float
    """Å, of the shorter chain's backbone after a fit on the longer. Chains of one length take turns."""

    @property
    def dockq(self) -> float:
        interface, ligand = self.interface_rmsd / _INTERFACE_SCALE, self.ligand_rmsd / _LIGAND_SCALE
        return (self.fnat + 1 / (1 + interface**2) + 1 / (1 + ligand**2)) / 3


def weakest_dockq(interfaces: Sequence[InterfaceDockQ]) -> float:
    """That of the worst interface needed to join the chains when the best ones are used; NaN if there is none."""
    weakest, bodies = np.nan, {chain: {chain} for each in interfaces for chain in each.chains}
    for interface in sorted(interfaces, key=lambda each: -each.dockq):
        first, second = (bodies[chain] for chain in interface.chains)
        if first is not second:
            bodies |= dict.fromkeys(first | second, first | second)
            weakest = interface.dockq
    return weakest


def interface_dockq(model: Model, native: Model) -> list[InterfaceDockQ]:
    """Both are placed, and their chains matched with `match_chains`. Empty if the model is a CA trace."""
    if not model.has_backbone:
        return []
    rows, native_rows = shared_rows(model, native)
    mobile, shared = np.zeros_like(native.xyz[:, :CB]), np.zeros_like(native.present[:, :CB])
    mobile[native_rows], shared[native_rows] = model.xyz[rows, :CB], model.present[rows, :CB]
    fixed, shared = native.xyz[:, :CB], shared & native.present[:, :CB]
    modelled = {each.chains: _keys(model, each.contacts) for each in find_interfaces(model)}
    surroundings = {each.chains: each.rows for each in find_interfaces(native, INTERFACE_REACH)}
    found = []
    for interface in find_interfaces(native):
        chains = interface.chains
        fnat = float(np.isin(_keys(native, interface.contacts), modelled.get(chains, [])).mean())
        near = shared & np.isin(np.arange(len(native)), surroundings[chains])[:, None]
        first, second = (shared & (native.chain == chain)[:, None] for chain in chains)
        excess = np.count_nonzero(native.chain == chains[0]) - np.count_nonzero(native.chain == chains[1])
        found.append(InterfaceDockQ(chains, fnat, *docking_rmsds(mobile, fixed, near, (first, second), int(excess))))
    return found


def docking_rmsds(
    mobile: Floats, fixed: Floats, near: Bools, sides: tuple[Bools, Bools], excess: int
) -> tuple[float, float]:
    """The interface RMSD and the ligand RMSD, from the (..., 3) backbone atoms of a model and its native.

    near, sides: which of them are at the interface, and in either chain. excess: how much longer the first chain is.
    """
    if not all((near & side).any() for side in sides):
        return np.inf, np.inf
    turns = [sides] * int(excess >= 0) + [sides[::-1]] * int(excess <= 0)
    ligand_rmsd = float(np.mean([_rmsd_after_fit(mobile, fixed, *turn) for turn in turns]))
    return _rmsd_after_fit(mobile, fixed, near, near), ligand_rmsd


def _keys(model: Model, contacts: Ints) -> Ints:
    return model.position[contacts] @ np.array([1 << 32, 1], np.int64)


def _rmsd_after_fit(mobile: Floats, fixed: Floats, fitted: Bools, measured: Bools) -> float:
    return rmsd(superpose(mobile[fitted], fixed[fitted]).apply(mobile[measured]), fixed[measured])

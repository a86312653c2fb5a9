"""What speaks for or against each interface of one model. Every figure is higher for a better interface."""

from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Array, Floats, Ints
from qa_gui.io import Entry, protein_iptms
from qa_gui.nn import run_network
from qa_gui.scores.interfaces.residue_graph import Neighbourhoods, ResidueGraph
from qa_gui.structure import (
    Interface,
    Model,
    buried_area,
    close_pairs,
    find_interfaces,
    ideal_cb,
    interface_bonds,
    soft_contacts,
    with_backbone,
)

OF_STRUCTURE = ("size", "share", "backbone_fit", "backbone_comfort", "fit", "comfort", "hydrogen_bonds", "clashes")
OF_PREDICTOR = ("plddt", "iptm", "ipsae", "pae")
OF_POOL = ("support", "rivals")
EVIDENCE = (*OF_STRUCTURE, *OF_PREDICTOR, *OF_POOL)
"""The inputs of the network `interface`. One that a model cannot show is NaN; those of the pool are 0 without one."""
COUNTS = ("contacts", "buried_area", "hydrogen_bonds", "salt_bridges", "clashes")

_AMPLE_SIZE = 40
"""Contacts. A larger interface is no likelier to be right: predictors build large wrong ones too."""
_OVERLAP = 3.0
"""Å between CA or CB atoms. No experimental interface has any so close."""
_OVERLAP_SHARES = (0.04, 0.085)
"""Overlaps for each contact: more than nearly any acceptable model has, and more than any has."""
_PAE_SCALE = 8.0
"""Å: the error of a contact that counts half."""


@dataclass(frozen=True, eq=False)
class StructureEvidence:
    """Arrays are (C, C, ...) for C chains, symmetric, and NaN where two chains do not touch."""

    evidence: Floats
    """(C, C, OF_STRUCTURE)."""
    counts: Floats
    """(C, C, COUNTS)."""
    plausibility: Floats
    """(C, C): 1, falling to 0 for chains that run through each other."""


class TouchingPairs:
    """The P interfaces of a model of C chains."""

    def __init__(self, model: Model) -> None:
        self.model = with_backbone(model)
        self.interfaces = find_interfaces(self.model)
        self._chains = len(model.chain_names)
        self._first, self._second = np.array([each.chains for each in self.interfaces], int).reshape(-1, 2).T
        self.contacts, self._weights = soft_contacts(self.model)
        self.sizes = self.sum_over_contacts(1)
        """(P,), in contacts."""
        # Where a third chain is held to one of the two, as a light chain is to a heavy one, they dock as one body.
        strengths = np.nan_to_num(self.square(self.sizes)).astype(float) ** 4
        to_first, to_second = strengths[self._first], strengths[self._second]
        total = to_first + to_second + self.of_pairs(strengths)[:, None] + 1e-9
        is_third = (np.arange(self._chains) != self._first[:, None]) & (
            np.arange(self._chains) != self._second[:, None]
        )
        self.held = np.array([to_first, to_second]) / total * is_third
        """(2, P, C), 0 to 1: how far each chain moves with the first of a pair, and with the second."""

    def square(self, values: Floats) -> Floats:
        """(C, C, ...) from (P, ...)."""
        square = np.full((self._chains, self._chains, *values.shape[1:]), np.nan, np.float32)
        square[self._first, self._second] = square[self._second, self._first] = values
        return square

    def of_pairs(self, square: Array) -> Floats:
        """(P,) from (C, C)."""
        return square[self._first, self._second]

    def count(self, rows: Ints, weights: Floats | None = None) -> Floats:
        """(P,): how many of these (n, 2) pairs of rows, the lower first, each interface has."""
        cells = self.model.chain[rows].astype(np.intp) @ [self._chains, 1]
        return self.of_pairs(np.bincount(cells, weights, self._chains**2).reshape(self._chains, -1))

    def sum_over_contacts(self, values: Floats | float) -> Floats:
        return self.count(self.contacts, self._weights * values)

    def joint(self, sums: Floats) -> Floats:
        """(P,) sums over each interface, with those over the others that join the same two bodies."""
        square = np.nan_to_num(self.square(sums))
        return sums + (self.held[0] * square[self._second] + self.held[1] * square[self._first]).sum(axis=1)

    def joint_mean(self, values: Floats) -> Floats:
        """(P,), from one value for each of `contacts`."""
        return self.joint(self.sum_over_contacts(values)) / (self.joint(self.sizes) + 1e-6)


def structure_evidence(pairs: TouchingPairs) -> StructureEvidence:
    model, neighbourhoods = pairs.model, Neighbourhoods(pairs.model)
    counts = np.array([_counts(model, each) for each in pairs.interfaces]).reshape(-1, len(COUNTS))
    fits = np.array([_fits(neighbourhoods.of_interface(each.chains)) for each in pairs.interfaces]).reshape(-1, 5)
    contacts, area, hydrogen_bonds, _, clashes = map(pairs.joint, counts.T)
    residues, *sums = map(pairs.joint, fits.T)
    size = pairs.joint(pairs.sizes)
    # Each denominator is padded, so that a few lucky residues say little.
    evidence = np.column_stack(
        [
            np.log(np.minimum(size + 5, _AMPLE_SIZE)),
            np.log((pairs.sizes + 1) / (size + 1)),
            *(each / (residues + 10) for each in sums),
            hydrogen_bonds / (area + 300) * 100,
            -np.log(0.03 + clashes / (contacts + 10)),
        ]
    )
    if not model.has_side_chains:
        evidence[:, OF_STRUCTURE.index("fit") :] = np.nan
    points = np.stack([model.ca, ideal_cb(model.xyz)], axis=1).reshape(-1, 3)
    overlaps = pairs.count(np.column_stack(close_pairs(points, _OVERLAP)) // 2)
    plausibility = np.interp(overlaps / (pairs.sizes + 200), _OVERLAP_SHARES, (1, 0))
    return StructureEvidence(*map(pairs.square, (evidence, counts, plausibility)))


def pae_evidence(pairs: TouchingPairs, pae: Floats) -> Floats:
    """(C, C), 0 to 1: how sure the (L, L) PAE is of each interface's contacts."""
    first, second = pairs.contacts.T
    errors = (pae[first, second] + pae[second, first]) / 2
    return pairs.square(pairs.joint_mean(1 / (1 + (errors / _PAE_SCALE) ** 2)))


def predictor_evidence(pairs: TouchingPairs, entry: Entry, ipsae: Floats | None, pae: Floats | None) -> Floats:
    """(C, C, OF_PREDICTOR). ipsae, pae: (C, C), from `pair_ipsae` and `pae_evidence`."""
    unknown = np.full(len(pairs.interfaces), np.nan)
    # Only the top of pLDDT's range says that a contact is right.
    plddt = unknown if entry.plddt is None else pairs.joint_mean(entry.plddt[pairs.contacts].min(axis=1) ** 4)
    from_pae = [unknown if each is None else pairs.of_pairs(each) for each in (ipsae, pae)]
    return pairs.square(np.column_stack([plddt, pairs.of_pairs(protein_iptms(entry)), *from_pae]))


def without_pool(*parts: Floats) -> Floats:
    """(..., EVIDENCE), from its first parts: what a model would have if it were alone, and had nothing else."""
    known = np.concatenate(parts, axis=-1)
    evidence = np.full((*known.shape[:-1], len(EVIDENCE)), np.nan, np.float32)
    evidence[..., : known.shape[-1]], evidence[..., -len(OF_POOL) :] = known, 0
    return evidence


def _counts(model: Model, interface: Interface) -> list[float]:
    bonds = interface_bonds(model, interface)
    polar = [len(bonds.hydrogen_bonds), len(bonds.salt_bridges)] if model.has_side_chains else [np.nan] * 2
    return [len(bonds.contacts), buried_area(model, interface), *polar, len(bonds.clashes)]


def _fits(graph: ResidueGraph) -> list[float]:
    """How many residues take part; then, seeing backbones and then side chains too, two sums in nats over them.

    Fit is how much the partner makes each residue's type likelier, and comfort how likely the type then is.
    """
    if not len(graph.rows):
        return [0] * 5
    touch, sums = graph.touch, []
    for alone, bound in run_network("interface_residues", **graph.inputs)["likelihoods"]:
        sums += [(bound - alone).clip(-1, 2).sum(), touch @ (bound + 2)]
    return [touch.sum(), *sums]

"""What speaks for or against each interface of one model. Every figure is higher for a better interface."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Array, Floats, Ints
from qa_gui.io import Entry, protein_iptms
from qa_gui.nn import run_network
from qa_gui.scores.interfaces.estimates import estimate_interfaces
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
OF_SIDE_FILES = ("iptm", "ipsae", "pae")
OF_PREDICTOR = ("plddt", *OF_SIDE_FILES)
OF_POOL = ("support", "rivals")
EVIDENCE = (*OF_STRUCTURE, *OF_PREDICTOR, *OF_POOL)
"""The inputs of the network `interface`. One that a model cannot show is NaN; those of the pool are 0 without one."""
COUNTS = ("contacts", "buried_area", "hydrogen_bonds", "salt_bridges", "clashes")
PLDDT_POWER = 4
"""Only the top of pLDDT's range says that a contact is right."""

_AMPLE_SIZE = 40
"""Contacts. A larger interface is no likelier to be right: predictors build large wrong ones too."""
_OVERLAP = 3.0
"""Å between CA or CB atoms. No experimental interface has any so close."""
_OVERLAP_SHARES = (0.04, 0.085)
"""Overlaps for each contact: more than nearly any acceptable model has, and more than any has."""
_HELD_IPTM = 0.85
"""That of two chains which a predictor is sure of."""
_MOST_HELD = 0.75
"""Beyond this share, as for a peptide on an antibody, the model's ipTM says nothing about the interface."""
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
        self.chains = np.array([each.chains for each in self.interfaces], int).reshape(-1, 2).T
        """(2, P)."""
        self._count = len(model.chain_names)
        self.contacts, self._weights = soft_contacts(self.model)
        self.sizes = self.sum_over_contacts(1)
        """(P,), in contacts."""
        # Where a third chain is held to one of the two, as a light chain is to a heavy one, they dock as one body.
        strengths = np.nan_to_num(self.square(self.sizes)).astype(float) ** 4
        total = strengths[self.chains].sum(axis=0) + self.of_pairs(strengths)[:, None] + 1e-9
        is_third = (np.arange(self._count) != self.chains[..., None]).all(axis=0)
        self.held = strengths[self.chains] / total * is_third
        """(2, P, C), 0 to 1: how far each chain moves with the first of a pair, and with the second."""

    def square(self, values: Floats) -> Floats:
        """(C, C, ...) from (P, ...)."""
        square = np.full((self._count, self._count, *values.shape[1:]), np.nan, np.float32)
        square[*self.chains] = square[*self.chains[::-1]] = values
        return square

    def of_pairs(self, square: Array) -> Floats:
        """(P,) from (C, C)."""
        return square[*self.chains]

    def count(self, rows: Ints, weights: Floats | None = None) -> Floats:
        """(P,): how many of these (n, 2) pairs of rows, the lower first, each interface has."""
        cells = self.model.chain[rows].astype(np.intp) @ [self._count, 1]
        return self.of_pairs(np.bincount(cells, weights, self._count**2).reshape(self._count, -1))

    def sum_over_contacts(self, values: Floats | float) -> Floats:
        return self.count(self.contacts, self._weights * values)

    def joint(self, sums: Floats) -> Floats:
        """(P,) sums over each interface, with those over the others that join the same two bodies."""
        square = np.nan_to_num(self.square(sums))
        return sums + (self.held * square[self.chains[::-1]]).sum(axis=(0, 2))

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
    plddt = unknown if entry.plddt is None else pairs.joint_mean(entry.plddt[pairs.contacts].min(axis=1) ** PLDDT_POWER)
    from_pae = [unknown if each is None else pairs.of_pairs(each) for each in (ipsae, pae)]
    return pairs.square(np.column_stack([plddt, _own_iptms(pairs, entry), *from_pae]))


def _own_iptms(pairs: TouchingPairs, entry: Entry) -> Floats:
    """(P,). An ipTM for the whole model counts a held chain's residues as well placed, so their share is taken off."""
    iptms, sizes = pairs.of_pairs(protein_iptms(entry)), np.bincount(pairs.model.chain, minlength=pairs.held.shape[2])
    if entry.pair_iptm:
        return iptms
    held = (pairs.held @ sizes / (sizes.sum() - sizes[pairs.chains])).max(axis=0)
    return ((iptms - _HELD_IPTM * held) / np.where(held < _MOST_HELD, 1 - held, np.nan)).clip(0, 1)


def without_pool(*parts: Floats) -> Floats:
    """(..., EVIDENCE), from its first parts: what a model would have if it were alone, and had nothing else."""
    known = np.concatenate(parts, axis=-1)
    evidence = np.full((*known.shape[:-1], len(EVIDENCE)), np.nan, np.float32)
    evidence[..., : known.shape[-1]], evidence[..., -len(OF_POOL) :] = known, 0
    return evidence


def charge_lost_files(evidence: Floats, sources: Sequence[str]) -> Floats:
    """(M, C, C, EVIDENCE). A model that lacks a figure gets the worst of its predictor's, if that lowers its estimate.

    So losing a side file never lifts a model above its like. sources: each model's predictor, empty if unknown.
    """
    is_lost = np.isnan(evidence) & np.isin(EVIDENCE, OF_SIDE_FILES)
    charged = evidence.copy()
    for source in set(sources) - {""}:
        alike = np.equal(sources, source)
        charged[alike] = np.where(is_lost[alike], np.fmin.reduce(evidence[alike]), evidence[alike])
    is_lower = estimate_interfaces(charged).expected < estimate_interfaces(evidence).expected
    return np.where(is_lower[..., None], charged, evidence)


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

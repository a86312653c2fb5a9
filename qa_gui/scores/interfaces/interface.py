"""The quality of a complex's interfaces, and its part in the complex's rank.

There were no labelled complexes to fit on, so the weights come from reasoning; docs/methods.md gives it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.io import Entry, protein_iptms
from qa_gui.scores.agreement import distinct_voters, evenly
from qa_gui.scores.energies import chain_pair_dfire, pair_energies
from qa_gui.scores.interfaces.agreement import InterfaceReferences
from qa_gui.scores.subject import Subject
from qa_gui.structure import Target, assembly_mean

WEIGHTS = {"ipsae": 0.3, "iptm": 0.25, "plddt": 0.15, "agreement": 0.2, "energy": 0.1}
VALIDATION = (
    "Quality was fitted and tested on single chains. For a complex it is weighed with the interface score, whose "
    "weights come from reasoning and were checked on only a few complexes: trust the order more than the values."
)
"""For the window and the reports."""

_REFERENCES = 64
_PLDDT_RANGE = (0.5, 0.9)
"""From what AlphaFold calls very low confidence to what it calls very high."""
_NATIVE_ENERGY_A_CONTACT = -48.0
"""kT: the median between the two halves of an experimental chain."""
_SMALL_INTERFACE = 10.0
"""Contacts. Chains that touch by fewer than this only graze, and their interface counts for less."""
_SHARE_WITHOUT_INTERFACE = 1 / 3


@dataclass(frozen=True, eq=False)
class InterfaceScores:
    """For M models of C chains, from 0 to 1."""

    totals: Floats
    """(M,)."""
    pairs: Floats
    """(M, C, C), symmetric; 0 where two chains do not touch."""
    evidence: dict[str, Floats]
    """(M,) for each of WEIGHTS, over the model's interfaces; NaN where there is none of that kind."""


def interface_energies(subject: Subject) -> Floats:
    """(C, C), kT: DFIRE between each two chains; NaN for a model without side chains."""
    model = subject.model
    if not model.has_side_chains or (energies := subject.once(pair_energies)) is None:
        return np.full((len(model.chain_names),) * 2, np.nan)
    return chain_pair_dfire(model, energies)


def score_interfaces(
    target: Target,
    entries: Sequence[Entry],
    energies: Floats,
    ipsae: Floats,
    for_each: Callable[[int, Callable[[int], None]], None],
) -> InterfaceScores:
    """Score the interfaces of a pool whose target has two chains or more.

    energies, ipsae: (M, C, C) from `interface_energies` and `ipsae.pair_ipsae`, NaN where a model has none.
    """
    models = [entry.model for entry in entries]
    references = InterfaceReferences(target, [models[index] for index in evenly(distinct_voters(entries), _REFERENCES)])
    evidence = {name: np.full(energies.shape, np.nan, np.float32) for name in WEIGHTS}
    sizes = np.zeros(energies.shape, np.float32)

    def gather(index: int) -> None:
        contacts = references.contacts(models[index])
        sizes[index] = contacts.by_interface()
        evidence["agreement"][index] = references.agreement(contacts)
        evidence["iptm"][index] = protein_iptms(entries[index])
        if (plddt := entries[index].plddt) is not None:
            mean = contacts.mean_by_interface(plddt[contacts.rows].mean(axis=1))
            evidence["plddt"][index] = np.interp(mean, _PLDDT_RANGE, (0, 1))

    for_each(len(models), gather)
    evidence["ipsae"][:] = ipsae
    evidence["energy"][:] = (energies / (_NATIVE_ENERGY_A_CONTACT * (sizes + _SMALL_INTERFACE))).clip(0, 1)
    extent = np.minimum(sizes / _SMALL_INTERFACE, 1)
    pairs = extent * _weighted_mean(
        evidence, WEIGHTS | {"agreement": WEIGHTS["agreement"] * references.breadth}, extent
    )
    summaries = {name: assembly_mean(values * extent) for name, values in evidence.items()}
    return InterfaceScores(assembly_mean(pairs), pairs, summaries)


def complex_quality(chain_quality: Floats, interface: Floats) -> Floats:
    """What ranks a complex: its chains' quality, of which up to two thirds is lost with the interfaces."""
    return chain_quality * (_SHARE_WITHOUT_INTERFACE + (1 - _SHARE_WITHOUT_INTERFACE) * interface)


def _weighted_mean(evidence: dict[str, Floats], weights: dict[str, float], extent: Floats) -> Floats:
    """Evidence that no model has is left out. A model that lacks what others have gets their median."""
    # With no evidence at all, a touching interface gets a half.
    sums, total = np.full(extent.shape, 0.5e-3, np.float32), 1e-3
    for name, values in evidence.items():
        if len(known := values[(extent > 0) & np.isfinite(values)]):
            sums += weights[name] * np.where(np.isnan(values), np.median(np.unique(known)), values)
            total += weights[name]
    return sums / total

"""Why an interface got its estimate: the part that each kind of evidence played."""

from math import comb

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.scores.interfaces.estimates import estimate_interfaces
from qa_gui.scores.interfaces.evidence import EVIDENCE, OF_SIDE_FILES
from qa_gui.storage import load_parameters

INTERFACE_REASONS = {
    "size": (
        "Size",
        "The chains touch widely enough for a real interface.",
        "The chains only graze each other.",
    ),
    "fit": (
        "Fit of the residues",
        "Its residues suit what they face across the interface, as those of real complexes do.",
        "Its residues do not suit what they face across the interface.",
    ),
    "bonds": (
        "Bonds and clashes",
        "It has many hydrogen bonds and few clashes for its size.",
        "It has few hydrogen bonds, or many clashes, for its size.",
    ),
    "plddt": (
        "pLDDT",
        "The predictor is sure of the residues in contact.",
        "The predictor is not sure of the residues in contact.",
    ),
    "placement": (
        "ipTM and PAE",
        "The predictor is sure of where the chains lie on each other.",
        "The predictor is not sure of where the chains lie on each other.",
    ),
    "support": ("Support in the pool", "A more convincing model has the same contacts.", ""),
    "rivals": ("Rival poses", "", "Another model puts the chains together differently, and could be right."),
    "apart": ("No contact", "", "The chains do not touch, or one of them is missing."),
    "overlap": ("Overlap", "", "Chains run through each other, which real ones cannot."),
}
"""For each kind: its label, and what it means when it raises and when it lowers the estimate."""

_KIND_OF = {
    **dict.fromkeys(("size", "share"), "size"),
    **dict.fromkeys(("backbone_fit", "backbone_comfort", "fit", "comfort"), "fit"),
    **dict.fromkeys(("hydrogen_bonds", "clashes"), "bonds"),
    **dict.fromkeys(OF_SIDE_FILES, "placement"),
}


def interface_effects(evidence: Floats, value: float) -> tuple[float, dict[str, float]]:
    """The estimate for typical evidence, and the Shapley value of each kind that the (EVIDENCE,) array has.

    value: the final estimate. Whatever a cap took off it is the effect of `overlap`.
    """
    typical = load_parameters("interface")["typical"]
    if np.isnan(evidence[0]):
        baseline = float(estimate_interfaces(typical[None]).expected[0])
        return baseline, {"apart": value - baseline}
    typical = np.where(np.isnan(evidence), np.nan, typical)
    kind_of = np.array([_KIND_OF.get(name, name) for name in EVIDENCE])
    kinds = list(dict.fromkeys(kind_of[np.abs(evidence - typical) > 0].tolist()))
    # Bit k of a subset says whether kind k is known.
    subsets = np.arange(1 << len(kinds))
    known = (subsets[:, None] & sum((kind_of == kind) << k for k, kind in enumerate(kinds))) > 0
    values = estimate_interfaces(np.where(known, evidence, typical)).expected
    effects = {}
    for k, kind in enumerate(kinds):
        without = subsets[subsets >> k & 1 == 0].tolist()
        shares = [1 / (len(kinds) * comb(len(kinds) - 1, subset.bit_count())) for subset in without]
        effects[kind] = float((values[np.bitwise_or(without, 1 << k)] - values[without]) @ shares)
    if value < values[-1] - 1e-5:
        effects["overlap"] = value - float(values[-1])
    return float(values[0]), effects

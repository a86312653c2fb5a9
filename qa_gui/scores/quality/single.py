"""The quality to expect of a model by itself: from its coordinates and the sequence, and with its predictor's word."""

from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Array, Floats, Ints
from qa_gui.nn import run_network
from qa_gui.scores.quality.evidence import Evidence, confidence_evidence, model_evidence, target_evidence
from qa_gui.scores.quality.order import expected_order, ordered_mean
from qa_gui.scores.quality.soundness import soundness
from qa_gui.scores.subject import Context, Subject

TRIMMING_CHARGE = 0.25
_MOST_ANCHORS = 200


@dataclass(frozen=True, eq=False)
class SingleEstimate:
    """For a model's L residues. A total is the mean of the shares of GDT_TS's four thresholds that residues meet."""

    structure: Floats
    """(L, 2): the expected lDDT-CA and share of thresholds, from the coordinates and the sequence."""
    alone: Floats
    """(L, 3): the same with any confidence that the predictor gave; then the error to expect in the second."""
    soundness: float
    """From 0 to 1: the factor for impossible geometry. It is in the shares of `structure`, but not of `alone`."""


def estimate_single(
    subject: Subject, plddt: Floats | None = None, from_error: bool = False, evidence: Evidence | None = None
) -> SingleEstimate:
    """from_error: whether the (L,) pLDDT was converted from an error in Å. evidence: in place of the model's own."""
    found = _run(subject, evidence or model_evidence(subject), plddt, from_error)
    structure, alone, sound = found["single"].copy(), found["alone"].copy(), subject.once(soundness)
    structure[:, 1] *= found["charges"] * sound
    alone[:, 1] *= found["charges"]
    return SingleEstimate(structure, alone, sound)


def expected_pair_errors(subject: Subject) -> Floats:
    """(L, L), Å: how far off the residue of a column is expected to be when the model is aligned on that of a row.

    It is read like a predictor's PAE. Pairs between chains are NaN.
    """
    model = subject.model
    evidence = model_evidence(subject, anchors=min(len(model), _MOST_ANCHORS))
    spans = np.expm1(_run(subject, evidence, None, False)["span_errors"]).clip(min=0)
    errors = np.full((len(model), len(model)), np.nan, np.float32)
    for chain, anchors in zip(np.unique(model.chain), evidence["anchors"], strict=True):
        rows = np.flatnonzero(model.chain == chain)
        nearest = np.abs(rows[:, None] - anchors).argmin(axis=1)
        errors[np.ix_(rows, rows)] = spans[rows][:, nearest].T
    np.fill_diagonal(errors, 0)
    return errors


def _run(subject: Subject, evidence: Evidence, plddt: Floats | None, from_error: bool) -> dict[str, Array]:
    model, context = subject.model, subject.context
    numbers, chains = np.unique(model.chain, return_inverse=True)
    ordered = context.once(expected_order)
    shares = (chains == np.arange(len(numbers))[:, None]) * ordered[model.position]
    coverage = shares.sum(axis=1) / np.add.reduceat(ordered, context.target.starts[:-1])[numbers]
    found = run_network(
        "quality_single",
        **evidence,
        **{name: values.take(model.position, axis=0) for name, values in context.once(target_evidence).items()},
        confidence=confidence_evidence(plddt, from_error, len(model)),
        given=np.tile([model.has_side_chains, plddt is not None], (len(numbers), 1)),
        shares=shares / shares.sum(axis=1, keepdims=True),
        chains=chains,
    )
    return found | {"charges": charge_for_gaps(coverage)[chains]}


def charge_for_gaps(coverage: Floats) -> Floats:
    """A missing residue counts as wrong, but trimming also hides evidence against the rest. This factor is for that."""
    return coverage.clip(max=1) ** TRIMMING_CHARGE


def total_of(context: Context, residues: Floats, placed: Floats, region: Ints | None = None) -> Floats:
    """The expected GDT_TS that (..., N) per-residue estimates add up to.

    For a region's positions it is their expected lDDT-CA, which does not depend on where the rest of the model lies.
    """
    return ordered_mean(context, placed if region is None else residues, region)

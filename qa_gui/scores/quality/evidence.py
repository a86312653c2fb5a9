"""All that one model offers about its own quality, as the inputs of `SingleNetwork`."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from qa_gui.arrays import Array, Floats, Ints
from qa_gui.scores.quality.atom_evidence import ATOM_COLUMNS, ATOM_EDGE_FEATURES, ATOM_FEATURES, atom_evidence
from qa_gui.scores.quality.order import expected_order, sequence_evidence
from qa_gui.scores.quality.trace_evidence import EDGE_GEOMETRY, TRACE_COLUMNS, trace_evidence
from qa_gui.scores.subject import Context, Subject

KINDS = ("distances", "backbone", "burial", "packing", "geometry")

Evidence = dict[str, Array]
"""Arrays with a row for each of a model's residues; `anchors` has one for each chain. See `TraceEvidence`."""


def model_evidence(subject: Subject, anchors: int | None = None) -> Evidence:
    """anchors: how many residues, evenly spaced, each chain's pairs are judged against, in place of the usual few."""
    model, context = subject.model, subject.context
    priors, ordered, chains = context.priors, context.once(expected_order), []
    for chain, pairs in zip(context.target.chain_slices, priors.pairs, strict=True):
        first, end = np.searchsorted(model.position, [chain.start, chain.stop]).tolist()
        if first < end:
            part = model if end - first == len(model) else model.take(np.arange(first, end))
            part = replace(part, position=part.position - np.int32(chain.start)) if chain.start else part
            chosen = None if anchors is None else np.linspace(0, len(part) - 1, anchors).round().astype(int)
            found = trace_evidence(part, pairs, priors.shape[chain], ordered[chain], chosen)
            chains.append(vars(replace(found, neighbours=found.neighbours + first, anchors=found.anchors + first)))
    evidence = chains[0] if len(chains) == 1 else {key: np.concatenate([c[key] for c in chains]) for key in chains[0]}
    evidence["trace"] = evidence.pop("residues")
    if model.has_side_chains:
        atoms = atom_evidence(subject, evidence["neighbours"])
        return evidence | {"atoms": atoms.residues, "atom_edges": atoms.edges}
    edges = np.zeros((*evidence["neighbours"].shape, ATOM_EDGE_FEATURES), np.float32)
    return evidence | {"atoms": np.full((len(model), ATOM_FEATURES), np.nan, np.float32), "atom_edges": edges}


def target_evidence(context: Context) -> Evidence:
    """The inputs that depend on the sequence alone, with a row for each position. For `Context.once`."""
    ordered = context.once(expected_order)
    sequence = np.column_stack([context.once(sequence_evidence), ordered])
    return {"sequence": sequence, "types": context.target.types.astype(np.int64), "profile": context.priors.profile}


def hide_evidence(evidence: Evidence, kinds: Collection[str], rows: slice | Ints = slice(None)) -> None:
    """Put what is typical in place of these KINDS of evidence."""
    for kind in kinds:
        evidence["trace"][rows, TRACE_COLUMNS.get(kind, slice(0))] = np.nan
        evidence["atoms"][rows, ATOM_COLUMNS.get(kind, slice(0))] = np.nan
    if "distances" in kinds:
        evidence["edges"][rows, :, EDGE_GEOMETRY:] = evidence["spans"][rows, :, 3] = 0
    if "burial" in kinds:
        evidence["edges"][rows, :, :EDGE_GEOMETRY] = evidence["spans"][rows, :, :3] = 0
    if "packing" in kinds:
        evidence["atom_edges"][rows] = 0


def confidence_evidence(plddt: Floats | None, from_error: bool, count: int) -> Floats:
    """(count, 3): the predictor's confidence in each residue, its logit, and whether it was given as an error in Å."""
    if plddt is None:
        return np.zeros((count, 3), np.float32)
    return np.column_stack([4 * plddt - 3, np.log((plddt + 0.01) / (1.01 - plddt)) - 2, np.full(count, from_error)])

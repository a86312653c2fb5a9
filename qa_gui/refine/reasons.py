"""The evidence against a segment, in plain words."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.pipeline import Assessment
from qa_gui.structure import CB, GeometryProblem, Model, check_geometry, encode, find_clashes, length, residue_label
from qa_gui.wording import join_words

_SHAPES = ("a helix", "a strand", "a loop")
_CHARGED, _HYDROPHOBIC = encode("DEKR"), encode("FILMVWY")
_CONTACT, _LOST_CONTACT = 9.0, 12.0
"""Å between CA atoms."""
_DEEP_CLASH = 0.6
"""Å beyond the least overlap that counts: two carbons about 2.3 Å apart."""
_PEERS = 10
_REPORTED_CHECKS = ("chain_breaks", "clashes", "wrong_chirality", "twisted_peptides", "rama_outliers")


@dataclass(frozen=True, eq=False)
class ModelEvidence:
    """What is known about one model of an assessment. Whatever was not computed gives no reason."""

    assessment: Assessment
    index: int

    @property
    def model(self) -> Model:
        return self.assessment.entries[self.index].model

    def track(self, name: str, rows: Ints) -> Floats:
        """NaN if the assessment lacks it."""
        if name not in self.assessment.local:
            return np.full(len(rows), np.nan)
        return self.assessment.residue_values(name, self.index)[rows]

    @cached_property
    def problems(self) -> list[GeometryProblem]:
        return check_geometry(self.model)

    @cached_property
    def side_chain_clashes(self) -> Ints:
        """The row of one side chain in each deep clash, the worst first."""
        clashes = find_clashes(self.model)
        deep = np.flatnonzero((clashes.depths > _DEEP_CLASH) & (clashes.slots.max(axis=1) > CB))
        deep = deep[np.argsort(-clashes.depths[deep], kind="stable")]
        return np.array(list(dict.fromkeys(clashes.rows[deep, clashes.slots[deep].argmax(axis=1)].tolist())), int)


def backbone_reasons(evidence: ModelEvidence, rows: Ints) -> list[str]:
    """Signs that the chain takes the wrong path."""
    finders = (_secondary_structure, _missing_contacts, _unlikely_shape, _disagreement)
    return [sentence for find in finders if (sentence := find(evidence, rows))]


def other_reasons(evidence: ModelEvidence, rows: Ints) -> list[str]:
    """Faults of geometry, burial and packing, and the predictor's own doubt."""
    finders = (_buried_charge, _exposed_core, _poor_packing, _low_confidence)
    return geometry_reasons(evidence, rows) + [sentence for find in finders if (sentence := find(evidence, rows))]


def _secondary_structure(evidence: ModelEvidence, rows: Ints) -> str | None:
    priors, states = evidence.assessment.priors, evidence.track("secondary", rows)
    if priors is None or np.isnan(states).any():
        return None
    chances = priors.secondary[evidence.model.position[rows]]
    odd = (chances.max(axis=1) > 0.65) & (chances.argmax(axis=1) != states)
    for (built, expected), count in Counter(zip(states[odd], chances.argmax(axis=1)[odd], strict=True)).most_common(1):
        if count >= max(3, 0.15 * len(rows)):
            return f"{count} residues form {_SHAPES[int(built)]} where the sequence expects {_SHAPES[expected]}."
    return None


def _missing_contacts(evidence: ModelEvidence, rows: Ints) -> str | None:
    model, priors, target = evidence.model, evidence.assessment.priors, evidence.assessment.target
    if priors is None:
        return None
    chain = model.chain[rows[0]]
    others = np.flatnonzero(model.chain == chain)
    ours, theirs = (model.position[part] - target.starts[chain] for part in (rows, others))
    chances = priors.pairs[chain].closer_than(_CONTACT, ours)[:, theirs]
    distances = length(model.ca[rows, None] - model.ca[others])
    expected = (chances > 0.6) & (np.abs(ours[:, None] - theirs) >= 6)
    # A contact within the segment would otherwise be counted from both its ends.
    expected &= (others < rows[0]) | (others > rows[:, None])
    lost = expected & (distances > _LOST_CONTACT)
    if lost.sum() < max(2, 0.15 * expected.sum()):
        return None
    i, j = np.unravel_index(np.argmax(chances * lost), lost.shape)
    return (
        f"{lost.sum()} of {expected.sum()} expected contacts are missing: {residue_label(model, rows[i])} should be "
        f"near {residue_label(model, others[j])}, but is {distances[i, j]:.0f} Å away."
    )


def _unlikely_shape(evidence: ModelEvidence, rows: Ints) -> str | None:
    log_odds = evidence.track("hmm", rows)
    windows = np.convolve(log_odds, np.ones(3), "valid")
    if not windows.min() < -4:
        return None
    worst = residue_label(evidence.model, rows[windows.argmin() + 1])
    return f"The backbone's shape is unlikely for this sequence (HMM), most of all around {worst}."


def _disagreement(evidence: ModelEvidence, rows: Ints) -> str | None:
    here, overall = (evidence.track("consensus", part).mean() for part in (rows, np.arange(len(evidence.model))))
    if not (here < 0.4 or here < overall - 0.08):
        return None
    return f"It disagrees with the pool: consensus is {here:.2f} here and {overall:.2f} over the whole model."


def geometry_reasons(evidence: ModelEvidence, rows: Ints) -> list[str]:
    """The worst problem of each kind."""
    sentences, span = [], set(range(rows[0], rows[-1] + 1))
    for name in _REPORTED_CHECKS:
        found = [each for each in evidence.problems if each.check.name == name and not span.isdisjoint(each.rows)]
        if found:
            more = f" ({len(found) - 1} more like it)" if len(found) > 1 else ""
            sentences.append(f"{found[0].sentence.rstrip('.')}{more}.")
    return sentences


def _buried_charge(evidence: ModelEvidence, rows: Ints) -> str | None:
    exposed, expected = _exposure(evidence, rows)
    buried = rows[np.isin(evidence.model.types[rows], _CHARGED) & (exposed < 0.08) & (expected > 0.25)]
    return f"A charge is buried at {_name_residues(evidence.model, buried)}." if len(buried) else None


def _exposed_core(evidence: ModelEvidence, rows: Ints) -> str | None:
    exposed, expected = _exposure(evidence, rows)
    bare = rows[np.isin(evidence.model.types[rows], _HYDROPHOBIC) & (exposed > 0.55) & (expected < 0.15)]
    return (
        f"Water reaches {_name_residues(evidence.model, bare)}, which the sequence expects in the core."
        if len(bare)
        else None
    )


def _poor_packing(evidence: ModelEvidence, rows: Ints) -> str | None:
    assessment, own = evidence.assessment, evidence.track("dfire", rows).sum()
    if np.isnan(own):
        return None
    others = assessment.local["dfire"][np.ix_(assessment.order[:_PEERS], evidence.model.position[rows])].sum(axis=1)
    others = others[~np.isnan(others)]
    if len(others) < 5 or np.mean(others < own) < 0.7:
        return None
    return f"Its atoms pack worse (DFIRE) than in {np.sum(others < own)} of the pool's {len(others)} best models."


def _low_confidence(evidence: ModelEvidence, rows: Ints) -> str | None:
    plddt = evidence.assessment.entries[evidence.index].plddt
    if plddt is None or plddt[rows].mean() >= 0.7:
        return None
    return f"The predictor itself is unsure of it: pLDDT is {100 * plddt[rows].mean():.0f}."


def _exposure(evidence: ModelEvidence, rows: Ints) -> tuple[Floats, Floats]:
    """Accessibility as built and as predicted."""
    priors, built = evidence.assessment.priors, evidence.track("accessibility", rows)
    return built, built if priors is None else priors.accessibility[evidence.model.position[rows]]


def _name_residues(model: Model, rows: Ints) -> str:
    names = [residue_label(model, row) for row in rows[:3]]
    if len(rows) > 3:
        names.append(f"{len(rows) - 3} more")
    return join_words(names)

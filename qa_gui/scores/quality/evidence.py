"""The per-residue evidence that one model offers about its own quality."""

from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Bools, Floats
from qa_gui.scores.energies import dfire_energy, goap_energy, opus_ca_energy, opus_psp_energy, rapdf_energy
from qa_gui.scores.quality.distance_evidence import DistanceTable, distance_evidence, distance_table
from qa_gui.scores.quality.order import expected_order, sequence_evidence
from qa_gui.scores.quality.surroundings import suitability
from qa_gui.scores.subject import Context, Subject
from qa_gui.structure import WEIGHTS, C, N, angle_triplets, close_pairs, log_densities, ramachandran, residue_clashes

MODEL_FEATURES = 71
"""The features that depend on the model's coordinates. They come first."""


@dataclass(frozen=True, eq=False)
class ChainEvidence:
    """About one chain of the target, on its n positions. Where the model has no residue, its evidence is NaN."""

    features: Floats
    """(n, features)."""
    columns: dict[str, slice]
    """Where each kind of evidence that depends on the model lies among the features."""
    present: Bools
    ca: Floats
    """(n, 3)."""
    ordered: Floats


def chain_evidence(subject: Subject) -> list[ChainEvidence]:
    """One for each of the target's chains."""
    model, context = subject.model, subject.context
    kinds = {
        "distances": _distances(subject),
        "backbone": _backbone(subject),
        "burial": _burial(subject),
        "packing": _packing(subject),
        "geometry": _geometry(subject),
    }
    ends = np.cumsum([values.shape[1] for values in kinds.values()])
    assert ends[-1] == MODEL_FEATURES, f"MODEL_FEATURES must be {ends[-1]}"
    columns = {kind: slice(end - kinds[kind].shape[1], end) for kind, end in zip(kinds, ends, strict=True)}
    ordered, ca = context.once(expected_order), context.target.spread(model, model.ca)
    present = ~np.isnan(ca[:, 0])
    atoms = np.broadcast_to([model.has_backbone, model.has_side_chains], (len(present), 2))
    own = context.target.spread(model, np.hstack(list(kinds.values()), dtype=np.float32))
    features = np.hstack([own, context.once(sequence_evidence), ordered[:, None], present[:, None], atoms])
    return [
        ChainEvidence(features[chain], columns, present[chain], ca[chain], ordered[chain])
        for chain in context.target.chain_slices
    ]


def _distance_tables(context: Context) -> list[DistanceTable]:
    tables = {pairs: distance_table(pairs) for pairs in set(context.priors.pairs)}
    return [tables[pairs] for pairs in context.priors.pairs]


def _distances(subject: Subject) -> Floats:
    model, context = subject.model, subject.context
    ca, ordered, chains = model.ca, context.once(expected_order), []
    for chain, table in zip(context.target.chain_slices, context.once(_distance_tables), strict=True):
        rows = slice(*np.searchsorted(model.position, [chain.start, chain.stop]))
        agreement = distance_evidence(ca[rows], model.position[rows] - np.int32(chain.start), table, ordered[chain])
        chains.append(np.hstack([agreement, _globularity(ca[rows], ordered[model.position[rows]])]))
    return np.concatenate(chains)


def _globularity(ca: Floats, ordered: Floats) -> Floats:
    """How far out each residue of a chain lies, and how weakly it is held: what a superposition is sensitive to."""
    count = len(ca)
    if not count:
        return np.zeros((0, 5))
    shares = ordered / ordered.sum()
    radius = np.linalg.norm(ca - shares @ ca, axis=1) + 2
    gyration = np.sqrt(shares @ radius**2)
    first, second = close_pairs(ca, 9.0)
    # The contacts that span each point of the chain. Where there are few, it is a hinge.
    spanning = np.log(1 + np.cumsum(np.bincount(first, minlength=count) - np.bincount(second, minlength=count)))
    middle = count // 2
    inwards = [np.minimum.accumulate(spanning[:middle][::-1])[::-1], np.minimum.accumulate(spanning[middle:])]
    swelling = np.full(count, np.log(gyration / count**0.38))
    return np.column_stack([np.log(radius), radius / gyration, swelling, spanning, np.concatenate(inwards)])


def _backbone(subject: Subject) -> Floats:
    """Secondary structure and local shape, against what the sequence predicts."""
    model, priors, states = subject.model, subject.context.priors, subject.secondary.states
    densities = np.exp(log_densities(angle_triplets(model)).clip(min=-20))
    expected, usual = np.einsum("ij,ij->i", densities, priors.shape[model.position]), densities @ WEIGHTS
    agreement = priors.secondary[model.position, states]
    shape = [np.log(usual + 1e-3), np.log((expected + 1e-3) / (usual + 1e-3))]
    return np.column_stack([states == 0, states == 1, agreement, np.log(agreement + 0.02), *shape, *_pairing(subject)])


def _pairing(subject: Subject) -> tuple[Floats, Floats]:
    """The predicted chances of the model's strand pairs, and the chance that each residue should have a pair."""
    model, context, partners = subject.model, subject.context, subject.secondary.partners
    met = np.zeros(partners.shape)
    for number, (chain, pairs) in enumerate(zip(context.target.chain_slices, context.priors.pairs, strict=True)):
        rows, sides = np.nonzero((partners >= 0) & (model.chain[:, None] == number) & (model.chain[partners] == number))
        met[rows, sides] = pairs.pairing[tuple(model.position[[rows, partners[rows, sides]]] - chain.start)]
    return np.sqrt(met).sum(axis=1), context.once(_likeliest_pairing)[model.position] - met.max(axis=1)


def _likeliest_pairing(context: Context) -> Floats:
    return np.concatenate([pairs.pairing.max(axis=1) for pairs in context.priors.pairs])


def _burial(subject: Subject) -> Floats:
    exposed, expected = subject.accessibility, subject.context.priors.accessibility[subject.model.position]
    excess = np.sqrt(exposed + 0.01) - np.sqrt(expected + 0.01)
    model, suited = subject.model, suitability(subject.model)
    family = np.einsum("ij,ij->i", suited, subject.context.priors.profile[model.position])
    fits = [suited[np.arange(len(model)), model.types], family, suited.std(axis=1)]
    return np.column_stack([exposed, excess, np.abs(excess), *fits])


def _packing(subject: Subject) -> Floats:
    values = [
        subject.once(score) for score in (dfire_energy, goap_energy, rapdf_energy, opus_psp_energy, opus_ca_energy)
    ]
    energies = np.column_stack([np.full(len(subject.model), np.nan) if v is None else v.residues for v in values])
    energies[:, 1] -= energies[:, 0]
    return energies


def _geometry(subject: Subject) -> Floats:
    model, secondary = subject.model, subject.secondary
    overlap = residue_clashes(model)
    step = np.linalg.norm(np.diff(model.ca, axis=0, prepend=np.nan), axis=1)
    stretch = np.where(np.diff(model.position, prepend=-2) == 1, np.abs(step - 3.8), np.nan)
    stretch[1:][np.diff(model.chain) != 0] = np.nan
    donated = secondary.energies[:, 0].clip(-3, 0)
    accepted = np.bincount(secondary.acceptors[:, 0].clip(min=0), donated, len(model)).clip(min=-4)
    bridges = (secondary.partners >= 0).sum(axis=1)
    plot = ramachandran(model)
    # A predictor distorts the peptides of the parts that it cannot place.
    peptide = np.linalg.norm(model.xyz[:, N] - np.roll(model.xyz[:, C], 1, axis=0), axis=1)
    twist = np.abs(np.sin(plot.torsions[:, 2]))
    peptide[np.isnan(twist)] = np.nan
    strain = [np.log(stretch.clip(max=1) + 0.05), np.log(np.abs(peptide - 1.33).clip(max=1) + 0.03), twist]
    return np.column_stack([np.sqrt(overlap), *strain, donated, accepted, bridges, plot.log_density.clip(min=-8)])

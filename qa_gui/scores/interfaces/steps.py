"""The steps of `ipsae`, `interface_single` and `interface`.

Each model's evidence is gathered first, and the pool adds its own. Arrays named `pair_*` are (C, C, ...) for a model.
"""

from dataclasses import replace

import numpy as np

from qa_gui.arrays import Array, Floats
from qa_gui.errors import InputError
from qa_gui.io import load_pae, protein_iptms
from qa_gui.problems import Problem
from qa_gui.scores.declarations import COMPLEX, PREDICTOR, Column, Shared, Table, Track
from qa_gui.scores.files import B_COLUMN
from qa_gui.scores.interfaces.estimates import Estimates, estimate_interfaces, estimate_models
from qa_gui.scores.interfaces.evidence import (
    COUNTS,
    OF_POOL,
    TouchingPairs,
    charge_lost_files,
    pae_evidence,
    predictor_evidence,
    structure_evidence,
    without_pool,
)
from qa_gui.scores.interfaces.poses import LeadingPoses
from qa_gui.scores.interfaces.sites import estimate_sites, site_evidence
from qa_gui.scores.steps import SEVERAL_CHAINS, Output, Step
from qa_gui.scores.subject import PoolSubject, Subject
from qa_gui.structure import assembly_mean, mean_pae, pair_ipsae


def _touching_pairs(subject: Subject) -> TouchingPairs:
    return TouchingPairs(subject.model)


def _ipsae(subject: Subject) -> Output:
    assert subject.entry is not None
    try:
        pae = load_pae(subject.entry)
    except InputError as error:
        return Output(problems=(Problem("no_pae", subject.entry.name, f"it has no ipSAE: {error}", ranked=True),))
    if pae is None:
        return Output()
    ipsae, contacts = pair_ipsae(subject.model, pae), pae_evidence(subject.once(_touching_pairs), pae)
    pairs = {"pair_ipsae": ipsae, "pair_pae": contacts, "pair_mean_pae": mean_pae(subject.model, pae)}
    return Output(pairs | {"ipsae": assembly_mean(ipsae[None])[0]})


def _single(subject: Subject) -> Output:
    found = structure_evidence(subject.once(_touching_pairs))
    values = {"pair_structure": found.evidence, "pair_counts": found.counts, "pair_plausibility": found.plausibility}
    estimates = estimate_interfaces(without_pool(found.evidence[None]))
    return Output(values | {"interface_single": estimate_models(estimates, found.plausibility[None]).expected[0]})


def _confidence(subject: Subject) -> Output:
    assert subject.entry is not None
    from_pae = map(subject.values.get, ("pair_ipsae", "pair_pae"))
    evidence = predictor_evidence(subject.once(_touching_pairs), subject.entry, *from_pae)
    return Output({"pair_confidence": evidence, "pair_iptm": protein_iptms(subject.entry)})


def _compare_poses(subject: PoolSubject) -> Output:
    evidence = without_pool(subject.values["pair_structure"], subject.values["pair_confidence"])
    evidence = charge_lost_files(evidence, [entry.source for entry in subject.entries])
    alone = estimate_interfaces(evidence)
    weakest = estimate_models(alone, subject.values["pair_plausibility"]).correct
    leaders = LeadingPoses(subject.pool.target, subject.entries, alone.correct, weakest)

    def compare(index: int) -> None:
        evidence[index, ..., -len(OF_POOL) :] = leaders.evidence(subject.entries[index].model, alone.correct[index])

    subject.for_each(len(evidence), compare)
    return Output({"pair_evidence": evidence}, shared={"pool_sites": leaders.sites()})


def _interface(subject: PoolSubject) -> Output:
    plausibility = subject.values["pair_plausibility"]
    pairs = estimate_interfaces(subject.values["pair_evidence"])
    models, pairs = estimate_models(pairs, plausibility), pairs.capped(plausibility)
    whole = models.capped(subject.values.get("partner_factor", np.ones(1)))
    values = {
        "interface": whole.expected,
        "interface_low": whole.low,
        "interface_high": whole.high,
        "p_correct": whole.correct,
        "interface_*": np.nan_to_num(pairs.expected),
        "pair_correct": np.nan_to_num(pairs.correct),
    }
    return Output(values, _tracks(subject, pairs, models), tables={"interfaces": _rows(subject, pairs)})


def _tracks(subject: PoolSubject, pairs: Estimates, models: Estimates) -> dict[str, Floats]:
    tracks = np.full((2, len(subject.entries), len(subject.pool.target)), np.nan, np.float32)
    embedding = subject.shared["priors"].embedding if "priors" in subject.shared else None

    def estimate(index: int) -> None:
        model = subject.entries[index].model
        evidence = site_evidence(model, embedding, subject.shared["pool_sites"], pairs[index], models[index])
        tracks[:, index, model.position] = estimate_sites(evidence)

    subject.for_each(len(subject.entries), estimate)
    return {"p_interface": tracks[0], "lost_across": tracks[1]}


def _rows(subject: PoolSubject, pairs: Estimates) -> dict[str, Array]:
    cells = np.nonzero(np.triu(~np.isnan(pairs.expected)))
    names = np.array([entry.model.chain_names for entry in subject.entries])
    first, second = np.sort([names[cells[0], chains] for chains in cells[1:]], axis=0)
    squares = {
        "interface": pairs.expected,
        "p_correct": pairs.correct,
        "iptm": subject.values["pair_iptm"],
        "ipsae": subject.values.get("pair_ipsae", np.full_like(pairs.expected, np.nan)),
        **dict(zip(COUNTS, np.moveaxis(subject.values["pair_counts"], -1, 0), strict=True)),
    }
    rows = {"model": cells[0], "chain1": first, "chain2": second, "kind": np.full(len(first), "protein")}
    return rows | {name: square[cells] for name, square in squares.items()}


_IPSAE = Column(
    "ipsae", "ipSAE", "Confidence in the interfaces, from the residue pairs with a low PAE.", "higher", PREDICTOR
)
_INTERFACE = Column(
    "interface",
    "Interface",
    "Expected DockQ of the weakest link: the worst interface needed to join all chains. 0.23 is acceptable, 0.49 "
    "medium and 0.8 high.",
    "higher",
    COMPLEX,
    priority=95,
    preview="interface_single",
)
_CORRECT = Column(
    "p_correct",
    "P(correct)",
    "The chance that the weakest link is acceptable: a DockQ of 0.23 or more.",
    "higher",
    COMPLEX,
    2,
    part_of="interface",
)
_ENDS = [
    Column(
        f"interface_{name}",
        f"Interface {name}",
        f"The {end} end of the 80% interval of Interface.",
        "higher",
        COMPLEX,
        part_of="interface",
    )
    for name, end in (("low", "lower"), ("high", "upper"))
]
INTERFACES_TABLE = Table(
    "interfaces",
    ("chain1", "chain2"),
    (
        Column("chain1", "Chain 1", "A chain, as the model's file names it.", digits=None, priority=200),
        Column("chain2", "Chain 2", "The chain that it touches.", digits=None, priority=199),
        Column("kind", "Kind", "What the partner is.", digits=None, priority=198),
        replace(_INTERFACE, description="Expected DockQ of this interface."),
        replace(_CORRECT, description="The chance that its DockQ is 0.23 or more."),
        Column("iptm", "ipTM", "The predictor's figure for these two chains, or else for the model.", "higher"),
        _IPSAE,
        Column("contacts", "Contacts", "Pairs of residues with heavy atoms within 5 Å.", digits=0),
        Column("buried_area", "Buried area", "The accessible area that both chains lose together, in Å².", digits=0),
        Column("hydrogen_bonds", "Hydrogen bonds", "Donors and acceptors that face each other within 3.5 Å.", digits=0),
        Column("salt_bridges", "Salt bridges", "Pairs of residues with opposite charges within 4 Å.", digits=0),
        Column("clashes", "Clashes", "Pairs of residues whose atoms overlap by over 0.5 Å.", "lower", digits=0),
    ),
)

IPSAE = Step("ipsae", "model", _ipsae, (_IPSAE,), version=4, only_if=SEVERAL_CHAINS, reads_pae=True)
SINGLE = Step(
    "interface_single",
    "model",
    _single,
    gives=(
        Column(
            "interface_single",
            "Interface, single",
            "Expected DockQ of the weakest link, from this model's coordinates and sequences alone.",
            "higher",
            COMPLEX,
            priority=85,
        ),
    ),
    version=2,
    only_if=SEVERAL_CHAINS,
)
CONFIDENCE = Step(
    "interface_confidence",
    "model",
    _confidence,
    needs=("ipsae",),
    options=(B_COLUMN,),
    version=2,
    only_if=SEVERAL_CHAINS,
)
POSES = Step(
    "poses",
    "pool",
    _compare_poses,
    (Shared("pool_sites"),),
    needs=("interface_single", "interface_confidence"),
    version=2,
    stage="Comparing the poses",
    only_if=SEVERAL_CHAINS,
)
INTERFACE = Step(
    "interface",
    "pool",
    _interface,
    gives=(
        _INTERFACE,
        *_ENDS,
        _CORRECT,
        Column(
            "interface_*",
            "Interface *",
            "Expected DockQ between the chains *; 0 where they do not touch.",
            "higher",
            COMPLEX,
            per="interface",
        ),
        Track("p_interface", "P(interface)", "The chance of being in the true interface.", None, (0, 1), priority=70),
        INTERFACES_TABLE,
    ),
    needs=("poses", "interface_single", "interface_confidence", "ipsae"),
    uses=("partner_factor", "priors"),
    version=4,
    stage="Scoring the interfaces",
    only_if=SEVERAL_CHAINS,
)

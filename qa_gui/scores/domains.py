"""domains.csv: each domain's quality in each model, and whether it can be trusted to lie where it does.

The target is split once, on its best model. A domain then means the same residues in every model, and a large pool
costs little more than a small one.
"""

import numpy as np

from qa_gui.arrays import Array, Floats, Ints
from qa_gui.io import load_readable_pae
from qa_gui.matching import describe_region
from qa_gui.scores.declarations import Column, Table, Track
from qa_gui.scores.quality import expected_pair_errors, ordered_mean
from qa_gui.scores.steps import Output, Step
from qa_gui.scores.subject import PoolSubject, Subject
from qa_gui.structure import NO_DOMAIN, Target, split_domains, superpose

PLACEMENTS = TRUSTED, DOUBTFUL, UNRELIABLE, UNKNOWN = "trusted", "doubtful", "unreliable", "unknown"
_TRUSTED_ERROR, _UNRELIABLE_ERROR = 6.0, 12.0
"""Å."""
_MOST_PAES = 25
"""Only the best models' files are read."""
_LEADERS, _LEADERS_MARGIN = 5, 0.1
"""A domain's place is compared with that in so many of the best models, if their mean local quality is this near the
best one's."""
_FEWEST_FITTED = 10
"""Residues."""
_LETTERS = "123456789"


def _domains(subject: PoolSubject) -> Output:
    target, quality = subject.pool.target, subject.local["quality"]
    merit = np.nansum(quality, axis=1) / len(target)
    voters = subject.shared["references"].indices
    leaders = voters[np.argsort(-merit[voters], kind="stable")[:_LEADERS]]
    leaders = leaders[merit[leaders] >= merit[leaders[0]] - _LEADERS_MARGIN]
    best = subject.entries[leaders[0]]
    numbers = np.full(len(target), NO_DOMAIN)
    numbers[best.model.position] = split_domains(best.model, load_readable_pae(best))
    domains: list[Ints] = [np.flatnonzero(numbers == number) for number in range(numbers.max() + 1)]
    anchors = _anchors(target, domains)

    shape = len(quality), len(domains)
    pae, spread, expected = np.full((3, *shape), np.nan)
    for domain, anchor in anchors.items():
        spread[:, domain] = _spread(subject, leaders, domains[domain], domains[anchor])
    for index in np.argsort(-merit, kind="stable")[: _MOST_PAES if anchors else 0].tolist():
        entry = subject.entries[index]
        errors, means = load_readable_pae(entry), pae
        if errors is None and np.isnan(spread[index]).all():
            errors, means = expected_pair_errors(Subject(entry.model, subject.context)), expected
        if errors is not None:
            for domain, anchor in anchors.items():
                pair = (np.isin(entry.model.position, domains[number]) for number in (domain, anchor))
                means[index, domain] = _mean_between(errors, *pair)

    anchor_numbers = np.array([anchors.get(domain, np.nan) + 1 for domain in range(len(domains))])
    columns = {
        "model": np.arange(len(quality))[:, None],
        "domain": 1 + np.arange(len(domains)),
        "residues": np.array([describe_region(positions, subject.pool.numbering) for positions in domains]),
        "quality": np.column_stack([ordered_mean(subject.context, quality, positions) for positions in domains]),
        "placement": np.where(np.isnan(anchor_numbers), "", _placements(np.fmax.reduce([pae, spread, expected]))),
        "relative_to": anchor_numbers,
        "pae": pae,
        "spread": spread,
        "expected_error": expected,
    }
    is_there = np.column_stack([np.isfinite(quality[:, positions]).any(axis=1) for positions in domains])
    rows = {name: np.broadcast_to(values, shape)[is_there] for name, values in columns.items()}
    track = {"domain": np.where(np.isfinite(quality), numbers.astype(np.int8), np.int8(NO_DOMAIN))}
    if not anchors or len(domains) > len(_LETTERS):
        return Output(tables={"domains": rows})
    about = "The parts that fold as units. Tails and linkers are grey."
    declared = Track("domain", "Domain", about, letters=_LETTERS[: len(domains)], exported=False, priority=35)
    return Output(local=track, tables={"domains": rows}, declared=(declared,))


def _anchors(target: Target, domains: list[Ints]) -> dict[int, int]:
    """For each domain that shares its chain: the largest other one there, from which its place is judged."""
    chains = [target.chain[positions[0]] for positions in domains]
    anchors = {}
    for domain, chain in enumerate(chains):
        if others := [other for other, own in enumerate(chains) if own == chain and other != domain]:
            anchors[domain] = max(others, key=lambda other: len(domains[other]))
    return anchors


def _mean_between(errors: Floats, one: Array, other: Array) -> float:
    """Of (L, L) errors, between two sets of rows, both ways."""
    both = np.append(errors[np.ix_(one, other)], errors[np.ix_(other, one)])
    return float(both.mean()) if len(both) else np.nan


def _spread(subject: PoolSubject, leaders: Ints, domain: Ints, anchor: Ints) -> Floats:
    """(M,), Å: a domain's mean RMSD from its place in the leading models, when all are fitted on its anchor."""
    target, entries = subject.pool.target, subject.entries
    frame = target.spread(entries[leaders[0]].model, entries[leaders[0]].model.ca)[anchor]

    def placed(index: int) -> Floats:
        ca = target.spread(entries[index].model, entries[index].model.ca)
        has = np.isfinite(ca[anchor, 0])
        if has.sum() < _FEWEST_FITTED:
            return np.full_like(ca[domain], np.nan)
        return superpose(ca[anchor][has], frame[has]).apply(ca[domain])

    theirs, spread = np.array([placed(index) for index in leaders]), np.full(len(entries), np.nan)
    names = np.array([entries[index].name for index in leaders])

    def compare(index: int) -> None:
        others = (names != entries[index].name) & (names != entries[index].copy_of)
        squares = ((theirs[others] - placed(index)) ** 2).sum(axis=2)
        counts = np.isfinite(squares).sum(axis=1)
        if counts.any():
            spread[index] = np.sqrt(np.nansum(squares, axis=1)[counts > 0] / counts[counts > 0]).mean()

    subject.for_each(len(entries), compare)
    return spread


def _placements(error: Floats) -> Array:
    """error: the largest that any evidence gives, since each kind can cast doubt."""
    bands = [error < _TRUSTED_ERROR, error < _UNRELIABLE_ERROR, error >= _UNRELIABLE_ERROR]
    return np.select(bands, PLACEMENTS[:3], UNKNOWN)


_TABLE = Table(
    "domains",
    ("domain",),
    (
        Column("domain", "Domain", "A part of a chain that folds as one unit.", digits=0),
        Column("residues", "Residues", "The domain's residues, as --region takes them.", digits=None),
        Column("quality", "Quality", "The mean expected lDDT-CA of its residues, 0 to 1.", "higher", digits=2),
        Column(
            "placement",
            "Placement",
            "Whether it can be trusted to lie where it does, seen from the largest other domain of its chain.",
            digits=None,
        ),
        Column("relative_to", "Seen from", "The largest other domain of its chain.", digits=0),
        Column("pae", "PAE", "The mean PAE between the two domains, in Å.", "lower", digits=1),
        Column("spread", "Spread", "How far the pool's best other models put it from here, in Å.", "lower", digits=1),
        Column(
            "expected_error",
            "Expected error",
            "With no PAE and no other good model: our own estimate of the PAE between the two, in Å.",
            "lower",
            digits=1,
        ),
    ),
)

DOMAINS = Step("domains", "pool", _domains, (_TABLE,), needs=("quality", "references", "priors"), version=2)

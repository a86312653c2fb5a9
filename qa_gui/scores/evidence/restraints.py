"""The steps of `restraints_met`: cross-links, distances and residues known to bind."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from qa_gui.arrays import Array, Bools, Floats, Ints
from qa_gui.errors import OptionError
from qa_gui.io import RestraintList, read_restraints, read_text, split_records
from qa_gui.matching import Pool, region_positions
from qa_gui.problems import Problem
from qa_gui.scores.declarations import EXPERIMENTAL, Column, Table
from qa_gui.scores.evidence.files import blamed_on, stored
from qa_gui.scores.evidence.placing import Placer, Proteins, Restraints, name_parts, parse_protein_chains
from qa_gui.scores.options import SEQUENCE, Option
from qa_gui.scores.steps import Condition, Output, Step
from qa_gui.scores.subject import PoolSubject, TargetSubject
from qa_gui.structure import Target, length
from qa_gui.wording import format_count

RESTRAINTS = Option(
    "restraints",
    "file",
    "cross-links, distances or binding residues to rank with",
    title="Restraint list",
    experiment="Restraints",
)
PROTEINS = Option(
    "proteins",
    "file",
    "the sequences of the proteins that the restraints name",
    title="Proteins' FASTA",
    experiment="Restraints",
    metavar="FASTA",
)
PROTEIN_CHAINS = Option(
    "protein_chains",
    "text",
    "the chain of each protein that the restraints name, as in Rpb1=A,Rpb2=B",
    title="Proteins' chains",
    experiment="Restraints",
    metavar="NAME=A,...",
)
BINDING = Option(
    "binding",
    "text",
    "residues known to bind another chain, as in A:31,A:57",
    title="Binding site",
    experiment="Restraints",
    metavar="A:31,...",
)

_FALSE_SHARES = np.array([0.1, 0.25, 0.5, 1.0])
_FALSE_SHARE_CHANCES = np.array([0.06, 0.1, 0.04, 0.8])
"""How much of a list is false is unknown. The last keeps a list that no model meets beyond chance from counting."""
_SOFTNESS = 0.03
"""The share of its limit over which a restraint goes from met to violated."""
_INDEPENDENT = 10
"""More restraints than this tell of the same few motions, and so count as the square root of their number."""
_SAMPLED_PAIRS = 600
_LEAST_CHANCE = 0.05
_BINDING_CHANCE = 0.25
"""About this share of a chain's surface lies in an interface."""
_MOST_ROWS = 2_000_000
_MOST_PAIRED = 200


def _read(subject: TargetSubject) -> Output:
    path = subject.options["restraints"]
    with blamed_on("restraints"):
        listed, passed_over = read_restraints(path)
    note = f"{format_count(passed_over, 'row')} of {path.name} are mono-links or decoys, and are not used."
    return Output(shared={"restraint_list": listed}, notes=(note,) * bool(passed_over))


def _find_proteins(subject: TargetSubject) -> Output:
    """A title's first word counts before the rest, which may describe one protein by another's name."""
    names = {
        name.strip() for cell in subject.shared["restraint_list"].ends[:, [0, 2]].ravel() for name in cell.split(";")
    }
    paths: list[Path] = [subject.options["proteins"]] if subject.options["proteins"] else []
    paths += [path for path in [subject.options["sequence"]] if path and path.exists()]
    with blamed_on("proteins"):
        records = [record for path in paths for record in split_records(read_text(path)) if record.title]
    by_part: dict[str, set[str]] = {}
    for words in (slice(1), slice(None)):
        found: dict[str, set[str]] = {}
        for record in records:
            for part in name_parts(" ".join(record.title.split()[words])):
                found.setdefault(part, set()).add(record.letters.upper())
        by_part = found | by_part
    sequences = {}
    for name in sorted(names):
        parts = sorted(name_parts(name), key=lambda part: (-len(part), part))
        if telling := [by_part[part] for part in parts if len(by_part.get(part, ())) == 1]:
            (sequences[name],) = telling[0]
    return Output(
        shared={"proteins": Proteins(np.array(list(sequences), str), np.array(list(sequences.values()), str))}
    )


def _place(subject: PoolSubject) -> tuple[Restraints, tuple[Problem, ...]]:
    pool, options = subject.pool, subject.options
    with blamed_on("protein_chains"):
        named = parse_protein_chains(options["protein_chains"], pool.numbering)
    proteins = subject.shared.get("proteins", Proteins(np.zeros(0, str), np.zeros(0, str)))
    placer, problems = Placer(pool.target, pool.numbering, proteins, named), []
    if options["restraints"]:
        placer.add_list(subject.shared["restraint_list"])
        name = options["restraints"].name
        if placer.restraints() is None:
            raise OptionError(f"Nothing in {name} fits these models. {' '.join(placer.left_out())}", "restraints")
        problems = [
            Problem("restraints_left_out", name, f"some are not used. {why}", True) for why in placer.left_out()
        ]
    if options["binding"]:
        if len(pool.target.sequences) == 1:
            raise OptionError("Binding residues need two or more chains, and these models have one.", "binding")
        with blamed_on("binding"):
            for position in region_positions(options["binding"], pool.numbering).tolist():
                placer.add_binding([position], None)
    restraints = placer.restraints()
    assert restraints is not None
    return restraints, tuple(problems)


def _score(subject: PoolSubject) -> Output:
    pool = subject.pool
    restraints, problems = _place(subject)
    distances, chosen, chances = _measure(restraints, pool)
    met = distances <= restraints.limits
    values = {
        "restraints_met": met.mean(axis=1),
        "restraints_likelihood": _log_likelihoods(distances, restraints.limits, chances),
    }
    notes = _two_together(met, [entry.name for entry in pool.entries])
    if not notes and values["restraints_met"].max() < min(chances.mean() + 0.1, 0.5):
        notes = ("No model meets more of the restraints than chance would: they or the models are wrong.",)
    tables = {}
    if distances.size <= _MOST_ROWS:
        tables[_TABLE.name] = _rows(pool, restraints, distances, chosen)
    else:
        notes += (f"{_TABLE.name}.csv is left out, since it would have over {_MOST_ROWS:,} rows.",)
    return Output(values, shared={"restraints": restraints}, tables=tables, problems=problems, notes=notes)


def _measure(restraints: Restraints, pool: Pool) -> tuple[Floats, Ints, Floats]:
    """(M, K) each: as `Restraints.measure`, and the chance of meeting a false one.

    Within a chain that is the model's own, or a collapsed model would gain by meeting everything. Between chains it is
    the pool's typical one, since a pose that brings more residues together is no less likely for that.
    """
    target, shape = pool.target, (len(pool), len(restraints))
    distances, chosen, chances = np.empty(shape, np.float32), np.empty(shape, np.int32), np.empty(shape, np.float32)
    ends = target.chain[restraints.pairs]
    across = np.logical_and.reduceat(ends[:, 0] != ends[:, 1], restraints.starts)
    samples = [(across == kind, _random_links(target, across=kind)) for kind in np.unique(across).tolist()]
    reach = restraints.limits * (1 + _SOFTNESS)
    for index, entry in enumerate(pool.entries):
        ca = target.spread(entry.model, entry.model.ca)
        distances[index], chosen[index] = restraints.measure(ca)
        for columns, (first, second) in samples:
            lengths = np.sort(length(ca[first] - ca[second]))
            chances[index, columns] = lengths.searchsorted(reach[columns]) / max(1, lengths.searchsorted(np.inf))
    chances = np.where(across, np.median(chances, axis=0), chances).clip(min=_LEAST_CHANCE)
    return distances, chosen, np.where(restraints.binding, _BINDING_CHANCE, chances)


def _random_links(target: Target, *, across: bool) -> Ints:
    """(2, n) positions, between chains or within one."""
    rng = np.random.default_rng(0)
    first = rng.integers(len(target), size=_SAMPLED_PAIRS)
    start, size = target.starts[target.chain[first]], np.diff(target.starts)[target.chain[first]]
    second = start + size + rng.integers(len(target) - size) if across else start + rng.integers(size)
    return np.array([first, second % len(target)])


def _log_likelihoods(distances: Floats, limits: Floats, chances: Floats) -> Floats:
    """(M,) from (M, K): the log of how much likelier the restraints are if the model is right than if they are noise.

    A violation costs a bounded amount, since that restraint may be false. A missing residue is a violation.
    """
    slack = np.nan_to_num((1 - distances / limits) / _SOFTNESS + 1, nan=-np.inf)
    ratios = (1 + np.tanh(slack / 2)) / 2 / chances
    weight = min(1, np.sqrt(_INDEPENDENT / len(limits)))
    given_share = [weight * np.log((1 - false) * ratios + false).sum(axis=1) for false in _FALSE_SHARES]
    return np.logaddexp.reduce(np.array(given_share) + np.log(_FALSE_SHARE_CHANCES)[:, None], axis=0)


def _two_together(met: Bools, names: list[str]) -> tuple[str, ...]:
    """A sentence where two models meet all the restraints, or clearly more than any one does."""
    counts, total = met.sum(axis=1), met.shape[1]
    distinct = np.unique(np.packbits(met, axis=1), axis=0, return_index=True)[1]
    leaders = distinct[np.lexsort([distinct, -counts[distinct]])][:_MOST_PAIRED]
    missed = (~met).astype(np.float32)
    together = total - missed[leaders] @ missed[distinct].T
    one, other = np.unravel_index(together.argmax(), together.shape)
    both, alone = int(together[one, other]), int(counts.max())
    if both == alone or (both < total and both - alone < max(3, 0.15 * total)):
        return ()
    pair = f"{names[leaders[one]]} and {names[distinct[other]]} together"
    amount = "do" if both == total else f"meet {both} of {total}, and the best alone {alone}"
    return (f"No one model meets all the restraints, but {pair} {amount}: the sample may hold two states.",)


def _rows(pool: Pool, restraints: Restraints, distances: Floats, chosen: Ints) -> dict[str, Array]:
    numbering, (models, columns) = pool.numbering, np.indices(distances.shape).reshape(2, -1)
    chains = np.array(numbering.chain_names)[numbering.chain]
    numbers = np.array([f"{number}{code}" for number, code in zip(numbering.number, numbering.insertion, strict=True)])
    first, second = restraints.pairs[chosen.ravel()].T
    return {
        "model": models,
        "restraint": columns + 1.0,
        "chain1": chains[first],
        "residue1": numbers[first],
        "chain2": chains[second],
        "residue2": numbers[second],
        "max_distance": restraints.limits[columns],
        "distance": distances.ravel().astype(float),
        "met": (distances <= restraints.limits).ravel().astype(float),
    }


_END = Column("", "", "With the copies of a chain paired as suits this model best.", digits=None)
_TABLE = Table(
    "restraint_distances",
    ("restraint",),
    (
        Column("restraint", "Restraint", "Its number among those that are used.", digits=0),
        *(
            replace(_END, name=f"{part}{end}", title=f"{part.title()} {end}")
            for end in "12"
            for part in ("chain", "residue")
        ),
        Column("max_distance", "Limit", "From CA to CA, in Å.", digits=1),
        Column(
            "distance", "Distance", "From CA to CA, in Å. Empty where the model lacks a residue.", "lower", digits=1
        ),
        Column("met", "Met", "1 if the distance is within the limit.", "higher", digits=0),
    ),
)
_HAS_LIST = Condition(lambda pool, options: bool(options["restraints"]), "--restraints")

READ_RESTRAINTS = Step(
    "restraint_list",
    "target",
    _read,
    (stored("restraint_list", RestraintList),),
    options=(RESTRAINTS,),
    version=1,
    only_if=_HAS_LIST,
)
FIND_PROTEINS = Step(
    "restraint_proteins",
    "target",
    _find_proteins,
    (stored("proteins", Proteins),),
    needs=("restraint_list",),
    options=(PROTEINS, SEQUENCE),
    version=1,
    only_if=_HAS_LIST,
)
SCORE_RESTRAINTS = Step(
    "restraints",
    "pool",
    _score,
    gives=(
        Column(
            "restraints_met",
            "Restraints met",
            "The share of your restraints that it meets.",
            "higher",
            EXPERIMENTAL,
            2,
            3,
        ),
        _TABLE,
        stored("restraints", Restraints),
    ),
    needs=("restraint_list", "restraint_proteins"),
    options=(RESTRAINTS, PROTEIN_CHAINS, BINDING),
    version=2,
    only_if=Condition(lambda pool, options: bool(options["restraints"] or options["binding"]), "--restraints"),
    always=True,
)

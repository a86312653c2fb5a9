"""What the quality estimates are fitted on: models of a target, with their evidence and their truth.

The evidence is too large for memory. It is kept in the work folder, a row for each residue, and read as it is needed.
"""

import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np
from numpy.random import Generator

from qa_gui.arrays import Array, Bools, Floats, Ints
from qa_gui.dev.training.alterations import Kind, alter, shuffled, trimmed
from qa_gui.dev.training.data import NativeChain, Workspace
from qa_gui.dev.training.esm_cache import embedder
from qa_gui.dev.training.pools import LabelledPool, cached_context, labelled_pools, unlabelled_chains
from qa_gui.modelling import Templates, damaged_model, homology_model, whole_backbone, wrong_fold
from qa_gui.progress import Progress
from qa_gui.scores import Context, Subject
from qa_gui.scores.quality import confidence_evidence, expected_order, model_evidence, target_evidence
from qa_gui.sequence import Predictor, priors_from
from qa_gui.storage import atomic_file, read_arrays, write_arrays
from qa_gui.structure import Model, Target, compare, length, shared_rows, trace_frames

MOST_MODELS = 80
GENERATED_TARGETS = 1200
LONGEST_GENERATED = 260
BUILTIN_SHARE = 0.35
"""Of the generated targets."""
SHUFFLED_SHARE = 0.25
"""Of the labelled pools: those that also give a model under a shuffled sequence."""
LARGEST_SPAN_ERROR = 30.0
"""Å."""
NO_FOLD = -1


@dataclass(frozen=True, eq=False)
class Specimen:
    kind: Kind
    model: Model
    original: int = -1
    """For an altered copy, the index of what it was made from."""
    plddt: Floats | None = None
    """(N,), on the target's positions."""
    from_error: bool = False
    gdt_ts: float = np.nan
    """For where there is no native."""


@dataclass(frozen=True, eq=False)
class Examples:
    """K models of one target of N positions, judged with one source of priors. NaN marks what is absent or unknown."""

    path: Path
    group: str
    """The set that it is reported with."""
    predictor: Predictor
    fold: int
    weight: float
    kinds: Ints
    originals: Ints
    gdt_ts: Floats
    given: Bools
    """(K, 2): whether a model has side chains, and its predictor's confidence."""
    ca: Floats
    """(K, N, 3)."""
    anchors: Ints
    lddt: Floats
    placed: Floats
    """(K, N) each: the true lDDT-CA, and the share of GDT_TS's thresholds that are met."""
    ordered: Floats
    """(N,), as predicted."""
    starts: Ints
    """(K + 1,): each model's first row."""

    @property
    def shares(self) -> Floats:
        return self.ordered / self.ordered.sum()

    def rows(self, chosen: Iterable[int]) -> list[Array]:
        """For each of these models, the records of its residues."""
        records = np.load(self.path, mmap_mode="r")
        return [records[self.starts[k] : self.starts[k + 1]] for k in chosen]


def labelled_examples(workspace: Workspace, progress: Progress) -> list[Examples]:
    """Each pool's real models, its native and some altered copies, with each of its sources of priors."""
    pools, found = labelled_pools(workspace, progress), []
    for done, pool in enumerate(pools):
        progress("Gathering the pools' evidence", done, len(pools))
        group = pool.folder.parent.name
        for predictor in pool.predictors:
            make = partial(_pool_specimens, workspace, pool, predictor)
            found.append(_examples(workspace, pool.name, group, predictor, pool.fold, pool.weight, make))
        rng = _generator(pool.name)
        if rng.random() < SHUFFLED_SHARE and len(pool.sequence) <= LONGEST_GENERATED:
            predictor = pool.predictors[rng.integers(len(pool.predictors)) * (rng.random() < 0.5)]
            make = partial(_shuffled_specimens, workspace, pool, predictor)
            found.append(_examples(workspace, f"shuffled/{pool.name}", "shuffled", predictor, pool.fold, 0.4, make))
    return found


def generated_examples(workspace: Workspace, progress: Progress) -> list[Examples]:
    """Natives that have no real models, each with decoys of ours. Those with a relative come first."""
    chains = [chain for chain in unlabelled_chains(workspace, progress) if 50 <= chain.residues <= LONGEST_GENERATED]
    by_name = {chain.path.stem: chain for chain in workspace.natives()}
    relatives = {chain.path.stem: by_name[chain.relative] for chain in workspace.homologs() if chain.relative}
    relatives |= {chain.relative: chain for chain in workspace.homologs() if chain.relative}
    chains = [chains[k] for k in np.random.default_rng(0).permutation(len(chains))]
    chains.sort(key=lambda chain: (chain.path.stem not in relatives, chain.breaks > 0))
    templates = cache(lambda: Templates(chain.read() for chain in chains[::-1][:200]))
    found = []
    for done, chain in enumerate(chains[:GENERATED_TARGETS]):
        progress("Generating decoys", done, min(GENERATED_TARGETS, len(chains)))
        name, rng = f"generated/{chain.path.stem}", _generator(chain.path.stem)
        predictor: Predictor = "builtin" if rng.random() < BUILTIN_SHARE else "esm"
        make = partial(_generated_specimens, workspace, chain, relatives.get(chain.path.stem), templates, predictor)
        found.append(_examples(workspace, name, "generated", predictor, 0 if chain.held_out else NO_FOLD, 1, make))
    return found


_Made = tuple[Context, Model | None, Iterable[Specimen]]
"""A target with its priors, its native and its models."""


def _generator(name: str) -> Generator:
    return np.random.default_rng(zlib.crc32(name.encode()))


def _examples(
    workspace: Workspace,
    name: str,
    group: str,
    predictor: Predictor,
    fold: int,
    weight: float,
    make: Callable[[Generator], _Made],
) -> Examples:
    path = workspace.work / f"examples_{predictor}" / f"{name}.npz"
    if not path.exists():
        records, arrays = _describe(*make(_generator(f"{name} {predictor}")))
        with atomic_file(path.with_suffix(".npy")) as file:
            np.save(file, records)
        write_arrays(path, arrays, compress=False)
    return Examples(path.with_suffix(".npy"), group, predictor, fold, weight, **read_arrays(path))


def _pool_specimens(workspace: Workspace, labelled: LabelledPool, predictor: Predictor, rng: Generator) -> _Made:
    pool, truth = labelled.read()
    specimens, native = [], pool.native
    for index in np.sort(rng.permutation(len(truth))[: MOST_MODELS if predictor == "esm" else MOST_MODELS // 3]):
        entry = pool.entries[index]
        plddt = None if entry.plddt is None else pool.target.spread(entry.model, entry.plddt)
        specimens.append(Specimen(Kind.REAL, entry.model, -1, plddt, entry.b_kind == "error", truth[index]))
    if native is not None:
        real = len(specimens)
        specimens.append(Specimen(Kind.NATIVE, native))
        for _ in range(2 + (real > 4) + (real > 9) if predictor == "esm" else 1):
            original = real if rng.random() < 0.2 else int(rng.integers(real))
            kind, model = alter(specimens[original].model, native, rng)
            specimens.append(replace(specimens[original], kind=kind, model=model, original=original))
    return cached_context(workspace, labelled.sequence, predictor), native, specimens


def _shuffled_specimens(workspace: Workspace, pool: LabelledPool, predictor: Predictor, rng: Generator) -> _Made:
    """Whatever such a sequence does, it is no more like this fold than the fold is like itself out of register."""
    model = shuffled(pool.read()[0].entries[0].model, rng)
    native = replace(model, xyz=np.roll(model.xyz[::-1], len(model) // 3, axis=0))
    return cached_context(workspace, model.sequence, predictor), native, [Specimen(Kind.SHUFFLED, model)]


def _generated_specimens(
    workspace: Workspace,
    chain: NativeChain,
    relative: NativeChain | None,
    templates: Callable[[], Templates],
    predictor: Predictor,
    rng: Generator,
) -> _Made:
    native = chain.read()
    target = Target((native.sequence,))
    whole = whole_backbone(native)

    def specimens() -> Iterator[Specimen]:
        yield Specimen(Kind.NATIVE, native)
        if len(whole) < len(native) / 2:
            return
        first = damaged_model(whole, templates(), rng, rng.uniform() ** 2)
        if relative is not None and rng.random() < 0.75:
            second = homology_model(whole, relative.read(), templates(), rng, rng.uniform() ** 3)
        elif rng.random() < 0.5:
            second = wrong_fold(whole, templates(), rng)
        else:
            second = damaged_model(whole, templates(), rng, rng.uniform(0, 0.3))
        yield from (Specimen(Kind.GENERATED, first), Specimen(Kind.GENERATED, second))
        if rng.random() < 0.6:
            # Natives have gaps and few models do, so gaps would otherwise pass for a sign of accuracy.
            original = int(rng.integers(2))
            yield Specimen(Kind.TRIMMED, trimmed((first, second)[original], native, rng), 1 + original)
        else:
            yield Specimen(*alter(native, native, rng), 0)

    return Context(target, {"priors": priors_from(target, embedder(workspace, predictor))}), native, specimens()


def _describe(context: Context, native: Model | None, specimens: Iterable[Specimen]) -> tuple[Array, dict[str, Array]]:
    target, ordered, records, summaries = context.target, context.once(expected_order), [], []
    for specimen in specimens:
        model = specimen.model
        evidence = model_evidence(Subject(model, context))
        anchors = evidence.pop("anchors")[0]
        truth = _truth(model, native, anchors)
        plddt = None if specimen.plddt is None else specimen.plddt[model.position]
        fields = evidence | {name: values[model.position] for name, values in context.once(target_evidence).items()}
        fields |= {
            "confidence": confidence_evidence(plddt, specimen.from_error, len(model)),
            "position": model.position,
        }
        summaries.append(
            {"kinds": specimen.kind, "originals": specimen.original, "gdt_ts": truth.pop("gdt_ts", specimen.gdt_ts)}
            | {
                "given": (model.has_side_chains, plddt is not None),
                "ca": target.spread(model, model.ca),
                "anchors": anchors,
            }
            | {name: target.spread(model, truth[name]) for name in ("lddt", "placed")}
        )
        fields |= truth
        records.append(np.empty(len(model), [(name, np.float16, values.shape[1:]) for name, values in fields.items()]))
        for name, values in fields.items():
            records[-1][name] = values
    arrays = {name: np.array([summary[name] for summary in summaries]) for name in summaries[0]}
    return np.concatenate(records), arrays | {"ordered": ordered, "starts": np.cumsum([0, *map(len, records)])}


def _truth(model: Model, native: Model | None, anchors: Ints) -> dict[str, Array]:
    span_errors = np.full((len(model), len(anchors)), np.nan)
    if native is None:
        return {"lddt": span_errors[:, 0], "placed": span_errors[:, 0], "span_errors": span_errors}
    true = compare(model, native)
    placed = np.where(np.isnan(true.residue_lddt), np.nan, (true.gdt_errors[:, 1:] <= [1, 2, 4, 8]).mean(axis=1))
    rows, native_rows = shared_rows(model, native)
    ca, axes = np.full((len(model), 3), np.nan), np.full((len(model), 3, 3), np.nan)
    ca[rows], inner = native.ca[native_rows], native.linked & np.roll(native.linked, -1)
    axes[rows] = np.where(inner[:, None, None], trace_frames(native), np.nan)[native_rows]
    own, right = (
        np.einsum("nax,ayx->nay", points[:, None] - points[anchors], frames[anchors])
        for points, frames in ((model.ca, trace_frames(model)), (ca, axes))
    )
    span_errors = np.log1p(length(own - right).clip(max=LARGEST_SPAN_ERROR))
    return {"gdt_ts": np.float32(true.gdt_ts), "lddt": true.residue_lddt, "placed": placed, "span_errors": span_errors}

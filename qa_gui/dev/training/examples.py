"""What the quality estimates are fitted on: each labelled pool's models and altered copies, with evidence and truth."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from qa_gui.arrays import Array, Bools, Floats, Ints
from qa_gui.dev.training.data import Workspace
from qa_gui.dev.training.pools import LabelledPool, cached_context
from qa_gui.io import Entry
from qa_gui.matching import Pool
from qa_gui.scores import Subject
from qa_gui.scores.quality import chain_evidence
from qa_gui.sequence import Predictor
from qa_gui.storage import read_arrays, write_arrays
from qa_gui.structure import CA, CB, SLOTS, Model, compare, lddt

MOST_MODELS = 140
NATIVE_WEIGHT = 0.4


class Kind(IntEnum):
    REAL = 0
    NATIVE = 1
    BACKBONE = 2
    TRACE = 3
    PARTIAL = 4


@dataclass(frozen=True, eq=False)
class Examples:
    """K models of one target of N positions, judged with one source of priors. NaN marks what is absent or unknown."""

    pool: LabelledPool
    predictor: Predictor
    kinds: Ints
    features: Floats
    """(K, N, features)."""
    ca: Floats
    plddt: Floats
    """(K, N)."""
    from_error: Bools
    """(K,): whether the pLDDT was converted from an error in Å."""
    lddt: Floats
    placed: Floats
    gdt_ts: Floats
    ordered: Floats
    """(N,), as predicted."""
    seen: Bools
    """(N,): the native's residues."""

    @property
    def originals(self) -> Ints:
        """(K,): the real model that each example was made from. It comes just before its altered copies."""
        return np.maximum.accumulate(np.arange(len(self.kinds)) * (self.kinds == Kind.REAL))

    @property
    def weight(self) -> float:
        return NATIVE_WEIGHT / self.pool.relatives**0.5 if self.kinds[0] == Kind.NATIVE else self.pool.weight


def load_examples(workspace: Workspace, labelled: LabelledPool, predictor: Predictor) -> list[Examples]:
    """The pool's models and, for some pools, its native by itself.

    Ranked among the models, a native teaches the marks of crystal structures, and real pools are then ranked worse.
    """
    path = workspace.work / f"examples_{predictor}" / f"{labelled.name}.npz"
    if not path.exists():
        write_arrays(path, _make_examples(workspace, labelled, predictor), compress=False)
    stored = read_arrays(path)
    shared, native = {name: stored.pop(name) for name in ("ordered", "seen")}, stored["kinds"] == Kind.NATIVE
    parts = [{name: array[rows] for name, array in stored.items()} for rows in (~native, native) if rows.any()]
    return [Examples(labelled, predictor, **part, **shared) for part in parts]


def _make_examples(workspace: Workspace, labelled: LabelledPool, predictor: Predictor) -> dict[str, Array]:
    context = cached_context(workspace, labelled.sequence, predictor)
    (pool, truth), target = labelled.read(), context.target
    rng = np.random.default_rng(zlib.crc32(f"{labelled.name} {predictor}".encode()))
    rows = []
    for kind, entry, gdt_ts in _variants(pool, truth, rng):
        model, unknown = entry.model, np.full(len(entry.model), np.nan)
        kept = placed = unknown
        if pool.native is not None:
            true = compare(model, pool.native)
            kept, gdt_ts = true.residue_lddt, true.gdt_ts
            placed = np.where(np.isnan(kept), np.nan, (true.gdt_errors[:, 1:] <= [1, 2, 4, 8]).mean(axis=1))
        [chain] = chain_evidence(Subject(model, context))
        local = {"plddt": unknown if entry.plddt is None else entry.plddt, "lddt": kept, "placed": placed}
        rows.append(
            {"kinds": kind, "features": chain.features.astype(np.float16), "ca": chain.ca, "gdt_ts": np.float32(gdt_ts)}
            | {name: target.spread(model, values) for name, values in local.items()}
            | {"from_error": entry.b_kind == "error"}
        )
    seen = np.isin(np.arange(len(target)), pool.native.position) if pool.native else np.ones(len(target), bool)
    return {name: np.array([row[name] for row in rows]) for name in rows[0]} | {"ordered": chain.ordered, "seen": seen}


def _variants(pool: Pool, truth: Floats, rng: np.random.Generator) -> Iterator[tuple[Kind, Entry, float]]:
    """Atoms and residues are taken out of some models, so that the estimates stay calibrated for such models."""
    share = min(1, 10 / len(pool.entries)) / 8
    for index in np.sort(rng.permutation(len(pool.entries))[:MOST_MODELS]):
        entry, gdt_ts = pool.entries[index], truth[index]
        model = entry.model
        yield Kind.REAL, entry, gdt_ts
        if model.has_side_chains and rng.random() < share:
            kept = np.arange(SLOTS) < rng.choice([CB, CB + 1])
            yield Kind.BACKBONE, replace(entry, model=_with_slots(model, kept)), gdt_ts
        if model.has_backbone and rng.random() < share:
            yield Kind.TRACE, replace(entry, model=_with_slots(model, np.arange(SLOTS) == CA)), gdt_ts
        if pool.native is not None and rng.random() < 3 * share:
            yield Kind.PARTIAL, replace(entry, model=_trimmed(model, pool.native, rng)), np.nan
    if pool.native is not None and rng.random() < 0.5:
        yield Kind.NATIVE, Entry("native", pool.native), 1


def _trimmed(model: Model, native: Model, rng: np.random.Generator) -> Model:
    """Without an end, a segment or, as if to look better, its worst residues."""
    size: int = max(1, int(len(model) * np.exp(rng.uniform(np.log(0.04), np.log(0.6)))))
    if rng.random() < 0.5:
        local = np.nan_to_num(lddt(model, native).residues) + rng.normal(0, 0.04, len(model))
        return model.take(np.sort(np.argsort(local)[size:]))
    start = rng.choice([0, len(model) - size, int(rng.integers(len(model) - size))])
    return model.take(np.delete(np.arange(len(model)), np.arange(start, start + size)))


def _with_slots(model: Model, kept: Bools) -> Model:
    return replace(model, xyz=model.xyz * kept[:, None], present=model.present & kept)

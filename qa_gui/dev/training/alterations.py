"""Copies of a model, changed as users and programs change them or so as to mislead. Each gets its true label."""

from collections.abc import Callable
from dataclasses import replace
from enum import IntEnum

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from qa_gui.arrays import Floats, Ints
from qa_gui.modelling import pack_side_chains, relax, whole_backbone
from qa_gui.structure import CB, SLOTS, Model, lddt, unit, with_backbone


class Kind(IntEnum):
    REAL = 0
    NATIVE = 1
    GENERATED = 2
    RELAXED = 3
    TRIMMED = 4
    SHAVED = 5
    MIRRORED = 6
    MOVED = 7
    WARPED = 8
    SHUFFLED = 9


LESSENED = (Kind.TRIMMED, Kind.SHAVED)
"""These lack some evidence that their original has, and must not gain by it."""


def relaxed(model: Model, native: Model, rng: Generator) -> Model:
    """The same fold with the marks of another program: other bond lengths, and maybe other rotamers."""
    model = whole_backbone(with_backbone(model))
    repack = not model.has_side_chains or rng.random() < 0.5
    return relax(
        pack_side_chains(model) if repack else model, hold=rng.uniform(0.1, 1), steps=int(rng.integers(30, 100))
    )


def trimmed(model: Model, native: Model, rng: Generator) -> Model:
    """Without an end, a segment or, as if to look better, its worst residues."""
    size = max(1, int(len(model) * np.exp(rng.uniform(np.log(0.02), np.log(0.6)))))
    if rng.random() < 0.6:
        return model.take(np.sort(_worst_first(model, native, rng)[size:]))
    start = rng.choice([0, len(model) - size, int(rng.integers(len(model) - size))])
    return model.take(np.delete(np.arange(len(model)), np.arange(start, start + size)))


def shaved(model: Model, native: Model, rng: Generator) -> Model:
    """Without the side chains of its worst residues."""
    present = model.present.copy()
    present[_worst_first(model, native, rng)[: int(len(model) * rng.uniform(0.05, 0.45))]] &= np.arange(SLOTS) <= CB
    return replace(model, xyz=model.xyz * present[..., None], present=present)


def mirrored(model: Model, native: Model, rng: Generator) -> Model:
    return _with_xyz(model, model.xyz * [-1, 1, 1])


def moved(model: Model, native: Model, rng: Generator) -> Model:
    """With one part torn away from the rest, or swung about the residue that joins them."""
    cut, xyz = int(len(model) * rng.uniform(0.15, 0.85)), model.xyz.copy()
    if rng.random() < 0.6:
        away = unit(model.ca[cut:].mean(axis=0) - model.ca[:cut].mean(axis=0)) + rng.normal(0, 0.3, 3)
        xyz[cut:] += unit(away) * np.exp(rng.uniform(np.log(4), np.log(50)))
    else:
        turn = Rotation.from_rotvec(unit(rng.normal(size=3)) * rng.uniform(0.3, 2.5)).as_matrix()
        xyz[cut:] = (xyz[cut:] - model.ca[cut]) @ turn + model.ca[cut]
    return _with_xyz(model, xyz)


def warped(model: Model, native: Model, rng: Generator) -> Model:
    """With residues shifted by up to a few Å, smoothly along the chain."""
    shifts = smooth_shifts(len(model), rng) * np.exp(rng.uniform(np.log(0.3), np.log(4)))
    return _with_xyz(model, model.xyz + shifts[:, None])


def smooth_shifts(residues: int, rng: Generator) -> Floats:
    """(residues, 3), with a mean square length of 1."""
    shifts = gaussian_filter1d(rng.normal(size=(residues, 3)), rng.uniform(2, 12), axis=0)
    return shifts / np.sqrt(np.square(shifts).sum(axis=1).mean())


def shuffled(model: Model, rng: Generator) -> Model:
    """The same backbone under a sequence that cannot fold into it, with or without side chains."""
    present = model.present & (np.arange(SLOTS) < CB)
    bare = replace(model, types=rng.permutation(model.types), xyz=model.xyz * present[..., None], present=present)
    bare = replace(bare, position=np.arange(len(model), dtype=np.int32))
    return pack_side_chains(with_backbone(bare)) if rng.random() < 0.5 else bare


def _worst_first(model: Model, native: Model, rng: Generator) -> Ints:
    return np.argsort(np.nan_to_num(lddt(model, native).residues) + rng.normal(0, 0.04, len(model)))


def _with_xyz(model: Model, xyz: Floats) -> Model:
    return replace(model, xyz=(xyz * model.present[..., None]).astype(np.float32))


ALTERATIONS: dict[Kind, tuple[Callable[[Model, Model, Generator], Model], float]] = {
    Kind.RELAXED: (relaxed, 0.24),
    Kind.TRIMMED: (trimmed, 0.3),
    Kind.SHAVED: (shaved, 0.05),
    Kind.MIRRORED: (mirrored, 0.08),
    Kind.MOVED: (moved, 0.19),
    Kind.WARPED: (warped, 0.14),
}
"""Each takes a model and its native, and is drawn with this chance."""


def alter(model: Model, native: Model, rng: Generator) -> tuple[Kind, Model]:
    kind = list(ALTERATIONS)[rng.choice(len(ALTERATIONS), p=[chance for _, chance in ALTERATIONS.values()])]
    return kind, ALTERATIONS[kind][0](model, native, rng)

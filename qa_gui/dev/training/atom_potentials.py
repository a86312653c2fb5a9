"""Deriving DFIRE, RAPDF, RW and GOAP's angle tables from the atom pairs of natives."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Array, Floats, Ints
from qa_gui.dev.training.data import Workspace
from qa_gui.progress import Progress
from qa_gui.scores.energies import (
    ANGLE_BINS,
    ANGLE_UNIT,
    DISTANCE_SHAPE,
    DISTANCE_STEP,
    DISTANCE_UNIT,
    HIGHEST_ENERGY,
    TYPE_PAIRS,
    AtomPairs,
    empty_angle_table,
)
from qa_gui.storage import save_parameters
from qa_gui.structure import ATOM_NAMES, ATOM_TYPES, RESIDUE_NAMES, Model

WORST_RESOLUTION = 2.0

DFIRE_EDGES = np.concatenate([[0], np.arange(2, 8, 0.5), np.arange(8, 16)])
DFIRE_EXPONENT = 1.61
RAPDF_EDGES = np.concatenate([[0], np.arange(3, 21)])
RW_EDGES = np.arange(0, 16, DISTANCE_STEP)
RW_SQUARED_STEP = 460.0
"""Å²: the squared Kuhn length of RW's reference chain."""
RW_TWINS = {
    "ARG": {"NH2": "NH1"},
    "ASP": {"OD2": "OD1"},
    "GLU": {"OE2": "OE1"},
    "LEU": {"CD2": "CD1"},
    "PHE": {"CD2": "CD1", "CE2": "CE1"},
    "TYR": {"CD2": "CD1", "CE2": "CE1"},
    "VAL": {"CG2": "CG1"},
}
ANGLE_PSEUDOCOUNT = 2.0
_SWAPPED_ANGLES = [2, 3, 0, 1, 4]


@dataclass(frozen=True, eq=False)
class PairCounts:
    """Each array's rows are `TYPE_PAIRS`."""

    distances: Ints
    random_walk: Floats
    """The counts that RW's reference state expects in its bins."""
    angles: Ints


def sharp_natives(workspace: Workspace, stage: str, progress: Progress, *, whole: bool = False) -> Iterator[Model]:
    """The natives whose resolution places side chains well; with `whole`, less the domains cut out of a chain."""
    chains = [chain for chain in workspace.natives() if chain.resolution <= WORST_RESOLUTION]
    chains = [chain for chain in chains if not (whole and chain.cut_out)]
    for done, chain in enumerate(chains):
        progress(stage, done, len(chains))
        yield chain.read()


def random_walk_density(distances: Floats, residues: int) -> Floats:
    """Up to a factor, the density of distances from one end of a freely jointed chain to its other joints."""
    steps = np.arange(1, residues + 1)[:, None]
    return distances**2 * (steps**-1.5 * np.exp(-1.5 * distances**2 / (steps * RW_SQUARED_STEP))).sum(axis=0)


def count_pairs(natives: Iterable[Model]) -> PairCounts:
    distances = np.zeros(DISTANCE_SHAPE, np.int64)
    angles, angle_cells = empty_angle_table(np.int32)
    centres = _centres(RW_EDGES)
    random_walk = np.zeros((len(distances), len(centres)))
    outermost = distances[:, len(centres) - 1]
    for native in natives:
        before = outermost.copy()
        pairs = AtomPairs(native)
        pairs.distances(distances, counting=True)
        pairs.angles(angles, counting=True)
        density = random_walk_density(centres, len(native))
        random_walk += np.outer(outermost - before, density / density[-1])
    return PairCounts(distances, random_walk, angle_cells)


def dfire_table(counts: PairCounts) -> Floats:
    observed = _rebinned(_both_orders(counts.distances), DFIRE_EDGES)
    volume = _centres(DFIRE_EDGES) ** DFIRE_EXPONENT * np.diff(DFIRE_EDGES)
    return _table(observed, observed[..., -1:] * volume / volume[-1], DFIRE_EDGES)


def rapdf_table(counts: PairCounts) -> Floats:
    observed = _rebinned(_both_orders(counts.distances), RAPDF_EDGES) + 1
    any_types = observed.sum(axis=(0, 1)) / observed.sum()
    return _table(observed, observed.sum(axis=2, keepdims=True) * any_types, RAPDF_EDGES)


def rw_table(counts: PairCounts) -> Floats:
    names = np.array(
        [
            f"{residue} {RW_TWINS.get(residue, {}).get(atom, atom)}"
            for residue, atoms in zip(RESIDUE_NAMES, ATOM_NAMES, strict=True)
            for atom in atoms
        ]
    )
    twins = (names[:, None] == names).astype(float)
    observed, expected = (
        np.einsum("ab,bcr,cd->adr", twins, _both_orders(values), twins, optimize=True)
        for values in (_rebinned(counts.distances, RW_EDGES), counts.random_walk)
    )
    return _table(observed, expected, RW_EDGES)


def angle_table(counts: PairCounts) -> Floats:
    """GOAP's log-odds of each angle's bin, given both atom types and the distance, against an even spread."""
    square = _square(counts.angles)
    first, second = TYPE_PAIRS
    observed = (counts.angles + square[second, first][:, :, _SWAPPED_ANGLES]).astype(np.float32) + ANGLE_PSEUDOCOUNT
    return -np.log(observed * ANGLE_BINS / observed.sum(axis=3, keepdims=True))


def derive_tables(counts: PairCounts) -> dict[str, Array]:
    """The tables as they are stored."""
    distances = {"dfire": dfire_table(counts), "rapdf": rapdf_table(counts), "rw": rw_table(counts)}
    tables = {name: np.rint(table / DISTANCE_UNIT).astype(np.int16) for name, table in distances.items()}
    return {**tables, "angles": np.rint(angle_table(counts) / ANGLE_UNIT).astype(np.int8)}


def fit(workspace: Workspace, progress: Progress) -> None:
    save_parameters("atom_pairs", derive_tables(count_pairs(sharp_natives(workspace, "Counting atom pairs", progress))))


def _centres(edges: Floats) -> Floats:
    return (edges[:-1] + edges[1:]) / 2


def _square(values: Array) -> Array:
    square = np.zeros((ATOM_TYPES, ATOM_TYPES, *values.shape[1:]), values.dtype)
    square[TYPE_PAIRS] = values
    return square


def _both_orders(values: Array) -> Array:
    """(167, 167, bins), symmetric."""
    square = _square(values)
    return square + square.swapaxes(0, 1)


def _steps(edges: Floats) -> Ints:
    return np.rint(edges / DISTANCE_STEP).astype(int)


def _rebinned(counts: Array, edges: Floats) -> Array:
    return np.add.reduceat(counts, _steps(edges), axis=-1)[..., :-1]


def _table(observed: Array, expected: Floats, edges: Floats) -> Floats:
    """Log-odds of (167, 167, bins) counts, laid out as DISTANCE_SHAPE, with 0 past the last edge."""
    odds = np.divide(observed, expected, out=np.ones(observed.shape), where=expected > 0)
    energies = -np.log(odds.clip(np.exp(-HIGHEST_ENERGY), np.exp(HIGHEST_ENERGY)))
    table = np.zeros(DISTANCE_SHAPE)
    table[:, : _steps(edges)[-1]] = energies[TYPE_PAIRS].repeat(np.diff(_steps(edges)), axis=1)
    return table

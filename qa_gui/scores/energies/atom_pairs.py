"""A model's neighbouring atom pairs, for summing tables over them or for counting them into tables.

Residues are visited in the order of their types. A table then needs only the pairs of atom types whose first residue
type is not after the second, and it is read from front to back, which suits the cache.
"""

from collections.abc import Callable

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.scores.energies import pair_kernels
from qa_gui.scores.energies.atom_frames import atom_frames
from qa_gui.scores.energies.pair_kernels import ANGLE_REACH, CELL_ROWS, DISTANCE_REACH
from qa_gui.structure import ATOM_TYPE, ATOM_TYPES, HAS_SLOT, Model, residue_pairs

_RESIDUE_OF_TYPE = np.nonzero(HAS_SLOT)[0]
_TABULATED = _RESIDUE_OF_TYPE[:, None] <= _RESIDUE_OF_TYPE
TYPE_PAIRS = np.nonzero(_TABULATED)
"""The first and the second atom type of each row of a table."""
_PAIR_ROWS = (_TABULATED.sum(axis=1).cumsum() - ATOM_TYPES).astype(np.int32)
"""The row of types a and b is _PAIR_ROWS[a] + b."""

DISTANCE_SHAPE = (len(TYPE_PAIRS[0]), pair_kernels.DISTANCE_CELLS)
ANGLE_SEPARATION = 7
"""GOAP's angles count for residues at least this far apart in sequence."""


def separation(model: Model, rows: Ints) -> Ints:
    """How far apart (2, n) rows are in the sequence; farther than any limit if they are in different chains."""
    first, second = (model.position + (model.chain.astype(np.int64) << 32)).take(rows)
    return np.abs(first - second)


def empty_angle_table(dtype: type[np.integer]) -> tuple[Ints, Ints]:
    """Zeros as the kernel reads them, and a view of their cells as (type pair, shell, angle, bin)."""
    line, angles, bins = pair_kernels.LINE, pair_kernels.ANGLES, pair_kernels.ANGLE_BINS
    size = DISTANCE_SHAPE[0] * pair_kernels.SHELLS * line
    memory = np.zeros(size + line, dtype)
    table = memory[-memory.ctypes.data % line // memory.itemsize :][:size]
    cells = table.reshape(DISTANCE_SHAPE[0], pair_kernels.SHELLS, line)[..., : angles * bins]
    return table, cells.reshape(*cells.shape[:2], angles, bins)


class AtomPairs:
    """One model's atoms, ready for a sweep. Each sweep returns (2, n) rows and the (n,) sums over their atom pairs."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._order = np.argsort(model.types, kind="stable")
        self._place = np.argsort(self._order).astype(np.min_scalar_type(len(model)))
        present = model.present[self._order]
        places, slots = np.nonzero(present)
        rows = self._order[places]
        axes, defined = atom_frames(model, rows, slots)
        columns = [model.xyz[rows, slots], ATOM_TYPE[model.types[rows], slots], axes.reshape(-1, 9), defined]
        self._atoms = np.ascontiguousarray(np.column_stack(columns).T, np.float32)
        self._starts = np.concatenate([[0], present.sum(axis=1).cumsum()]).astype(np.int32)

    def distances(self, table: Ints, *, counting: bool = False) -> tuple[Ints, Ints]:
        """Sweep an int64 table of DISTANCE_SHAPE."""
        atoms, rows = self._atoms[: pair_kernels.TYPE_ROW + 1], np.array(residue_pairs(self._model, DISTANCE_REACH))
        return self._sweep(pair_kernels.sweep_distances, atoms, rows, table.reshape(-1), counting)

    def angles(self, table: Ints, *, counting: bool = False) -> tuple[Ints, Ints]:
        """Sweep a table from `empty_angle_table`."""
        rows = np.array(residue_pairs(self._model, ANGLE_REACH))
        rows = rows.compress(separation(self._model, rows) >= ANGLE_SEPARATION, axis=1)
        return self._sweep(pair_kernels.sweep_angles, self._atoms, rows, table, counting)

    def _sweep(
        self, sweep: Callable[..., None], atoms: Floats, rows: Ints, table: Ints, counting: bool
    ) -> tuple[Ints, Ints]:
        one, other = self._place.take(rows)
        first, second = np.minimum(one, other), np.maximum(one, other)
        pairs = np.array([first, second], np.int32).take(np.lexsort((second, first)), axis=1)
        count = atoms.shape[1] + pair_kernels.LANES
        near, cells = np.zeros((len(atoms), count), np.float32), np.empty((CELL_ROWS, count), np.uint32)
        sums = np.zeros(len(first), np.int64)
        sweep(atoms, self._starts, pairs, _PAIR_ROWS, table, counting, near, cells, np.empty(count, np.int64), sums)
        return self._order.take(pairs), sums

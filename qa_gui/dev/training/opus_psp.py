"""Deriving OPUS-PSP's orientation energies from natives."""

from collections.abc import Iterable

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.dev.training.atom_potentials import sharp_natives
from qa_gui.dev.training.data import Workspace
from qa_gui.progress import Progress
from qa_gui.scores.energies import (
    BLOCK_TYPES,
    CELL_SHAPE,
    DIRECTIONS,
    TWISTS,
    TWOFOLD,
    block_pairs,
    direction_cells,
    find_blocks,
)
from qa_gui.storage import save_parameters
from qa_gui.structure import Model

PRIOR_COUNT = 1000.0
"""Imagined contacts for each pair of block types, spread as if its two directions and twist were independent."""
_HALF_TURN = np.arange(DIRECTIONS).reshape(3, 3, 3)[:, ::-1, ::-1].ravel()
_ORIENTATION = (2, 3, 4)


def isotropic_shares() -> Floats:
    """(27,): the share of the sphere in each direction cell."""
    directions = np.random.default_rng(0).normal(size=(3, 1_000_000))
    return np.bincount(direction_cells(directions), minlength=DIRECTIONS) / directions.shape[1]


def count_blocks(natives: Iterable[Model]) -> tuple[Floats, Floats, Floats]:
    """Block pairs and their atom contacts, both of CELL_SHAPE, and the blocks of each type."""
    pairs, contacts = np.zeros((2, np.prod(CELL_SHAPE)))
    abundance = np.zeros(BLOCK_TYPES)
    for native in natives:
        found, blocks = block_pairs(native), find_blocks(native)
        np.add.at(pairs, found.cells, np.sign(found.contacts, dtype=float))
        np.add.at(contacts, found.cells, found.contacts.astype(float))
        abundance += np.bincount(blocks.kinds[blocks.oriented], minlength=BLOCK_TYPES)
    return _symmetric(pairs.reshape(CELL_SHAPE)), _symmetric(contacts.reshape(CELL_SHAPE)), abundance


def orientation_energies(pairs: Floats, contacts: Floats, abundance: Floats) -> Floats:
    """CELL_SHAPE: the energy of one atom contact, E(O, a, b) / n(a, b)."""
    totals = pairs.sum(axis=_ORIENTATION, keepdims=True)
    seen = totals > 0
    shares = isotropic_shares()
    isotropic = (shares[:, None] * shares)[:, :, None] / TWISTS + 1e-12
    smoothed = (pairs + 10 * isotropic) / (totals + 10)
    independent = np.prod(
        np.broadcast_arrays(*(smoothed.sum(axis=others, keepdims=True) for others in ((3, 4), (2, 4), (2, 3)))), axis=0
    )
    orientation = (pairs + PRIOR_COUNT * independent) / (totals + PRIOR_COUNT) / isotropic
    by_chance = np.outer(abundance, abundance).reshape(totals.shape) * seen
    preference = (totals + 1) / (by_chance * totals.sum() / by_chance.sum() + 1)
    mean_contacts = (contacts.sum(axis=_ORIENTATION, keepdims=True) + 1) / (totals + 1)
    return -np.log(orientation * preference) / mean_contacts * seen


def fit(workspace: Workspace, progress: Progress) -> None:
    counts = count_blocks(sharp_natives(workspace, "Counting block contacts", progress))
    save_parameters("opus_psp", {"energies": orientation_energies(*counts).astype(np.float16)})


def _symmetric(counts: Floats) -> Floats:
    """Counts that depend neither on which block comes first nor on which way round a twofold block is named."""
    counts = counts.copy()
    twofold = list(TWOFOLD)
    counts[twofold] = (counts[twofold] + counts[twofold][:, :, _HALF_TURN]) / 2
    counts[:, twofold] = (counts[:, twofold] + counts[:, twofold][:, :, :, _HALF_TURN]) / 2
    return counts + counts.transpose(1, 0, 3, 2, 4)

"""OPUS-PSP (Lu, Dousis and Ma 2008): how touching rigid blocks are turned to each other, plus repulsion."""

from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.kernels import kernel
from qa_gui.scores.energies.atom_pairs import separation
from qa_gui.scores.energies.partial import Interactions, charged_atom_energy
from qa_gui.scores.energies.rigid_blocks import BLOCK_TYPES, CYSTEINE, IS_MAIN_CHAIN, Blocks, find_blocks
from qa_gui.scores.steps import ScoreValue, energy_step
from qa_gui.scores.subject import Subject
from qa_gui.storage import load_parameters
from qa_gui.structure import ATOM_NAMES, Model, cross, dot, touching_pairs, unit

TOUCHING = 5.0
"""Å between two atoms."""
SEPARATION = 2
DIRECTIONS, TWISTS = 27, 4
"""Directions are the cells of a 3 x 3 x 3 grid, whose centre stays empty."""
CELL_SHAPE = (BLOCK_TYPES, BLOCK_TYPES, DIRECTIONS, DIRECTIONS, TWISTS)
WORST_RESIDUE = 8.0
"""See scores/partial.py."""

_ELEMENTS = {"C": (1.9, 0.1), "N": (1.6, 0.17), "O": (1.45, 0.2), "S": (1.9, 0.25)}
"""Radius in Å and well depth. N and O are small enough that a hydrogen bond is not repelled."""
_RADII, _DEPTHS = np.array([_ELEMENTS[name[0]] for names in ATOM_NAMES for name in names], np.float32).T.copy()


@dataclass(frozen=True, eq=False)
class BlockPairs:
    """The n pairs of touching blocks."""

    rows: Ints
    """(2, n)."""
    cells: Ints
    """Flat indices into CELL_SHAPE."""
    contacts: Ints
    """Touching atom pairs; 0 for a pair whose orientation does not count."""
    repulsion: Floats


@kernel
def _touch(
    xyz: Floats, radii: Floats, depths: Floats, starts: Ints, pairs: Ints, contacts: Ints, repulsion: Floats
) -> None:
    for pair in range(len(contacts)):
        count, energy = 0, 0.0
        for a in range(starts[pairs[0, pair]], starts[pairs[0, pair] + 1]):
            for b in range(starts[pairs[1, pair]], starts[pairs[1, pair] + 1]):
                dx, dy, dz = xyz[a, 0] - xyz[b, 0], xyz[a, 1] - xyz[b, 1], xyz[a, 2] - xyz[b, 2]
                squared, ideal = dx * dx + dy * dy + dz * dz, radii[a] + radii[b]
                count += squared < TOUCHING * TOUCHING
                if squared * (1.12 * 1.12) < ideal * ideal:
                    x = np.sqrt(squared) / ideal
                    sixth = ideal * ideal / squared
                    sixth *= sixth * sixth
                    wall = 49.69 - 40.06 * x if x < 1 / 1.33 else sixth * (sixth - 2)
                    energy += np.sqrt(depths[a] * depths[b]) * max(wall, 0.0)
        contacts[pair], repulsion[pair] = count, energy


def direction_cells(directions: Floats) -> Ints:
    """The cell in which each of (3, n) directions leaves a cube cut into 3 x 3 x 3."""
    third = np.abs(directions).max(axis=0) / 3
    z, x, y = 1 + (directions > third).astype(np.intp) - (directions < -third)
    return 9 * z + 3 * x + y


def _orientation_cells(blocks: Blocks, first: Ints, second: Ints) -> Ints:
    # Pairs run along the last axis, which makes numpy's inner loops long.
    centres, axes = blocks.centres.T.copy(), blocks.axes.transpose(1, 2, 0).copy()
    line = unit((centres.take(second, axis=1) - centres.take(first, axis=1)).T).T
    axes_a, axes_b = axes.take(first, axis=2), axes.take(second, axis=2)
    from_a, from_b = np.einsum("ijn,jn->in", axes_a, line), -np.einsum("ijn,jn->in", axes_b, line)
    cos = dot(axes_a[0].T, axes_b[0].T) + from_a[0] * from_b[0]
    sin = dot(line.T, cross(axes_a[0].T, axes_b[0].T))
    twist = 2 * (cos > sin) + (cos > -sin)
    cell = blocks.kinds[first], blocks.kinds[second], direction_cells(from_a), direction_cells(from_b), twist
    return np.ravel_multi_index(cell, CELL_SHAPE)


def block_pairs(model: Model) -> BlockPairs:
    blocks = find_blocks(model)
    pairs = np.array(touching_pairs(blocks.centres, blocks.radii + TOUCHING / 2))
    pairs = pairs.compress(separation(model, blocks.rows.take(pairs)) >= SEPARATION, axis=1)
    contacts, repulsion = np.empty(pairs.shape[1], np.int32), np.empty(pairs.shape[1], np.float32)
    _touch(blocks.xyz, _RADII[blocks.atom_types], _DEPTHS[blocks.atom_types], blocks.starts, pairs, contacts, repulsion)
    touching = contacts > 0
    pairs = pairs.compress(touching, axis=1).astype(np.intp)
    kinds = blocks.kinds.take(pairs)
    counted = blocks.oriented.take(pairs).all(axis=0) & ~IS_MAIN_CHAIN.take(kinds).all(axis=0)
    may_be_bonded = (kinds == CYSTEINE).all(axis=0)
    return BlockPairs(
        blocks.rows.take(pairs),
        _orientation_cells(blocks, *pairs),
        contacts[touching] * counted,
        repulsion[touching] * ~may_be_bonded,
    )


def opus_psp_terms(model: Model) -> list[Interactions]:
    """Unweighted: orientation, repulsion, and -1 for each touching pair, which sets the orientation's zero."""
    pairs = block_pairs(model)
    orientation = load_parameters("opus_psp")["energies"].take(pairs.cells) * pairs.contacts
    return [Interactions(pairs.rows, term) for term in (orientation, pairs.repulsion, -np.sign(pairs.contacts))]


def opus_psp_energy(subject: Subject) -> ScoreValue | None:
    if not subject.model.has_side_chains:
        return None
    terms = opus_psp_terms(subject.model)
    energies = load_parameters("opus_weights")["opus_psp"] @ [term.energies for term in terms]
    return charged_atom_energy(subject, [Interactions(terms[0].rows, energies)], WORST_RESIDUE)


STEP = energy_step(
    "opus_psp",
    "OPUS-PSP",
    "Side-chain packing energy: how usually each two touching chemical groups are turned to each other, "
    "plus a penalty for atoms that overlap.",
    opus_psp_energy,
    priority=26,
)

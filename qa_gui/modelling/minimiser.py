"""Cartesian L-BFGS minimisation of distance, torsion, Ramachandran, tether, well and repulsion terms (Nocedal 1980)."""

import math
from typing import NamedTuple

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.kernels import kernel
from qa_gui.modelling.stereochemistry import SULPHUR_RADIUS

WELL_STEP = 0.25
"""Å between the distances at which a well is tabulated, from 0."""

_MEMORY = 5
_SKIN = 1.6
"""Å beyond contact within which a pair of atoms is watched."""
_LONGEST_STEP = 0.6
"""Å along one axis. It keeps an atom from jumping through a bond."""
_PAIRS_PER_ATOM = 40
_HYDROGEN_BOND = 2.7
"""Å: how near a nitrogen and an oxygen may come."""
_POLAR_RADIUS = 1.6
"""Å. Only nitrogen and oxygen are smaller."""
_CORE = 2.6
"""Å. No two heavy atoms that are not bonded come nearer."""


class EnergyTerms(NamedTuple):
    """An energy over A atoms that are grouped in residues. Integers are int64 and the rest float64."""

    pairs: Ints
    """(P, 2) atoms."""
    limits: Floats
    """(P, 3): the least and greatest free distance, and the stiffness outside them."""
    quads: Ints
    """(Q, 4) atoms."""
    torsions: Floats
    """(Q, 3): the cosine and sine of the wanted torsion, and the stiffness."""
    tethers: Floats
    """(A, 4): the point that an atom is drawn to, and the stiffness. A negative stiffness fixes the atom."""
    radii: Floats
    """(A,)."""
    starts: Ints
    """(groups + 1,): the first atom of each residue, and of each fixed atom that is in none; then A."""
    previous: Ints
    """(residues,): the residue whose C is next to each one's N, which in a ring may come later."""
    depths: Ints
    """(A, 2): bonds from an atom to the previous residue's C (large if not linked), and to its own residue's C."""
    well_pairs: Ints
    """(W, 2) atoms."""
    wells: Floats
    """(W, cells) float32: the energy at every WELL_STEP of their distance."""
    plot_quads: Ints
    """(R, 2, 4): the atoms of some residues' phi and psi."""
    plot_classes: Ints
    """(R,): which of `plots` each has."""
    plots: Floats
    """(classes, cells, cells): the energy on an even grid of phi and psi, which starts at -pi and wraps."""
    core: float
    """The stiffness of the atoms' hard cores."""


def minimise(xyz: Floats, terms: EnergyTerms, steps: int, repulsion: float) -> Floats:
    """The (A, 3) coordinates after so many evaluations of the energy."""
    x = np.array(xyz, np.float64).reshape(-1)
    watched = np.empty((len(xyz) * _PAIRS_PER_ATOM, 2), np.int64), np.empty(len(xyz) * _PAIRS_PER_ATOM)
    history, vectors = np.zeros((2, _MEMORY, len(x))), np.zeros((5, len(x)))
    scalars, reach = np.zeros((2, _MEMORY)), np.zeros(len(terms.starts))
    _descend(x, terms, steps, repulsion, *watched, history, vectors, scalars, reach)
    return x.reshape(-1, 3)


@kernel
def _squared_distance(x: Floats, i: int, j: int) -> float:
    dx, dy, dz = x[3 * i] - x[3 * j], x[3 * i + 1] - x[3 * j + 1], x[3 * i + 2] - x[3 * j + 2]
    return dx * dx + dy * dy + dz * dz


@kernel
def _list_near_pairs(x: Floats, terms: EnergyTerms, pairs: Ints, contacts: Floats, reach: Floats) -> int:
    """List the pairs of atoms, more than three bonds apart, that are nearly touching."""
    starts, radii, depths, tethers = terms.starts, terms.radii, terms.depths, terms.tethers
    groups, residues, count = len(starts) - 1, len(terms.previous), 0
    for a in range(groups):
        reach[a] = 0.0
        for i in range(starts[a], starts[a + 1]):
            reach[a] = max(reach[a], math.sqrt(_squared_distance(x, i, starts[a] + (a < residues))) + radii[i])
    for b in range(groups):
        centre = starts[b] + (b < residues)
        for a in range(min(b, residues)):
            if tethers[starts[a], 3] < 0 and tethers[centre, 3] < 0:
                continue
            if _squared_distance(x, starts[a] + 1, centre) > (reach[a] + reach[b] + _SKIN) ** 2:
                continue
            for j in range(starts[b], starts[b + 1]):
                for i in range(starts[a], starts[a + 1]):
                    contact = radii[i] + radii[j]
                    if _squared_distance(x, i, j) > (contact + _SKIN) ** 2 or radii[i] * radii[j] == 0:
                        continue
                    bonds = depths[i, 1] + depths[j, 0] if b < residues and terms.previous[b] == a else 9
                    if terms.previous[a] == b:
                        bonds = min(bonds, depths[j, 1] + depths[i, 0])
                    if bonds <= 3 or count == len(contacts):
                        continue
                    if radii[i] < _POLAR_RADIUS and radii[j] < _POLAR_RADIUS and radii[i] != radii[j]:
                        contact = _HYDROGEN_BOND
                    elif bonds == 4:
                        contact *= 0.88
                    pairs[count, 0], pairs[count, 1], contacts[count] = i, j, contact
                    count += 1
    return count


@kernel
def _spring(x: Floats, gradient: Floats, i: int, j: int, low: float, high: float, stiffness: float) -> float:
    distance = math.sqrt(_squared_distance(x, i, j)) + 1e-9
    excess = distance - min(max(distance, low), high)
    scale = 2 * stiffness * excess / distance
    for axis in range(3):
        push = scale * (x[3 * i + axis] - x[3 * j + axis])
        gradient[3 * i + axis] += push
        gradient[3 * j + axis] -= push
    return stiffness * excess * excess


@kernel
def _torsion_energy(x: Floats, gradient: Floats, quads: Ints, torsions: Floats) -> float:
    """Stiffness times (1 - cos) of each torsion's error; the gradient is Blondel and Karplus's (1996)."""
    energy = 0.0
    for q in range(len(quads)):
        i, j, k, m = 3 * quads[q, 0], 3 * quads[q, 1], 3 * quads[q, 2], 3 * quads[q, 3]
        fx, fy, fz = x[i] - x[j], x[i + 1] - x[j + 1], x[i + 2] - x[j + 2]
        gx, gy, gz = x[j] - x[k], x[j + 1] - x[k + 1], x[j + 2] - x[k + 2]
        hx, hy, hz = x[m] - x[k], x[m + 1] - x[k + 1], x[m + 2] - x[k + 2]
        ax, ay, az = fy * gz - fz * gy, fz * gx - fx * gz, fx * gy - fy * gx
        bx, by, bz = hy * gz - hz * gy, hz * gx - hx * gz, hx * gy - hy * gx
        aa, bb = ax * ax + ay * ay + az * az + 1e-6, bx * bx + by * by + bz * bz + 1e-6
        length, norm = math.sqrt(gx * gx + gy * gy + gz * gz) + 1e-9, 1 / math.sqrt(aa * bb)
        cosine, sine = (ax * bx + ay * by + az * bz) * norm, (ax * hx + ay * hy + az * hz) * length * norm
        energy += torsions[q, 2] * (1 - cosine * torsions[q, 0] - sine * torsions[q, 1])
        slope = torsions[q, 2] * (sine * torsions[q, 0] - cosine * torsions[q, 1])
        first, last = -slope * length / aa, slope * length / bb
        lever_a = slope * (fx * gx + fy * gy + fz * gz) / (aa * length)
        lever_b = slope * (hx * gx + hy * gy + hz * gz) / (bb * length)
        for axis in range(3):
            a = ax if axis == 0 else ay if axis == 1 else az
            b = bx if axis == 0 else by if axis == 1 else bz
            gradient[i + axis] += first * a
            gradient[j + axis] += (lever_a - first) * a - lever_b * b
            gradient[k + axis] += (lever_b - last) * b - lever_a * a
            gradient[m + axis] += last * b
    return energy


@kernel
def _dihedral(x: Floats, quad: Ints) -> float:
    i, j, k, m = 3 * quad[0], 3 * quad[1], 3 * quad[2], 3 * quad[3]
    ax, ay, az = _normal(x, i, j, k)
    bx, by, bz = _normal(x, j, k, m)
    height = ax * (x[m] - x[k]) + ay * (x[m + 1] - x[k + 1]) + az * (x[m + 2] - x[k + 2])
    return math.atan2(height * math.sqrt(_squared_distance(x, quad[1], quad[2])), ax * bx + ay * by + az * bz)


@kernel
def _normal(x: Floats, i: int, j: int, k: int) -> tuple[float, float, float]:
    fx, fy, fz = x[j] - x[i], x[j + 1] - x[i + 1], x[j + 2] - x[i + 2]
    gx, gy, gz = x[k] - x[j], x[k + 1] - x[j + 1], x[k + 2] - x[j + 2]
    return fy * gz - fz * gy, fz * gx - fx * gz, fx * gy - fy * gx


@kernel
def _plot_energy(x: Floats, gradient: Floats, quads: Ints, classes: Ints, plots: Floats) -> float:
    """Read bilinearly. A torsion term that aims 90° back has its stiffness as its slope, and so gives the gradient."""
    energy, cells, tangents = 0.0, plots.shape[1], np.empty((2, 3))
    scale = cells / (2 * math.pi)
    for row in range(len(quads)):
        phi, psi = _dihedral(x, quads[row, 0]), _dihedral(x, quads[row, 1])
        u, v = (phi + math.pi) * scale, (psi + math.pi) * scale
        i, j = int(u), int(v)
        u, v, plot = u - i, v - j, plots[classes[row]]
        a, b = plot[i % cells, j % cells], plot[i % cells, (j + 1) % cells]
        c, d = plot[(i + 1) % cells, j % cells], plot[(i + 1) % cells, (j + 1) % cells]
        near, far = a + (b - a) * v, c + (d - c) * v
        energy += near + (far - near) * u
        tangents[0] = math.sin(phi), -math.cos(phi), (far - near) * scale
        tangents[1] = math.sin(psi), -math.cos(psi), ((b - a) * (1 - u) + (d - c) * u) * scale
        _torsion_energy(x, gradient, quads[row], tangents)
    return energy


@kernel
def _well_energy(x: Floats, gradient: Floats, pairs: Ints, wells: Floats) -> float:
    """Read as quadratic B-splines, which are smooth. A well is flat beyond its ends."""
    energy = 0.0
    for p in range(len(pairs)):
        i, j = pairs[p, 0], pairs[p, 1]
        distance = math.sqrt(_squared_distance(x, i, j)) + 1e-9
        place = min(max(distance / WELL_STEP, 1.0), wells.shape[1] - 2.0)
        cell = int(place + 0.5)
        offset, rise = place - cell, (wells[p, cell + 1] - wells[p, cell - 1]) / 2
        bend = wells[p, cell + 1] - 2 * wells[p, cell] + wells[p, cell - 1]
        energy += wells[p, cell] + bend / 8 + offset * (rise + offset * bend / 2)
        if 1 < place < wells.shape[1] - 2:
            scale = (rise + offset * bend) / (WELL_STEP * distance)
            for axis in range(3):
                push = scale * (x[3 * i + axis] - x[3 * j + axis])
                gradient[3 * i + axis] += push
                gradient[3 * j + axis] -= push
    return energy


@kernel
def _energy(
    x: Floats, gradient: Floats, terms: EnergyTerms, near: Ints, contacts: Floats, count: int, repulsion: float
) -> float:
    pairs, limits, tethers = terms.pairs, terms.limits, terms.tethers
    for i in range(len(x)):
        gradient[i] = 0.0
    energy = _torsion_energy(x, gradient, terms.quads, terms.torsions)
    energy += _plot_energy(x, gradient, terms.plot_quads, terms.plot_classes, terms.plots)
    energy += _well_energy(x, gradient, terms.well_pairs, terms.wells)
    for p in range(len(pairs)):
        energy += _spring(x, gradient, pairs[p, 0], pairs[p, 1], limits[p, 0], limits[p, 1], limits[p, 2])
    for p in range(count):
        i, j = near[p, 0], near[p, 1]
        square = _squared_distance(x, i, j)
        if square < contacts[p] * contacts[p]:
            energy += _spring(x, gradient, i, j, contacts[p], 1e9, repulsion)
            if square < _CORE * _CORE and not terms.radii[i] == terms.radii[j] == SULPHUR_RADIUS:
                energy += _spring(x, gradient, i, j, _CORE, 1e9, terms.core)
    for i in range(len(tethers)):
        if tethers[i, 3] < 0:
            gradient[3 * i] = gradient[3 * i + 1] = gradient[3 * i + 2] = 0.0
        elif tethers[i, 3] > 0:
            for axis in range(3):
                offset = x[3 * i + axis] - tethers[i, axis]
                energy += tethers[i, 3] * offset * offset
                gradient[3 * i + axis] += 2 * tethers[i, 3] * offset
    return energy


@kernel
def _dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@kernel
def _combine(out: Floats, a: Floats, scale: float, b: Floats) -> None:
    for i in range(len(out)):
        out[i] = a[i] + scale * b[i]


@kernel
def _add(out: Floats, scale: float, b: Floats) -> None:
    for i in range(len(out)):
        out[i] += scale * b[i]


@kernel
def _direction(out: Floats, gradient: Floats, history: Floats, scalars: Floats, stored: int) -> None:
    """The inverse Hessian times the gradient, by the two-loop recursion."""
    _combine(out, gradient, 0.0, gradient)
    oldest, scale = max(0, stored - _MEMORY), 1e-3
    for age in range(stored - 1, oldest - 1, -1):
        m = age % _MEMORY
        scalars[1, m] = _dot(history[0, m], out) / scalars[0, m]
        _add(out, -scalars[1, m], history[1, m])
        if age == stored - 1:
            scale = scalars[0, m] / _dot(history[1, m], history[1, m])
    for i in range(len(out)):
        out[i] *= scale
    for age in range(oldest, stored):
        m = age % _MEMORY
        _add(out, scalars[1, m] - _dot(history[1, m], out) / scalars[0, m], history[0, m])


@kernel
def _descend(
    x: Floats,
    terms: EnergyTerms,
    steps: int,
    repulsion: float,
    near: Ints,
    contacts: Floats,
    history: Floats,
    vectors: Floats,
    scalars: Floats,
    reach: Floats,
) -> None:
    gradient, trial, trial_gradient, direction, watched_at = vectors[0], vectors[1], vectors[2], vectors[3], vectors[4]
    count, stored, energy, stride = 0, 0, 1e300, 0.0
    for step in range(steps):
        _combine(trial, x, -stride, direction)
        drift = 0.0
        for i in range(len(x)):
            drift = max(drift, abs(trial[i] - watched_at[i]))
        if step == 0 or drift > 0.45 * _SKIN:
            count = _list_near_pairs(trial, terms, near, contacts, reach)
            _combine(watched_at, trial, 0.0, trial)
        trial_energy = _energy(trial, trial_gradient, terms, near, contacts, count, repulsion)
        if not trial_energy <= energy and stride > 1e-3:
            stride *= 0.3
            continue
        m = stored % _MEMORY
        _combine(history[0, m], trial, -1.0, x)
        _combine(history[1, m], trial_gradient, -1.0, gradient)
        scalars[0, m] = _dot(history[0, m], history[1, m])
        stored = stored + 1 if scalars[0, m] > 1e-12 else 0
        energy = trial_energy
        _combine(x, trial, 0.0, trial)
        _combine(gradient, trial_gradient, 0.0, trial_gradient)
        _direction(direction, gradient, history, scalars, stored)
        longest = _LONGEST_STEP
        for i in range(len(x)):
            longest = max(longest, abs(direction[i]))
        stride = _LONGEST_STEP / longest

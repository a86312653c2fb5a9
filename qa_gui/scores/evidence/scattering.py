"""A model's SAXS curve, and its fit to a measured one, by the method of FoXS (Schneidman-Duhovny et al. 2013).

The Debye sum runs over heavy atoms with their hydrogens. An atom scatters as itself, less c1³ times the water that it
displaces, plus c2 times a water molecule for its exposed share. The curve is quadratic in those three, so six partial
curves give it for any c1 and c2.
"""

from dataclasses import dataclass

import numpy as np

from qa_gui.arrays import Bools, Floats, Ints
from qa_gui.io import Curve, Entry
from qa_gui.kernels import kernel
from qa_gui.structure import ATOM_NAMES, RESIDUE_NAMES, SLOTS, Structure, close_pairs

_WATER_DENSITY = 0.334
"""Electrons in a cubic Å."""
_ELEMENTS = {b"C": (6, 16.44), b"N": (7, 2.49), b"O": (8, 9.13), b"S": (16, 19.86), b"P": (15, 5.73)}
"""Electrons, and the Å³ of water displaced (Fraser et al. 1978)."""
_HYDROGEN = np.array([1, 5.15])
_OTHER_VOLUME = 9.0
_WATER = 10 - _WATER_DENSITY * (9.13 + 2 * 5.15)
_SIDE_CHAIN_HYDROGENS = {
    "ALA": "3", "ARG": "2221022", "ASN": "2002", "ASP": "2000", "CYS": "21", "GLN": "22002", "GLU": "22000", "GLY": "",
    "HIS": "201110", "ILE": "1233", "LEU": "2133", "LYS": "22223", "MET": "2203", "PHE": "2011111", "PRO": "222",
    "SER": "21", "THR": "113", "TRP": "2010101111", "TYR": "20111101", "VAL": "133",
}  # fmt: skip
_HYDROGENS = np.array(
    [
        list(({"GLY": "1200", "PRO": "0100"}.get(name, "1100") + _SIDE_CHAIN_HYDROGENS[name]).ljust(SLOTS, "0"))
        for name in RESIDUE_NAMES
    ]
).astype(int)
"""(20, 14): on each heavy atom."""
_RESIDUE_AMOUNTS = np.array(
    [
        np.sum([_ELEMENTS[name[0].encode()] for name in names], axis=0) + hydrogens.sum() * _HYDROGEN
        for names, hydrogens in zip(ATOM_NAMES, _HYDROGENS, strict=True)
    ]
)
"""(20, 2): the electrons and volume of each whole residue."""
_FALL = 0.23
"""Å². Every form factor falls as exp(-this × q²)."""
_MEAN_RADIUS = 1.58
_PROBE = 1.8
_BIN = 0.25
"""Å."""
_DOTS = 48
_C1, _C2 = np.linspace(0.99, 1.05, 25), np.linspace(-2, 4, 61)


@dataclass(frozen=True, eq=False)
class CurveFit:
    chi2: float
    intensity: Floats
    """(P,): the model's, on the scale of the data."""
    radius: float


@dataclass(frozen=True, eq=False)
class Scattering:
    """Of one model, at P values of q."""

    q: Floats
    partial: Floats
    """(6, P): the atoms, the displaced water and the hydration layer each with itself, then the three cross terms."""
    radius: float
    """Of gyration, in Å, of the atoms' electrons."""

    def terms(self, c1: Floats) -> Floats:
        """(n, 3, P) for (n,) values of c1: the curve's terms in 1, c2 and c2²."""
        a, b, c, ab, ac, bc = self.partial
        swelling = (4 * np.pi / 3) ** 1.5 * _MEAN_RADIUS**2 / (4 * np.pi) * (c1[:, None] ** 2 - 1)
        g = c1[:, None] ** 3 * np.exp(-swelling * self.q**2)
        return np.stack([a + g**2 * b - g * ab, ac - g * bc, np.broadcast_to(c, g.shape)], axis=1)


def scattering_of(structure: Structure, types: Ints, q: Floats) -> Scattering:
    """types: (L,) of the protein's rows. q: (P,), in 1/Å."""
    xyz, electrons, volumes, radii = _scatterers(structure, types)
    factors = np.array([electrons, _WATER_DENSITY * volumes, _WATER * _exposed_shares(xyz, radii + _PROBE)])
    centred = xyz - np.average(xyz, 0, electrons)
    radius = np.sqrt(np.average(np.vecdot(centred, centred), weights=electrons))
    return Scattering(q, _partial_curves(xyz, factors, q), float(radius))


def fit_curve(entry: Entry, curve: Curve) -> CurveFit:
    """With the c1, c2 and scale that give the least χ². The curve has its errors, and q in 1/Å."""
    scattering = scattering_of(entry.structure, entry.model.types, curve.q)
    terms, data = scattering.terms(_C1) / curve.error, curve.intensity / curve.error
    powers = _C2[:, None] ** np.arange(3)
    overlap = (terms @ data) @ powers.T
    norm = np.einsum("jk,ikl,jl->ij", powers, terms @ terms.transpose(0, 2, 1), powers)
    best = np.unravel_index(np.argmax(overlap**2 / norm), norm.shape)
    fitted = powers[best[1]] @ terms[best[0]] * overlap[best] / norm[best]
    return CurveFit(float(np.mean((data - fitted) ** 2)), fitted * curve.error, scattering.radius)


def _scatterers(structure: Structure, types: Ints) -> tuple[Floats, Floats, Floats, Floats]:
    """The heavy atoms but water's: (A, 3) places, and (A,) electrons, volumes and radii.

    A residue that lacks atoms, as in a CA trace, has the whole of its matter shared among those that it has.
    """
    import gemmi

    kept = (structure.atoms["slot"] >= 0) | structure.is_partner
    atoms, rows = structure.atoms[kept], structure.atom_row[kept]
    elements, element_of = np.unique(atoms["element"], return_inverse=True)
    known = [_ELEMENTS.get(each, (gemmi.Element(each.decode()).atomic_number, _OTHER_VOLUME)) for each in elements]
    own = rows >= 0
    hydrogens = np.where(own, _HYDROGENS[types[rows], atoms["slot"]], atoms["element"] == b"C")
    amounts = np.array(known, float)[element_of] + hydrogens[:, None] * _HYDROGEN
    present = np.column_stack([np.bincount(rows[own], each, len(types)) for each in amounts[own].T])
    lacking = (_RESIDUE_AMOUNTS[types] - present) / np.bincount(rows[own], minlength=len(types))[:, None]
    amounts[own] += lacking[rows[own]].clip(min=0)
    radii = np.cbrt(3 * amounts[:, 1] / (4 * np.pi))
    return structure.xyz[kept], amounts[:, 0], amounts[:, 1], radii


def _exposed_shares(xyz: Floats, radii: Floats) -> Floats:
    """(A,): of each atom's sphere, the share that lies in no other."""
    height = (2 * np.arange(_DOTS) + 1) / _DOTS - 1
    turn, width = np.pi * (3 - np.sqrt(5)) * np.arange(_DOTS), np.sqrt(1 - height**2)
    dots = np.array([width * np.cos(turn), width * np.sin(turn), height], np.float32)
    free = np.ones((len(xyz), _DOTS), np.bool_)
    _bury_dots(xyz, radii.astype(np.float32), *close_pairs(xyz, float(2 * radii.max())), dots, free)
    return free.mean(axis=1)


@kernel
def _bury_dots(xyz: Floats, radii: Floats, first: Ints, second: Ints, dots: Floats, free: Bools) -> None:
    for pair in range(len(first)):
        i, j = first[pair], second[pair]
        x, y, z = xyz[j, 0] - xyz[i, 0], xyz[j, 1] - xyz[i, 1], xyz[j, 2] - xyz[i, 2]
        square, difference = x * x + y * y + z * z, radii[i] * radii[i] - radii[j] * radii[j]
        if square < (radii[i] + radii[j]) ** 2:
            beyond_i, beyond_j = (
                (square + difference) / (radii[i] + radii[i]),
                (difference - square) / (radii[j] + radii[j]),
            )
            for dot in range(dots.shape[1]):
                along = x * dots[0, dot] + y * dots[1, dot] + z * dots[2, dot]
                free[i, dot] &= along <= beyond_i
                free[j, dot] &= along >= beyond_j


def _partial_curves(xyz: Floats, factors: Floats, q: Floats) -> Floats:
    """(6, P) for the (3, A) factors: each with itself, then the cross terms 01, 02 and 12."""
    histogram = np.zeros((int(np.linalg.norm(np.ptp(xyz, axis=0)) / _BIN) + 2, 6))
    scratch = np.empty(len(xyz), np.int32), np.empty((len(histogram), 3))
    _sum_pairs(np.ascontiguousarray(xyz.T / np.float32(_BIN)), np.ascontiguousarray(factors.T), *scratch, histogram)
    a, b, c = factors
    histogram[0] += np.array([a @ a, b @ b, c @ c, 2 * a @ b, 2 * a @ c, 2 * b @ c]) / 2
    used = np.flatnonzero(histogram[:, 0])
    return 2 * histogram[used].T @ np.sinc(np.outer(used * _BIN / np.pi, q)) * np.exp(-2 * _FALL * q**2)


@kernel
def _sum_pairs(xyz: Floats, factors: Floats, bins: Ints, around: Floats, histogram: Floats) -> None:
    """xyz: (3, A) in bins. `bins` and `around` are working space."""
    for i in range(xyz.shape[1]):
        for j in range(i):
            x, y, z = xyz[0, j] - xyz[0, i], xyz[1, j] - xyz[1, i], xyz[2, j] - xyz[2, i]
            bins[j] = np.int32(np.sqrt(x * x + y * y + z * z) + np.float32(0.5))
        around[:] = 0
        for j in range(i):
            for kind in range(3):
                around[bins[j], kind] += factors[j, kind]
        a, b, c = factors[i, 0], factors[i, 1], factors[i, 2]
        for at in range(len(histogram)):
            histogram[at, 0] += a * around[at, 0]
            histogram[at, 1] += b * around[at, 1]
            histogram[at, 2] += c * around[at, 2]
            histogram[at, 3] += a * around[at, 1] + b * around[at, 0]
            histogram[at, 4] += a * around[at, 2] + c * around[at, 0]
            histogram[at, 5] += b * around[at, 2] + c * around[at, 1]

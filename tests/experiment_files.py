"""Restraints, curves and maps for the tests, made from a model by means of their own."""

import gemmi
import numpy as np


def write_links(path, rows):
    lines = ["chain1,residue1,chain2,residue2,max_distance", *(",".join(map(str, row)) for row in rows)]
    path.write_text("\n".join(lines))
    return path


def telling_links(assessment, index, other, count=8):
    """Rows that one model meets, and that the other violates most."""
    own, theirs = (
        assessment.target.spread(e.model, e.model.ca) for e in map(assessment.entries.__getitem__, (index, other))
    )
    near, far = (np.linalg.norm(ca[:, None] - ca, axis=2) for ca in (own, theirs))
    gaps = np.where(near < 12, np.nan_to_num(far - near), 0)
    firsts = np.argsort(-gaps.max(axis=1))[: 2 * count]
    pairs = list(dict.fromkeys(tuple(sorted((first, gaps[first].argmax()))) for first in firsts))[:count]
    return [(*":".join(map(assessment.numbering.label, pair)).split(":"), 13) for pair in pairs]


def write_curve(path, model, unit=1, highest=0.2):
    """A plain Debye sum over like atoms, with errors of 1%. unit: 10 for 1/nm."""
    from scipy.spatial.distance import pdist

    q, atoms = np.linspace(0.01, highest, 60), model.xyz[model.present]
    counts, edges = np.histogram(pdist(atoms), 300)
    intensity = len(atoms) + 2 * np.sinc(np.outer(q, edges[1:] + edges[:-1]) / (2 * np.pi)) @ counts
    np.savetxt(path, np.column_stack([q * unit, intensity, intensity / 100]))
    return path


def write_map(path, atoms, resolution=6, voxel=1.5, noise=0.0):
    """A Gaussian at each of the (A, 3) atoms, in a box whose origin is in the header."""
    origin = atoms.min(axis=0) - 10
    axes = [np.arange(low, high + 10, voxel) for low, high in zip(origin, atoms.max(axis=0), strict=True)]
    x, y, z = (np.exp(-((axis - atoms[:, [n]]) ** 2) / (2 * (0.3 * resolution) ** 2)) for n, axis in enumerate(axes))
    values = np.einsum("ax,ay,az->xyz", x, y, z, optimize=True)
    values += np.random.default_rng(0).normal(0, noise * values.max(), values.shape)
    found = gemmi.Ccp4Map()
    found.grid = gemmi.FloatGrid(values.astype(np.float32), gemmi.UnitCell(*voxel * np.array(values.shape), 90, 90, 90))
    found.update_ccp4_header()
    for axis in range(3):
        found.set_header_float(50 + axis, float(origin[axis]))
    found.write_ccp4_map(str(path))
    return path


def atoms_of(assessment, index):
    model = assessment.entries[index].model
    return model.xyz[model.present].astype(float)

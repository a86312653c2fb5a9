"""How much simulated experiments cut the loss: `python -m qa_gui.dev.bench.experiments POOL...`.

A pool is a folder with `models/` and `native.pdb`, or a project that has a native. It is scored once, and each
experiment is then written to a file and given to it as a user would.
"""

import sys
import tempfile
import zlib
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator

from qa_gui import api
from qa_gui.pipeline import Assessment
from qa_gui.scores.evidence import scattering_of
from qa_gui.structure import Structure

_TRUE_LINKS, _FALSE_LINKS = 8, 2
_SHORTEST_SPAN = 10
"""Residues between the ends of a link within a chain."""
_RESOLUTION, _VOXEL = 8.0, 2.0
_MAP_NOISE = 0.15
"""Its standard deviation, as a share of the density at the atoms."""
_CURVE_NOISE = 0.02


def simulate_links(pool: Assessment, rng: Generator, folder: Path, limit: float, noise: bool = False) -> dict[str, Any]:
    """Random pairs of the native's residues, between chains for a complex. The false ones are beyond the limit."""
    native, numbering = pool.native, pool.numbering
    assert native is not None
    first, second = rng.integers(len(native), size=(2, 200_000))
    is_complex = len(np.unique(native.chain)) > 1
    allowed = native.chain[first] != native.chain[second] if is_complex else abs(first - second) >= _SHORTEST_SPAN
    pairs = np.column_stack([first, second])[allowed]
    within = np.linalg.norm(native.ca[pairs[:, 0]] - native.ca[pairs[:, 1]], axis=1) <= limit
    true = pairs[within][: 0 if noise else _TRUE_LINKS]
    false = pairs[::-1] if noise else pairs[np.argsort(within, kind="stable")]
    links = native.position[[*true, *false[: _TRUE_LINKS + _FALSE_LINKS - len(true)]]]
    rows = [",".join([*map(numbering.label, link), str(limit)]).replace(":", ",") for link in links]
    (path := folder / "links.csv").write_text("\n".join(["chain1,residue1,chain2,residue2,max_distance", *rows]))
    return {"restraints": path}


def simulate_map(pool: Assessment, rng: Generator, folder: Path, noise: bool = False) -> dict[str, Any]:
    """The native, turned at random, with noise, and cut off at the resolution in Fourier space."""
    import gemmi
    from scipy.spatial.transform import Rotation

    assert pool.native is not None
    atoms = Rotation.random(None, rng).apply(pool.native.xyz[pool.native.present].astype(float))
    atoms -= atoms.min(axis=0) - 2 * _RESOLUTION
    shape = np.ceil((atoms.max(axis=0) + 2 * _RESOLUTION) / _VOXEL).astype(int)
    counts = np.histogramdd(atoms, [(np.arange(size + 1) - 0.5) * _VOXEL for size in shape])[0]
    frequency = np.linalg.norm(np.meshgrid(*(np.fft.fftfreq(size, _VOXEL) for size in shape), indexing="ij"), axis=0)
    passed = np.exp(-((frequency * _RESOLUTION) ** 2)) * (frequency <= 1 / _RESOLUTION)
    signal, scatter = (np.fft.ifftn(np.fft.fftn(each) * passed).real for each in (counts, rng.normal(size=shape)))
    values = signal * (not noise) + scatter / scatter.std() * _MAP_NOISE * np.average(signal, weights=counts)
    found, (x, y, z) = gemmi.Ccp4Map(), shape * _VOXEL
    found.grid = gemmi.FloatGrid(values.astype(np.float32), gemmi.UnitCell(x, y, z, 90, 90, 90))
    found.update_ccp4_header()
    found.write_ccp4_map(str(path := folder / "map.mrc"))
    return {"map": path, "resolution": _RESOLUTION}


def simulate_curve(pool: Assessment, rng: Generator, folder: Path, noise: bool = False) -> dict[str, Any]:
    """By our own forward model, with errors that grow with q."""
    assert pool.native is not None
    q = np.linspace(0.01, 0.4, 200)
    exact = scattering_of(Structure.of_model(pool.native), pool.native.types, q).terms(np.array([1.02]))[0].sum(axis=0)
    error = np.full(len(q), exact.mean()) if noise else _CURVE_NOISE * (1 + 10 * q) * exact
    np.savetxt(path := folder / "curve.dat", np.column_stack([q, rng.normal(error if noise else exact, error), error]))
    return {"saxs": path}


EXPERIMENTS: dict[str, tuple[Callable[..., dict[str, Any]], int]] = {
    "10 links of 30 Å": (partial(simulate_links, limit=30), 10),
    "10 links of 15 Å": (partial(simulate_links, limit=15), 10),
    "8 Å map": (simulate_map, 1),
    "SAXS curve": (simulate_curve, 1),
    "random links": (partial(simulate_links, limit=30, noise=True), 10),
    "random map": (partial(simulate_map, noise=True), 1),
    "random curve": (partial(simulate_curve, noise=True), 1),
}
"""Each with how many times it is drawn for a pool."""


def loss(pool: Assessment) -> float:
    """What the top model lacks of the best, in the weakest link's DockQ or in GDT_TS."""
    truth = pool.values.get("weakest_dockq", pool.values["gdt_ts"])
    return float(np.nanmax(truth) - truth[pool.order[0]])


def measure(path: Path, names: Sequence[str] = tuple(EXPERIMENTS)) -> dict[str, float]:
    """One pool's mean loss with no evidence, and with each experiment."""
    if path.is_dir():
        pool = api.rank(path / "models", native=path / "native.pdb", scores="quality")
    else:
        pool = api.load(path).groups[0]
    losses = {"no evidence": loss(pool)}
    with tempfile.TemporaryDirectory() as folder:
        for name in names:
            (simulate, draws), rng = EXPERIMENTS[name], np.random.default_rng(zlib.crc32(pool.target.types.tobytes()))
            revised = (api.revise(pool, **simulate(pool, rng, Path(folder))) for _ in range(draws))
            losses[name] = float(np.mean([loss(each) for each in revised]))
    return losses


if __name__ == "__main__":
    pools = [measure(Path(argument)) for argument in sys.argv[1:]]
    for experiment in pools[0]:
        print(f"{experiment:20}{np.mean([each[experiment] for each in pools]):.3f}")

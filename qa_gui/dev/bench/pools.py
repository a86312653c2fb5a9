"""Pools of any size and length, made by packing the demo's models side by side as domains."""

import json
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path
from string import ascii_uppercase

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.io import pdb_text, read_model
from qa_gui.pipeline import Assessment, demo_models
from qa_gui.scores import Output
from qa_gui.structure import AMINO_ACIDS, CB, HAS_SLOT, SLOTS, Model, superpose

_SPACING = 23.0
"""Å between the centres of neighbouring domains, at which they touch."""
_LINKER = 20
"""Residue numbers left out between domains. With none, the jump would be read as the start of another chain."""
_CLOSEST_CA = 4.5
"""Å between a binder and its target."""
_HEADER = "HEADER\nCRYST1    1.000    1.000    1.000  90.00  90.00  90.00 P 1           1\n"
"""mkdssp reads no file without these."""


def write_pool(folder: Path, models: int, residues: int, chains: int = 1) -> Path:
    """Write models of `chains` identical chains of `residues` each. A longer pool starts with the same models."""
    domains = _domains()
    length = len(domains[0])
    slots = list(product(range(chains), range(0, residues, length)))
    places = _lattice(len(slots))

    @cache
    def atoms(slot: int, kind: int) -> str:
        (chain, start), domain = slots[slot], domains[kind]
        number, name = domain.position + start + 1 + _LINKER * (start // length), ascii_uppercase[chain]
        moved = replace(domain, xyz=domain.xyz + places[slot], number=number, chain_names=(name,))
        return _atom_lines(moved.take(domain.position + start < residues))

    folder.mkdir(parents=True)
    for index, kinds in enumerate(np.random.default_rng(0).integers(len(domains), size=(models, len(slots))).tolist()):
        (folder / f"model_{index + 1}.pdb").write_text(
            _HEADER + "".join(map(atoms, range(len(slots)), kinds)) + "END\n"
        )
    return folder


def write_designs(folder: Path, designs: int, residues: int = 72, binder: int = 24, *, with_pae: bool = False) -> Path:
    """Write ColabFold's files for binders of random sequences on one target. Every third binds its far side."""
    domain, rng = _domains()[0], np.random.default_rng(0)

    def chain(length: int, number: int) -> Model:
        places, rows = np.divmod(np.arange(length), len(domain))
        whole, counted = domain.take(rows), np.arange(length, dtype=np.int32)
        xyz = (whole.xyz + _lattice(places[-1] + 1)[places, None]).astype(np.float32)
        return replace(
            whole,
            xyz=xyz,
            number=counted + 1 + _LINKER * places,
            file_index=counted,
            chain_names=(ascii_uppercase[number],),
        )

    target, backbone = chain(residues, 0), chain(binder, 1)
    poses = [_docked(backbone, target, side) for side in (1, -1)]
    folder.mkdir(parents=True)
    for number in range(1, designs + 1):
        types = rng.integers(len(AMINO_ACIDS), size=binder).astype(np.int8)
        present = HAS_SLOT[types] & backbone.present & (np.arange(SLOTS) <= CB)
        b_column = rng.uniform(50, 95, binder).astype(np.float32)
        design = replace(poses[number % 3 == 0], types=types, present=present, b_column=b_column)
        turn = superpose(rng.normal(size=(3, 3)), rng.normal(size=(3, 3)))
        models = replace(target, b_column=rng.uniform(80, 98, residues).astype(np.float32)), design
        tail = "rank_001_alphafold2_multimer_v3_model_1_seed_000"
        text = "TER\n".join(_atom_lines(turn.move(model)) for model in models)
        (folder / f"design_{number}_unrelaxed_{tail}.pdb").write_text(f"{text}END\n")
        scores: dict[str, object] = {"iptm": round(rng.uniform(0.1, 0.9), 2)}
        if with_pae:
            scores["pae"] = rng.uniform(1, rng.uniform(5, 30), (residues + binder,) * 2).round(1).tolist()
        (folder / f"design_{number}_scores_{tail}.json").write_text(json.dumps(scores))
    return folder


def _docked(binder: Model, target: Model, side: int) -> Model:
    """Brought in along the z axis until it touches."""
    gaps = target.ca[:, None] - (binder.ca + (shift := target.ca.mean(axis=0) - binder.ca.mean(axis=0)))
    across = np.square(gaps[..., :2]).sum(axis=2)
    near = across < _CLOSEST_CA**2
    shift[2] += side * (side * gaps[near, 2] + np.sqrt(_CLOSEST_CA**2 - across[near])).max()
    return replace(binder, xyz=binder.xyz + shift)


def write_for_peers(model: Model, path: Path) -> Path:
    """As plain PDB, which all the peers read."""
    path.write_text(f"{_HEADER}{_atom_lines(model)}END\n")
    return path


def repeated(pool: Assessment, count: int) -> Assessment:
    """A scored pool's models, over and over under new names: a large pool that need not be scored."""
    rows = np.arange(count) % len(pool)
    large = pool.take(rows).renamed([f"model_{number}.pdb" for number in range(1, count + 1)])
    if pool.sampling:
        large = large.with_output(
            "repeated", Output(shared={"sampling": replace(pool.sampling, z=pool.sampling.z[rows])})
        )
    return large.ranked()


def _atom_lines(model: Model) -> str:
    return "".join(line for line in pdb_text(model).splitlines(keepends=True) if line.startswith("ATOM"))


@cache
def _domains() -> list[Model]:
    """The demo's whole models, superposed about the origin."""
    models = [read_model(path) for path in sorted(demo_models().iterdir())]
    longest = max(models, key=len)
    centred = longest.ca - longest.ca.mean(axis=0)
    return [replace(m, xyz=superpose(m.ca, centred).apply(m.xyz)) for m in models if len(m) == len(longest)]


def _lattice(count: int) -> Floats:
    """(count, 3) points that fill a cube, each next to the one before."""
    side = int(np.ceil(np.cbrt(count)))
    row, x = np.divmod(np.arange(count), side)
    z, y = np.divmod(row, side)
    return _SPACING * np.column_stack([np.where(row % 2, side - 1 - x, x), np.where(z % 2, side - 1 - y, y), z])

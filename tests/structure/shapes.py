"""Real structures, and ways to change them, for the tests of geometry."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy.spatial.transform import Rotation

from qa_gui.io.parsing import read_model
from qa_gui.matching.placement import place
from qa_gui.storage.resources import resource_path
from qa_gui.structure.model import Model
from qa_gui.structure.residues import SLOTS
from qa_gui.structure.superposition import Transform
from qa_gui.structure.target import Target
from tests.small_pools import FIXTURES


@cache
def fixture(name):
    return read_model(FIXTURES / f"{name}.pdb")


@cache
def demo(count=12):
    """The demo's target, native and first models, placed."""
    native = read_model(resource_path("demo", "native.pdb"))
    target = Target((native.sequence,))
    paths = sorted(resource_path("demo", "models").iterdir())[:count]
    return target, place(native, target), [place(read_model(path), target) for path in paths]


def chains_of(model):
    return [model.take(model.chain == chain) for chain in range(len(model.chain_names))]


def assemble(chains):
    """The target and the placed model that these single chains make, in this order."""
    target = Target(tuple(chain.sequence for chain in chains))
    names = ("xyz", "present", "types", "number", "insertion", "b_column")
    arrays = {name: np.concatenate([getattr(chain, name) for chain in chains]) for name in names}
    position, chain_names = np.arange(len(target), dtype=np.int32), tuple("ABCDEFGHIJKLMNOPQRSTUVWX"[: len(chains)])
    return target, Model(**arrays, chain=target.chain, position=position, file_index=position, chain_names=chain_names)


def turned(model, seed=0):
    rng = np.random.default_rng(seed)
    return Transform(Rotation.random(rng=rng).as_matrix(), rng.normal(0, 30, 3)).move(model)


def shifted(model, shift, rows=slice(None)):
    xyz = model.xyz.copy()
    xyz[rows] += np.float32(shift) * model.present[rows][..., None]
    return replace(model, xyz=xyz)


def jittered(model, spread, seed=0):
    noise = np.random.default_rng(seed).normal(0, spread, (len(model), 1, 3))
    return shifted(model, noise)


def only(model, slots):
    present = model.present & np.isin(np.arange(SLOTS), slots)
    return replace(model, present=present, xyz=model.xyz * present[..., None])


def degenerate():
    """Models that no sum may choke on: tiny ones, and ones whose atoms coincide or lie on a line."""
    model = fixture("1a7g")
    line = np.zeros_like(model.xyz)
    line[..., 0] = 3.8 * np.arange(len(model))[:, None] * model.present
    whole = [model.take(np.arange(count)) for count in (1, 2, 3)]
    whole += [replace(model, xyz=np.zeros_like(model.xyz)), replace(model, xyz=line), model.take(np.arange(0, 60, 3))]
    return whole + [only(each, [1]) for each in whole]

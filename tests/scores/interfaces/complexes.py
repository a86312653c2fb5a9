"""Right and wrong poses of a real dimer, and a quick way to score them."""

from dataclasses import replace
from functools import cache

import numpy as np

from qa_gui.io.entry import Entry
from qa_gui.matching.pool import Pool
from qa_gui.pipeline.assessment import Assessment
from qa_gui.pipeline.executors import LocalExecutor
from qa_gui.pipeline.runner import Runner
from qa_gui.structure.superposition import Transform
from tests.small_pools import OFFLINE
from tests.structure.shapes import assemble, chains_of, fixture, turned

FIRST, SECOND = chains_of(fixture("1a7g_dimer"))
TARGET, NATIVE = assemble([FIRST, SECOND])


def docked_at_random(chain, onto, seed):
    """Turned at random, and slid in until it touches."""
    chain, fixed = turned(chain, seed), onto.xyz[onto.present]
    direction = np.linalg.qr(np.random.default_rng(seed).normal(size=(3, 3)))[0][seed % 3]
    for distance in np.arange(45, 0, -0.5):
        moved = Transform(np.eye(3), onto.ca.mean(axis=0) - chain.ca.mean(axis=0) + distance * direction).move(chain)
        if np.linalg.norm(moved.ca[:, None] - fixed, axis=2).min() < 3.5:
            return moved
    raise AssertionError("The chains never touch.")


@cache
def misdocked(seed):
    return assemble([FIRST, docked_at_random(SECOND, FIRST, seed)])[1]


def predicted(model, plddt=None, **figures):
    if plddt is None:
        return Entry("", model, figures=figures)
    return Entry("", replace(model, b_column=np.full(len(model), plddt, np.float32)), b_kind="plddt", figures=figures)


def scored(*models, target=TARGET, scores=("interface",), **settings):
    entries = [each if isinstance(each, Entry) else predicted(each) for each in models]
    pool = Pool(target, tuple(replace(entry, name=f"model_{number}") for number, entry in enumerate(entries)))
    with LocalExecutor(1) as executor:
        return Runner(executor).update(Assessment.unscored(pool, OFFLINE.replace(scores=scores, **settings)))

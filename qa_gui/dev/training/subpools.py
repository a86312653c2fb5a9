"""Pools of many sizes and make-ups, drawn from a labelled pool's models with their held-out estimates."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from qa_gui.arrays import Array, Floats, Ints
from qa_gui.dev.training.alterations import Kind, smooth_shifts
from qa_gui.dev.training.examples import Examples
from qa_gui.scores.agreement import choose_references
from qa_gui.scores.quality import Candidate, ChainPanel

JUDGED = 10
"""Of a drawn pool's models."""
FLOODED_SHARE, BOASTING_SHARE, NATIVE_SHARE, ALTERED_SHARE = 0.4, 0.15, 0.25, 0.2


@dataclass(frozen=True, eq=False)
class Subpool:
    examples: Examples
    judged: Ints
    shared: dict[str, Array]
    evidence: dict[str, Array]
    """With a row for each of the judged."""

    def inputs(self, rows: slice | Ints = slice(None)) -> dict[str, Array]:
        """Those of `PoolNetwork`."""
        return self.shared | {name: values[rows] for name, values in self.evidence.items()}


def make_subpool(examples: Examples, judged: Ints, members: Sequence[Candidate]) -> Subpool:
    """The first of the members are the judged."""
    by_size = np.unique([np.nanvar(member.ca, axis=0, dtype=float).sum() for member in members], return_index=True)[1]
    trust = np.nan_to_num([member.alone[:, 1] for member in members]) @ examples.shares
    chosen = choose_references(by_size, trust)
    panel = ChainPanel([members[k] for k in chosen], examples.ordered)
    known = dict(zip(chosen.tolist(), panel.references.mutual, strict=True))
    rows = [
        panel.evidence(m, known.get(k) or panel.references.compare(m.ca)) for k, m in enumerate(members[: len(judged)])
    ]
    evidence = {name: np.array([row[name] for row in rows], np.float16) for name in rows[0]}
    return Subpool(examples, judged, panel.shared, evidence | {"own": np.array([row["own"] for row in rows])})


def draw_subpools(examples: Examples, estimates: Mapping[str, Floats], rng: Generator) -> Iterator[Subpool]:
    """The real pool as it is, then others: smaller, mostly poor, without confidence, with altered models, flooded.

    estimates: (K, N, 3) for each kind of `Confidence`.
    """
    kinds, gdt_ts = examples.kinds, examples.gdt_ts
    real = np.flatnonzero((kinds == Kind.REAL) | (kinds == Kind.SHUFFLED))
    yield make_subpool(examples, real, [Candidate(examples.ca[k], estimates["own"][k]) for k in real])
    for _ in range(min(len(real), 5) + min(len(real) // 3, 20) - (len(kinds) == 1)):
        size = int(np.exp(rng.uniform(0, np.log(min(len(real), 40) + 1)))) if rng.random() < 0.6 else min(len(real), 12)
        # A lean towards poor models makes the pools in which consensus misleads.
        lean = rng.choice([0, 0, -8, 5]) * gdt_ts[real] + rng.gumbel(size=len(real))
        chosen = list(rng.permutation(real[np.argsort(-lean)[:size]]))
        if size < len(real) and rng.random() < 0.2:
            chosen[0] = rng.choice(np.setdiff1d(real, chosen))
        for extra, share in ((kinds == Kind.NATIVE, NATIVE_SHARE), (kinds > Kind.NATIVE, ALTERED_SHARE)):
            if extra.any() and rng.random() < share:
                chosen.insert(0, rng.choice(np.flatnonzero(extra)))
        confidence = np.where(rng.random(len(chosen)) < rng.choice([0, 0, 0, 0.3, 1]), "none", "own").tolist()
        poor = rng.choice(np.argsort(gdt_ts[chosen[:JUDGED]])[: max(1, min(len(chosen), JUDGED) * 2 // 3)])
        if rng.random() < BOASTING_SHARE:
            confidence[poor] = "boasted"
        members = [Candidate(examples.ca[k], estimates[kind][k]) for k, kind in zip(chosen, confidence, strict=True)]
        if len(chosen) > 1 and rng.random() < FLOODED_SHARE:
            members += flood(members[poor], int(rng.integers(4, 24)), rng)
        yield make_subpool(examples, np.array(chosen[:JUDGED]), members)


def flood(model: Candidate, count: int, rng: Generator) -> list[Candidate]:
    """Near-copies, which look about as good as the model itself."""
    size, look = np.exp(rng.uniform(np.log(0.15), np.log(1.5))), rng.uniform(0.85, 1)
    shifts = (size * smooth_shifts(len(model.ca), rng) for _ in range(count))
    return [Candidate((model.ca + each).astype(np.float32), model.alone * np.float32(look)) for each in shifts]

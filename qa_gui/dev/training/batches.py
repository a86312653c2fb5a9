"""Some models of several targets, laid end to end as the inputs of `SingleNetwork` and their truth."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, starmap

import numpy as np
import torch
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d
from torch import Tensor

from qa_gui.arrays import Array, Floats, Ints
from qa_gui.dev.training.alterations import LESSENED, Kind
from qa_gui.dev.training.examples import Examples
from qa_gui.scores.quality import KINDS, charge_for_gaps, confidence_evidence, hide_evidence

RESIDUES_A_BATCH = 4096
RESIDUES_A_POOL = 1100
MODELS_A_POOL = 8
ALTERED_SHARE, NATIVE_SHARE = 0.5, 0.25
"""Of the pools drawn: those that bring an altered copy, and their native."""
_PADDING = 256
"""Batches come in few sizes, since PyTorch prepares its products anew for each."""
_TRUTH = ("lddt", "placed", "span_errors")

Choice = tuple[Examples, Ints]
"""Some of a target's models."""


@dataclass(frozen=True, eq=False)
class Batch:
    """m models with n residues in all, the last few of which are padding."""

    inputs: dict[str, Tensor]
    truth: dict[str, Tensor]
    """For each residue."""
    members: Tensor
    """(m, n): 1 for a model's own residues."""
    places: Tensor
    """(n,): the same number for the same position of the same target."""
    coverage: Tensor
    """(m,): what turns the mean over a model's residues into its total."""
    pools: Tensor
    kinds: Tensor
    gdt_ts: Tensor
    honest: Tensor
    originals: Tensor
    """(m,) each. The last is the index of a copy's original, or a model's own."""


def draw_choices(pools: Sequence[Examples], weights: Floats, rng: Generator) -> Iterator[Choice]:
    """Pools and some of their models, until a batch is full."""
    room = RESIDUES_A_BATCH
    for index in rng.choice(len(pools), 40, p=weights):
        examples = pools[index]
        kinds, size = examples.kinds, len(examples.ordered)
        count = int(np.clip(RESIDUES_A_POOL // size, 3, MODELS_A_POOL))
        chosen = list(rng.permutation(np.flatnonzero(kinds == Kind.REAL))[:count]) or list(range(len(kinds)))
        if kinds[0] == Kind.REAL:
            chosen += list(np.flatnonzero(kinds == Kind.NATIVE)) * (rng.random() < NATIVE_SHARE)
            if (kinds > Kind.NATIVE).any() and rng.random() < ALTERED_SHARE:
                copy = rng.choice(np.flatnonzero(kinds > Kind.NATIVE))
                chosen += [copy, examples.originals[copy]] if kinds[copy] in (*LESSENED, Kind.RELAXED) else [copy]
        yield examples, np.unique(chosen)
        room -= size * len(chosen)
        if room < _PADDING:
            return


def make_batch(
    choices: Sequence[Choice], rng: Generator | None = None, boasting: float = 0, hiding: float = 0
) -> Batch:
    """boasting: the share of poor models whose confidence is raised. hiding: of models with some evidence hidden."""
    parts = [rows for examples, chosen in choices for rows in examples.rows(chosen)]
    sizes = np.array([len(rows) for rows in parts])
    starts, padding = np.cumsum([0, *sizes]), -sizes.sum() % _PADDING
    # As bytes, records are copied many times faster.
    flat = [rows.view(np.uint8) for rows in parts] + [np.zeros(padding * parts[0].itemsize, np.uint8)]
    records = np.concatenate(flat).view(parts[0].dtype)
    names = records.dtype.names or ()
    fields: dict[str, Array] = {name: torch.from_numpy(records[name]).float().numpy() for name in names}
    chains = np.concatenate([np.repeat(np.arange(len(sizes)), sizes), np.zeros(padding, int)])
    fields["neighbours"] = fields["neighbours"].astype(np.int64) + starts[chains, None]
    position, fields["types"] = fields.pop("position").astype(np.int64), fields["types"].astype(np.int64)

    def each(name: str) -> Array:
        return np.concatenate([getattr(examples, name)[chosen] for examples, chosen in choices])

    pools = np.repeat(np.arange(len(choices)), [len(chosen) for _, chosen in choices])
    places = position + np.cumsum([0, *(len(examples.ordered) for examples, _ in choices)])[pools[chains]]
    members = (chains == np.arange(len(sizes))[:, None]) & (np.arange(len(chains)) < starts[-1])
    shares = members * np.concatenate([examples.shares for examples, _ in choices])[places]
    coverage, given, gdt_ts = shares.sum(axis=1), each("given"), each("gdt_ts")
    honest = np.ones(len(sizes), bool)
    for k, rows in enumerate(starmap(slice, pairwise(starts))):
        if rng and gdt_ts[k] < 0.8 and rng.random() < boasting:
            fields["confidence"][rows], given[k, 1] = _boast(fields["confidence"][rows], given[k, 1], rng), True
            honest[k] = False
        if rng and rng.random() < hiding:
            hide_evidence(fields, [kind for kind in KINDS if rng.random() < 0.5], rows)
    truth = {name: torch.from_numpy(fields.pop(name)) for name in _TRUTH}
    fields |= {
        "given": given.astype(np.float32),
        "shares": (shares / coverage[:, None]).astype(np.float32),
        "chains": chains,
    }
    fields["anchors"] = each("anchors") + starts[:-1, None]
    originals = [
        first + (list(chosen).index(examples.originals[k]) if examples.originals[k] in chosen else place)
        for (examples, chosen), first in zip(choices, np.searchsorted(pools, range(len(choices))), strict=True)
        for place, k in enumerate(chosen)
    ]
    return Batch(
        {name: torch.from_numpy(values) for name, values in fields.items()},
        truth,
        torch.from_numpy(members).float(),
        torch.from_numpy(places),
        torch.from_numpy(coverage * charge_for_gaps(coverage)).float(),
        *map(torch.from_numpy, (pools, each("kinds"), gdt_ts.astype(np.float32), honest, np.array(originals))),
    )


def _boast(confidence: Floats, has_own: bool, rng: Generator) -> Floats:
    """Its own confidence drawn most of the way to certainty, or one that is made up."""
    if has_own and rng.random() < 0.35:
        plddt = 0.985 - (0.985 - (confidence[:, 0] + 3) / 4) * rng.uniform(0.03, 0.3)
    else:
        noise = gaussian_filter1d(rng.normal(size=len(confidence)), rng.uniform(1, 10))
        plddt = rng.uniform(0.88, 0.985) + noise / noise.std() * rng.uniform(0.002, 0.03)
    return confidence_evidence(plddt.clip(0, 0.99), False, len(plddt))

"""Fitting the linear mixture that condenses ESM-2's attention maps into a few channels.

It is the first layer of a small network that predicts one pair's distance from that pair's attention alone.
"""

import numpy as np
import torch
from torch import Tensor, nn

from qa_gui.arrays import Floats, Ints
from qa_gui.dev.training.data import Workspace
from qa_gui.dev.training.descent import descend
from qa_gui.dev.training.esm_cache import language_model
from qa_gui.progress import Progress
from qa_gui.sequence import HEADS
from qa_gui.storage import save_parameters
from qa_gui.structure import Model

LAYERS = 20
"""The last of ESM-2's 30. The maps of the first ten add nothing."""
CHANNELS = 24
CHAINS = 400
PAIRS_A_CHAIN = 3500
STEPS = 3000
_DISTANCE_EDGES = [5, 6, 7, 8, 9, 10, 11, 12, 13.5, 15, 17, 20, 24, 30]
_SEPARATION_EDGES = [3, 4, 5, 6, 8, 12, 16, 24, 48]


def fit(workspace: Workspace, progress: Progress) -> None:
    chains = [c for c in workspace.natives() if not (c.breaks or c.cut_out or c.held_out) and 70 <= c.residues <= 200]
    rng, rows = np.random.default_rng(0), []
    for done, index in enumerate(rng.permutation(len(chains))[:CHAINS]):
        progress("Reading natives with ESM-2", done, CHAINS)
        rows.append(_pairs(chains[index].read(), rng))
    attention, distance, separation = map(np.concatenate, zip(*rows, strict=True))
    x = torch.from_numpy(attention)
    bins = torch.from_numpy(np.digitize(distance, _DISTANCE_EDGES))
    classes = torch.from_numpy(np.digitize(separation, _SEPARATION_EDGES))
    mean, spread = x[::20].float().mean(0), x[::20].float().std(0) + 0.01

    torch.manual_seed(0)
    mixture, by_separation, widen = nn.Linear(x.shape[1], CHANNELS), nn.Embedding(10, 96), nn.Linear(CHANNELS, 96)
    head = nn.Sequential(nn.ReLU(), nn.Linear(96, 96), nn.ReLU(), nn.Linear(96, len(_DISTANCE_EDGES) + 1))

    def loss(step: int) -> Tensor:
        pairs = torch.randint(len(x), (2048,))
        logits = head(widen(mixture((x[pairs].float() - mean) / spread)) + by_separation(classes[pairs]))
        return nn.functional.cross_entropy(logits, bins[pairs])

    network = nn.ModuleList([mixture, by_separation, widen, head])
    descend(network, loss, STEPS, progress, rate=4e-3, decay=0.2, halves=True)
    # The channels are made uncorrelated and of one size, which suits the network that reads them.
    weights = (mixture.weight / spread).T.detach()
    variances, axes = torch.linalg.eigh((x[::20].float() @ weights).T.cov())
    save_parameters("esm_mixture", {"mixture": (weights @ axes / variances.sqrt()).numpy()})


def _pairs(model: Model, rng: np.random.Generator) -> tuple[Floats, Floats, Ints]:
    """Some pairs' symmetrised attention, CA distance and separation."""
    i, j = rng.permutation(np.triu_indices(len(model), 2), axis=1)[:, :PAIRS_A_CHAIN]
    unmixed = language_model().features(model.types, np.eye(LAYERS * HEADS)).attention
    return unmixed[i, j].astype(np.float16), np.linalg.norm(model.ca[i] - model.ca[j], axis=1), j - i

"""Fitting the linear mixture that condenses ESM-2's 600 attention maps into a few channels.

It is the first layer of a small network that predicts one pair's distance from that pair's attention alone.
"""

import numpy as np
import torch
from torch import nn

from qa_gui.arrays import Floats, Ints
from qa_gui.dev.training.data import Workspace
from qa_gui.dev.training.esm_cache import language_model
from qa_gui.progress import Progress
from qa_gui.sequence import HEADS
from qa_gui.storage import save_parameters
from qa_gui.structure import Model

CHANNELS = 40
CHAINS = 120
STEPS = 2500
_DISTANCE_EDGES = [5, 6, 7, 8, 9, 10, 11, 12, 13.5, 15, 17, 20, 24, 30]
_SEPARATION_EDGES = [3, 4, 5, 6, 8, 12, 16, 24, 48]


def fit(workspace: Workspace, progress: Progress) -> None:
    chains = [c for c in workspace.natives() if not c.breaks and not c.cut_out and 70 <= c.residues <= 170]
    rows = []
    for done, chain in enumerate(chains[:: max(len(chains) // CHAINS, 1)][:CHAINS]):
        progress("Reading natives with ESM-2", done, CHAINS)
        rows.append((*_pairs(chain.read()), done % 6 == 0))
    attention, distance, separation = (np.concatenate([row[k] for row in rows]) for k in range(3))
    held_out = np.concatenate([np.full(len(row[1]), row[3]) for row in rows])
    x = torch.from_numpy(attention)
    bins = torch.from_numpy(np.digitize(distance, _DISTANCE_EDGES))
    classes = torch.from_numpy(np.digitize(separation, _SEPARATION_EDGES))
    mean, spread = x[::20].float().mean(0), x[::20].float().std(0) + 0.01

    torch.manual_seed(0)
    mixture, by_separation, widen = nn.Linear(x.shape[1], CHANNELS), nn.Embedding(10, 64), nn.Linear(CHANNELS, 64)
    head = nn.Sequential(nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, len(_DISTANCE_EDGES) + 1))

    def loss(pairs: torch.Tensor) -> torch.Tensor:
        logits = head(widen(mixture((x[pairs].float() - mean) / spread)) + by_separation(classes[pairs]))
        return nn.functional.cross_entropy(logits, bins[pairs])

    optimiser = torch.optim.AdamW(nn.ModuleList([mixture, by_separation, widen, head]).parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=STEPS)
    fitted = torch.from_numpy(np.flatnonzero(~held_out))
    for step in range(STEPS):
        progress("Fitting", step, STEPS)
        optimiser.zero_grad()
        loss(fitted[torch.randint(len(fitted), (512,))]).backward()
        optimiser.step()
        schedule.step()
    print(f"Cross-entropy of held-out distances: {loss(torch.from_numpy(np.flatnonzero(held_out))).item():.3f}")
    save_parameters("esm_mixture", {"mixture": (mixture.weight / spread).T.detach().numpy()})


def _pairs(model: Model) -> tuple[Floats, Floats, Ints]:
    """Each pair's symmetrised attention, CA distance and separation."""
    i, j = np.triu_indices(len(model), 2)
    esm = language_model()
    unmixed = esm.features(model.types, np.eye(esm.layers * HEADS)).attention
    return unmixed[i, j].astype(np.float16), np.linalg.norm(model.ca[i] - model.ca[j], axis=1), j - i

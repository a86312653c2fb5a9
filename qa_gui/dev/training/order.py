"""Fitting the chance that a residue is ordered, from which residues the labelled pools' natives have."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from qa_gui.dev.networks import OrderNetwork, save_network
from qa_gui.dev.training.data import Workspace
from qa_gui.dev.training.descent import descend
from qa_gui.dev.training.pools import cached_context, labelled_pools
from qa_gui.progress import Progress
from qa_gui.scores.quality import sequence_evidence
from qa_gui.sequence import Predictor

STEPS = 600
CHAINS_A_STEP = 8


def fit(workspace: Workspace, progress: Progress) -> None:
    for predictor in ("builtin", "esm"):
        fit_predictor(workspace, predictor, progress)


def fit_predictor(workspace: Workspace, predictor: Predictor, progress: Progress) -> None:
    pools = [pool for pool in labelled_pools(workspace, progress) if predictor in pool.predictors]
    examples, weights = [], []
    for done, labelled in enumerate(pools):
        progress("Predicting the targets' priors", done, len(pools))
        evidence = sequence_evidence(cached_context(workspace, labelled.sequence, predictor))
        if (native := labelled.read()[0].native) is not None:
            seen = torch.zeros(len(evidence))
            seen[native.position] = 1
            examples.append((torch.from_numpy(evidence), seen))
            # Where the target is exactly the native's residues, it was most likely cut to fit: it teaches less.
            weights.append((0.3 if seen.all() else 1) / labelled.relatives)
    torch.manual_seed(0)
    network, rng = OrderNetwork(evidence.shape[1]), np.random.default_rng(0)

    def loss(step: int) -> Tensor:
        batch = [examples[k] for k in rng.choice(len(examples), CHAINS_A_STEP, p=np.divide(weights, sum(weights)))]
        logits = torch.cat([network(evidence)["logits"] for evidence, _ in batch])
        return functional.binary_cross_entropy_with_logits(logits, torch.cat([seen for _, seen in batch]))

    descend(network, loss, STEPS, progress, rate=6e-3, decay=0.3)
    save_network(f"order_{predictor}", network, ["ordered"], evidence=evidence)

"""The principal axes of ESM-2's embedding, along which `Priors.embedding` keeps a few numbers for each residue."""

import numpy as np

from qa_gui.dev.training.data import Workspace
from qa_gui.dev.training.esm_cache import cached_esm_features
from qa_gui.progress import Progress
from qa_gui.sequence import EMBEDDING_WIDTH
from qa_gui.storage import save_parameters

CHAINS = 600


def fit(workspace: Workspace, progress: Progress) -> None:
    """Each residue type has its own mean, so that no axis is spent on what the sequence says already."""
    types, rows = [], []
    for done, chain in enumerate(workspace.natives()[:CHAINS]):
        progress("Reading natives with ESM-2", done, CHAINS)
        model = chain.read()
        types.append(model.types)
        rows.append(cached_esm_features(workspace, model.sequence).embedding)
    kinds, embedding = np.concatenate(types), np.concatenate(rows)
    means = np.array([embedding[kinds == kind].mean(axis=0) for kind in range(20)])
    variances, axes = np.linalg.eigh(np.cov((embedding - means[kinds]).T))
    scaled = (axes / np.sqrt(variances.clip(min=1e-9)))[:, ::-1][:, :EMBEDDING_WIDTH]
    save_parameters("esm_axes", {"means": means.astype(np.float16), "axes": scaled.astype(np.float16)})

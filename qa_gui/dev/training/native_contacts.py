"""The natives' average contact vectors (sampling paper, eqs. 8 and 9)."""

import numpy as np

from qa_gui.dev.training.data import Workspace
from qa_gui.progress import Progress
from qa_gui.scores.papers import contact_vectors, find_contacts
from qa_gui.storage import save_parameters

CHAINS = 1400
"""As in the paper."""


def fit(workspace: Workspace, progress: Progress) -> None:
    chains = sorted((chain for chain in workspace.natives() if not chain.cut_out), key=lambda chain: chain.resolution)
    vectors = []
    for done, chain in enumerate(chains[:CHAINS]):
        progress("Counting the natives' contacts", done, CHAINS)
        model = chain.read()
        vectors.append(contact_vectors(model, find_contacts(model)))
    save_parameters("native_contacts", {name: np.mean([each[name] for each in vectors], axis=0) for name in vectors[0]})

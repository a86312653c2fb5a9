"""Writing the graphs that run ESM-2. They hold no weights, so nothing is fitted."""

from qa_gui.dev.networks import save_esm_graphs
from qa_gui.dev.training.data import Workspace
from qa_gui.progress import Progress


def fit(workspace: Workspace, progress: Progress) -> None:
    save_esm_graphs()

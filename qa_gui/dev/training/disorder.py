"""Fitting what a pool's pLDDT adds to the sequence in telling which residues its native lacks."""

import numpy as np

from qa_gui.dev.training.data import Workspace
from qa_gui.dev.training.pools import cached_context, labelled_pools
from qa_gui.progress import Progress
from qa_gui.scores.quality import disorder_evidence, expected_order
from qa_gui.storage import save_parameters


def fit(workspace: Workspace, progress: Progress) -> None:
    """A target that is exactly its native's residues was cut to fit, and says nothing of disorder."""
    from sklearn.linear_model import LogisticRegression

    pools = [pool for pool in labelled_pools(workspace, progress) if 0 < len(pool.seen) < len(pool.sequence)]
    rows = []
    for done, labelled in enumerate(pools):
        progress("Reading the pools' confidence", done, len(pools))
        pool = labelled.read()[0]
        confident = [entry for entry in pool.entries if entry.b_kind != "error"]
        if plddts := [pool.target.spread(entry.model, entry.plddt) for entry in confident if entry.plddt is not None]:
            unseen = ~np.isin(np.arange(len(pool.target)), labelled.seen)
            for predictor in labelled.predictors:
                ordered = cached_context(workspace, labelled.sequence, predictor).once(expected_order)
                weights = np.full(len(unseen), labelled.relatives**-0.5)
                rows.append(np.column_stack([unseen, weights, disorder_evidence(ordered, plddts)]))
    if not rows:
        print("No pool has both pLDDT and residues that its native lacks, so disorder keeps its parameters.")
        return
    table = np.concatenate(rows)
    table = table[np.isfinite(table).all(axis=1)]
    fitted = LogisticRegression(C=100).fit(table[:, 2:], table[:, 0], table[:, 1])
    save_parameters("disorder", {"weights": fitted.coef_[0], "offset": fitted.intercept_[0]})

"""Fitting environment fitness, and the HMM for each kind of profile."""

from dataclasses import replace

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.dev.training.data import Workspace
from qa_gui.dev.training.esm_cache import cached_esm_features
from qa_gui.dev.training.pools import cached_context, labelled_pools
from qa_gui.progress import Progress
from qa_gui.scores import Subject
from qa_gui.scores.energies import ENVIRONMENTS
from qa_gui.scores.papers.hmm import (
    Observations,
    along_chain,
    background_terms,
    hmm_likelihoods,
    join,
    observe,
    starting_hmm,
    train,
)
from qa_gui.sequence import pseudocount_profile, read_annotations
from qa_gui.storage import save_parameters
from qa_gui.structure import Model, lddt

DEFAULT_CHAINS = 800
_MODELS_A_POOL, _LONGEST_TARGET = 3, 350


def default_set(workspace: Workspace) -> list[Model]:
    """The paper's default training set (section 2.4): unbroken chains of 50 to 300 residues, at 2 Å or better."""
    chains = [
        chain
        for chain in workspace.natives()
        if chain.resolution <= 2
        and 50 <= chain.residues <= 300
        and not (chain.breaks or chain.cut_out or chain.held_out)
    ]
    return [chains[index].read() for index in np.random.default_rng(0).permutation(len(chains))[:DEFAULT_CHAINS]]


def aligned_chains(workspace: Workspace) -> list[Observations]:
    """The natives that have a real alignment."""
    chains = []
    for native in workspace.natives():
        path = workspace.data / "profiles" / f"{native.path.stem}.a3m"
        if path.exists():
            model, query = native.read(), read_annotations(path, "profile")[0]
            if query.sequence == model.sequence:
                chains.append(observe(model, **query.values))
    return chains


def fit_fitness(models: list[Model], chains: list[Observations]) -> None:
    counts = np.ones((20, ENVIRONMENTS))
    for model, chain in zip(models, chains, strict=True):
        np.add.at(counts, (model.types, chain.environments), 1)
    save_parameters("fitness", {"odds": counts * counts.sum() / np.outer(counts.sum(axis=1), counts.sum(axis=0))})


def fit_background(workspace: Workspace, progress: Progress) -> None:
    """Least squares for the local score's background, against true lDDT-CA standardised within each model."""
    pools = [pool for pool in labelled_pools(workspace, progress) if len(pool.sequence) <= _LONGEST_TARGET]
    pools = [pool for pool in pools if pool.has_native]
    if not pools:
        print(f"No pool of up to {_LONGEST_TARGET} residues has a native, so the HMM's local score keeps its offsets.")
        return
    rows, truths, weights, means = [], [], [], []
    for done, labelled in enumerate(pools):
        progress("Fitting the HMM's local score", done, len(pools))
        pool, _ = labelled.read()
        assert pool.native is not None
        context = cached_context(workspace, labelled.sequence, "esm")
        entries = pool.entries[:: -(-len(pool.entries) // _MODELS_A_POOL)]
        for model in (entry.model for entry in entries):
            subject, truth = Subject(model, context), lddt(model, pool.native).residues
            terms = hmm_likelihoods(subject).log_odds, *background_terms(subject).T
            known = np.isfinite(truth)
            columns = np.column_stack([along_chain(model, each) for each in terms])
            columns, truth = columns[known], truth[known]
            means.append(columns.mean(axis=0))
            rows.append(columns - means[-1])
            truths.append((truth - truth.mean()) / (truth.std() + 1e-6))
            weights.append(np.full(len(truth), labelled.weight / len(entries) / len(truth)))
    scale = np.sqrt(np.concatenate(weights))
    slopes = np.linalg.lstsq(np.concatenate(rows) * scale[:, None], np.concatenate(truths) * scale)[0]
    slopes /= slopes[0]
    save_parameters("hmm_background", {"offsets": slopes[1:], "mean": np.mean(means, axis=0) @ slopes})


def fit(workspace: Workspace, progress: Progress) -> None:
    models = default_set(workspace)
    lone, with_esm = [], []
    for done, model in enumerate(models):
        progress("Observing the HMM's training chains", done, len(models))
        lone.append(observe(model, pseudocount_profile(model.types)))
        with_esm.append(
            replace(lone[-1], profile=np.exp(cached_esm_features(workspace, model.sequence).log_probabilities))
        )
    fit_fitness(models, lone)
    parameters: dict[str, Floats] = {}
    for kind, chains in {"sequence": lone, "esm": with_esm, "alignment": aligned_chains(workspace)}.items():
        counts = train(starting_hmm(), join(chains), progress=progress).counts * (1 / len(chains))
        parameters |= {f"{kind}_{name}": array for name, array in counts.arrays.items()}
    save_parameters("hmm", parameters)
    fit_background(workspace, progress)

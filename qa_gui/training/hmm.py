"""Fitting environment fitness, and the HMM for each kind of profile."""

from dataclasses import replace

import numpy as np

from qa_gui.progress import Progress
from qa_gui.scores.fitness import ENVIRONMENTS
from qa_gui.scores.hmm.em import starting_hmm, train
from qa_gui.scores.hmm.emission import Observations, join, observe
from qa_gui.sequence.profiles import pseudocount_profile
from qa_gui.sequence.user_files import read_stretches
from qa_gui.storage.resources import save_parameters
from qa_gui.structure.model import Model
from qa_gui.training.data import Workspace
from qa_gui.training.readings import cached_reading, whole_chains

DEFAULT_CHAINS = 800


def default_set(workspace: Workspace) -> list[Model]:
    """The paper's default training set (section 2.4): unbroken chains of 50 to 300 residues, at 2 Å or better."""
    chains = [
        chain
        for chain in whole_chains(workspace)
        if chain.resolution <= 2 and chain.residues >= 50 and not chain.breaks and not chain.held_out
    ]
    return [chains[index].read() for index in np.random.default_rng(0).permutation(len(chains))[:DEFAULT_CHAINS]]


def aligned_chains(workspace: Workspace) -> list[Observations]:
    """The natives that have a real alignment."""
    chains = []
    for native in workspace.natives():
        path = workspace.data / "profiles" / f"{native.path.stem}.a3m"
        if path.exists():
            model, query = native.read(), read_stretches(path, "profile")[0]
            if query.sequence == model.sequence:
                chains.append(observe(model, **query.values))
    return chains


def fit_fitness(models: list[Model], chains: list[Observations]) -> None:
    counts = np.ones((20, ENVIRONMENTS))
    for model, chain in zip(models, chains, strict=True):
        np.add.at(counts, (model.types, chain.environments), 1)
    save_parameters("fitness", {"odds": counts * counts.sum() / np.outer(counts.sum(axis=1), counts.sum(axis=0))})


def fit(workspace: Workspace, progress: Progress) -> None:
    models = default_set(workspace)
    lone, read = [], []
    for done, model in enumerate(models):
        progress("Observing the HMM's training chains", done, len(models))
        lone.append(observe(model, pseudocount_profile(model.types)))
        read.append(replace(lone[-1], profile=np.exp(cached_reading(workspace, model.sequence).log_probabilities)))
    fit_fitness(models, lone)
    parameters = {}
    for kind, chains in {"sequence": lone, "esm": read, "alignment": aligned_chains(workspace)}.items():
        counts = train(starting_hmm(), join(chains), progress=progress).counts * (1 / len(chains))
        parameters |= {f"{kind}_{name}": array for name, array in counts.arrays.items()}
    save_parameters("hmm", parameters)

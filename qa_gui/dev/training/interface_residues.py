"""Fits the network that guesses a residue's type from its neighbours, on natives and on assemblies' interfaces."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from qa_gui.arrays import Array
from qa_gui.dev.networks import ResidueTypeNetwork, as_tensors, save_network
from qa_gui.dev.training.complexes import assemblies
from qa_gui.dev.training.data import Workspace
from qa_gui.dev.training.descent import descend
from qa_gui.progress import Progress
from qa_gui.scores.interfaces import Neighbourhoods, ResidueGraph
from qa_gui.structure import CA, CB, SLOTS, Model, find_interfaces, with_backbone

_STEPS = 6000
_CHAINS, _INTERFACES = 3, 1
"""In a batch."""
_TRACE_SHARE, _BARE_SHARE = 0.08, 0.45
_MOST_NOISE = 0.2
"""Å, for the backbone; twice that for side chains. It hides the last traces of refinement against the true sequence."""
_FEWEST_CONTACTS = 15


def fit(workspace: Workspace, progress: Progress) -> None:
    chains = [with_backbone(chain.read()) for chain in workspace.natives() if not chain.cut_out]
    interfaces = []
    for assembly in assemblies(workspace, progress):
        if assembly.is_biological and not assembly.is_labelled:
            model = with_backbone(assembly.read())
            interfaces += [
                (model, each.chains) for each in find_interfaces(model) if len(each.contacts) >= _FEWEST_CONTACTS
            ]
    torch.manual_seed(0)
    network, rng = ResidueTypeNetwork(), np.random.default_rng(0)

    def loss(step: int) -> Tensor:
        graphs = []
        for index in rng.integers(len(chains), size=_CHAINS):
            graphs.append(Neighbourhoods(_blurred(chains[index], rng)).of_residues(np.ones(len(chains[index]), bool)))
        for index in rng.integers(len(interfaces), size=_INTERFACES):
            model, pair = interfaces[index]
            graphs.append(Neighbourhoods(_blurred(model, rng)).of_interface(pair))
        return -network.likelihoods(**as_tensors(**_joined(graphs))).mean()

    descend(network, loss, _STEPS, progress, rate=5e-3, decay=0.02, halves=True)
    model, pair = interfaces[0]
    save_network("interface_residues", network, ["likelihoods"], **Neighbourhoods(model).of_interface(pair).inputs)


def _blurred(model: Model, rng: Generator) -> Model:
    """With noise, and now and then as a backbone or as one rebuilt from a CA trace."""
    slots, draw = np.arange(SLOTS), rng.random()
    if draw < _BARE_SHARE:
        kept = slots == CA if draw < _TRACE_SHARE else slots <= CB
        model = with_backbone(replace(model, present=model.present & kept))
    sizes = (rng.uniform(0, _MOST_NOISE) * np.where(slots > CB, 2, 1)).astype(np.float32)
    return replace(model, xyz=model.xyz + rng.standard_normal(model.xyz.shape, np.float32) * sizes[:, None])


def _joined(graphs: Sequence[ResidueGraph]) -> dict[str, Array]:
    starts = np.cumsum([0, *(2 * len(graph.rows) for graph in graphs)])
    inputs = {name: np.concatenate([graph.inputs[name] for graph in graphs]) for name in graphs[0].inputs}
    return inputs | {"sums": inputs["sums"] + starts[:-1].repeat([len(graph.inputs["sums"]) for graph in graphs])}

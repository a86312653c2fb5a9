"""The networks as PyTorch modules, and their export to the files that `qa_gui.nn` runs."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.dev.networks.distances import DistanceNetwork
    from qa_gui.dev.networks.esm import save_esm_graphs
    from qa_gui.dev.networks.export import save_network
    from qa_gui.dev.networks.interfaces import InterfaceNetwork, ResidueTypeNetwork
    from qa_gui.dev.networks.layers import Ensemble, Outputs, Standardise, as_tensors, evaluate
    from qa_gui.dev.networks.priors import PairNetwork, PriorsNetwork, ResidueNetwork
    from qa_gui.dev.networks.quality import OrderNetwork, PoolNetwork
    from qa_gui.dev.networks.single import SingleNetwork, Suitability, allowed_variants, fullest

offer_lazily(__name__)

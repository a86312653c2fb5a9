import numpy as np
import pytest

from qa_gui.nn.layers import Layers
from qa_gui.progress import silent
from qa_gui.sequence.heads import pair_network

torch = pytest.importorskip("torch")

from qa_gui.dev.training.descent import TorchLayers, descend  # noqa: E402


def test_a_network_fitted_in_pytorch_gives_the_same_in_numpy():
    rng, layers = np.random.default_rng(0), TorchLayers(seed=0)
    inputs = rng.normal(size=(9, 5)).astype(np.float32), rng.normal(size=(9, 9, 4)).astype(np.float32)

    def forward():
        return pair_network(layers, *map(torch.from_numpy, inputs), (1, 2))

    descend(layers, lambda step: ((forward() - 1) ** 2).mean(), 60, silent, rate=0.03)
    fitted = pair_network(Layers(layers.arrays()), *inputs, (1, 2))
    np.testing.assert_allclose(fitted, forward().detach(), atol=1e-4)
    assert np.abs(fitted - 1).mean() < 0.2

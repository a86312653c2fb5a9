"""What is fitted in PyTorch gives the same when it is run by name."""

import numpy as np
import pytest

from qa_gui.nn.network import Network, forget_networks, network_path, run_network
from qa_gui.progress import silent

torch = pytest.importorskip("torch")

from qa_gui.dev.networks import priors, quality  # noqa: E402
from qa_gui.dev.networks.export import save_network  # noqa: E402
from qa_gui.dev.networks.layers import Ensemble, Standardise, as_tensors, dense, evaluate, gather  # noqa: E402
from qa_gui.dev.training.descent import descend  # noqa: E402

RANDOM = np.random.default_rng(0)


@pytest.fixture
def scratch_parameters(tmp_path, monkeypatch):
    torch.manual_seed(0)
    yield lambda: monkeypatch.setenv("DECOYLENS_PARAMETERS", str(tmp_path))
    forget_networks()


class NeighbourMean(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.message, self.head = dense(3, 16), dense(16, 1)

    def forward(self, atoms, neighbours):
        return {"value": self.head(gather(self.message(atoms).relu(), neighbours).mean(dim=1))[:, 0]}


def graph(atoms, neighbours):
    """Inputs, and a value that only an atom's neighbours tell."""
    inputs = {"atoms": RANDOM.normal(size=(atoms, 3)), "neighbours": RANDOM.integers(atoms, size=(atoms, neighbours))}
    return inputs, np.abs(inputs["atoms"][inputs["neighbours"], 0]).mean(axis=1)


def test_a_network_over_sparse_neighbours_is_fitted_saved_and_run_by_name(scratch_parameters):
    scratch_parameters()
    network = NeighbourMean()

    def loss(step):
        inputs, truth = graph(50, 4)
        return (network(**as_tensors(**inputs))["value"] - torch.from_numpy(truth)).square().mean()

    descend(network, loss, 300, silent, rate=0.03)
    save_network("neighbour_mean", network, ["value"], **graph(50, 4)[0])
    for size in [(1, 1), (700, 9)]:
        inputs, truth = graph(*size)
        found = run_network("neighbour_mean", **inputs)["value"]
        np.testing.assert_allclose(found, evaluate(network, **inputs)["value"], atol=3e-3)
        assert np.abs(found - truth).mean() < 0.05


def test_a_file_depends_on_the_weights_alone_and_replaces_the_last(scratch_parameters):
    scratch_parameters()
    first, second, (inputs, _) = NeighbourMean(), NeighbourMean(), graph(9, 2)
    files, values = [], []
    for network, example in [(first, graph(50, 4)), (second, graph(50, 4)), (first, graph(20, 6))]:
        save_network("neighbour_mean", network, ["value"], **example[0])
        files.append(network_path("neighbour_mean").read_bytes())
        values.append(run_network("neighbour_mean", **inputs)["value"].tolist())
    assert files[0] == files[2] and values[0] != values[1]


def test_a_network_that_fixes_its_length_is_refused(scratch_parameters):
    class Fixed(torch.nn.Module):
        def forward(self, rows):
            return {"shares": rows / len(rows)}

    scratch_parameters()
    with pytest.raises(ValueError, match="as long as the example"):
        save_network("fixed", Fixed(), ["shares"], rows=np.ones(5))


def standardise(width):
    return Standardise(RANDOM.random((9, width), np.float32))


def priors_network():
    return priors.PriorsNetwork(priors.ResidueNetwork(23, [2]), priors.PairNetwork(23 + 96, 22, [2]))


NETWORKS = {
    "order_esm": (lambda: quality.OrderNetwork(44), lambda n: {"evidence": (n, 44)}),
    "surroundings": (
        lambda: quality.SurroundingsNetwork(41, np.full(20, 0.05)),
        lambda n: {"neighbours": (n, n - 1, 41), "weights": (n, 1, n - 1)},
    ),
    "quality_single": (
        lambda: Ensemble(quality.SingleNetwork(standardise(119)) for _ in range(2)),
        lambda n: {"features": (n, 119), "shares": (n,), "near": (n, n), "wide": (n, n)},
    ),
    "typical_evidence": (
        lambda: quality.TypicalEvidence(standardise(119), torch.randn(48, 71)),
        lambda n: {"features": (n, 119)},
    ),
    "quality": (
        lambda: Ensemble(quality.PoolNetwork(standardise(54)) for _ in range(2)),
        lambda n: {"features": (n, 54), "shares": (n,)},
    ),
    "priors_builtin": (priors_network, lambda n: {"residues": (n, 23), "pairs": (n, n, 22)}),
}


@pytest.mark.parametrize("name", NETWORKS)
def test_each_module_is_saved_like_the_shipped_one_and_gives_the_same_at_any_length(name, scratch_parameters):
    make, shapes = NETWORKS[name]

    def inputs(length):
        arrays = {key: RANDOM.random(shape) / 4 for key, shape in shapes(length).items()}
        if "features" in arrays:
            arrays["features"][-1, 5] = np.nan
        return arrays

    shipped, network = Network(name), make()
    for parameter in network.parameters():
        parameter.data = (parameter.data + 0.02 * torch.randn_like(parameter)).half().float()
    scratch_parameters()
    save_network(name, network, shipped.outputs, **inputs(12))
    assert Network(name).inputs == shipped.inputs
    for given in map(inputs, (1, 2, 31)):
        expected = evaluate(network, **given)
        for output, found in run_network(name, **given).items():
            np.testing.assert_allclose(found, expected[output], rtol=1e-4, atol=1e-4, equal_nan=False)

"""What is fitted in PyTorch gives the same when it is run by name."""

import numpy as np
import pytest

from qa_gui.nn.network import Network, forget_networks, network_path, run_network
from qa_gui.progress import silent
from qa_gui.scores.quality.evidence import model_evidence, target_evidence
from qa_gui.scores.quality.order import sequence_evidence
from qa_gui.scores.quality.pool_evidence import Candidate, ChainPanel
from qa_gui.scores.subject import Subject
from qa_gui.sequence.network_inputs import padded_rows, pair_inputs
from tests.small_pools import demo

torch = pytest.importorskip("torch")

from qa_gui.dev.networks import priors, quality  # noqa: E402
from qa_gui.dev.networks.export import save_network  # noqa: E402
from qa_gui.dev.networks.layers import Standardise, as_tensors, dense, evaluate, gather  # noqa: E402
from qa_gui.dev.networks.messages import sum_messages  # noqa: E402
from qa_gui.dev.networks.single import SingleNetwork  # noqa: E402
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
    return priors.PriorsNetwork(priors.ResidueNetwork(23, [2]), priors.PairNetwork(23 + 96, 16, 1))


def priors_inputs(length):
    rows = padded_rows(length)
    return {"residues": RANDOM.random((length, 23)), "rows": rows, "pairs": pair_inputs(rows, None)}


def single_network():
    widths = {name: single_inputs(9)[name].shape[1] for name in ("sequence", "trace", "atoms")}
    return SingleNetwork({name: standardise(width) for name, width in widths.items()}, np.full(20, 0.05))


def single_inputs(length):
    """Of two chains, the second of which has one residue and no confidence."""
    subject = Subject(demo().entries[0].model.take(np.arange(length + 1)), demo().context)
    chains = (np.arange(length + 1) == length).astype(int)
    evidence = model_evidence(subject) | {k: v[: length + 1] for k, v in target_evidence(demo().context).items()}
    return evidence | {
        "anchors": np.tile(evidence["anchors"], (2, 1)),
        "confidence": RANDOM.random((length + 1, 3)),
        "given": np.array([[1.0, 1], [1, 0]]),
        "shares": np.eye(2)[chains].T / [[length], [1]],
        "chains": chains,
    }


def pool_inputs(length):
    members = [Candidate(entry.model.ca[:length], RANDOM.random((length, 3))) for entry in demo().entries]
    panel = ChainPanel(members, np.ones(length))
    rows = [panel.evidence(member, panel.references.compare(member.ca)) for member in members[:4]]
    return panel.shared | {name: np.array([row[name] for row in rows]) for name in rows[0]}


def order_inputs(length):
    return {"evidence": sequence_evidence(demo().context)[:length]}


NETWORKS = {
    "order_esm": (lambda: quality.OrderNetwork(standardise(order_inputs(1)["evidence"].shape[1])), order_inputs),
    "quality_single": (single_network, single_inputs),
    "quality": (quality.PoolNetwork, pool_inputs),
    "priors_builtin": (priors_network, priors_inputs),
}


@pytest.mark.parametrize("name", NETWORKS)
def test_each_module_is_saved_like_the_shipped_one_and_gives_the_same_at_any_length(name, scratch_parameters):
    make, inputs = NETWORKS[name]
    shipped, network, example, others = Network(name), make(), inputs(23), [inputs(length) for length in (1, 2, 31)]
    for parameter in network.parameters():
        parameter.data = (parameter.data + 0.02 * torch.randn_like(parameter)).half().float()
    scratch_parameters()
    save_network(name, network, shipped.outputs, **example)
    assert Network(name).inputs == shipped.inputs
    for given in others:
        expected = evaluate(network, **given)
        for output, found in run_network(name, **given).items():
            np.testing.assert_allclose(found, expected[output], rtol=1e-4, atol=1e-4, equal_nan=False)


def test_the_fused_sum_of_messages_has_the_values_and_slopes_of_its_formula():
    edges, near, far = (torch.randn(shape, requires_grad=True) for shape in [(7, 3, 5), (7, 5), (7, 5)])
    neighbours, weights, slopes = torch.randint(7, (7, 3)), torch.rand(7, 3), torch.randn(7, 5)
    plain = ((edges + far[neighbours] + near[:, None]).relu() * weights[..., None]).sum(dim=1)
    fused = sum_messages(edges, near, far, neighbours, weights)
    torch.testing.assert_close(fused, plain)
    torch.testing.assert_close(*(torch.autograd.grad(each, (edges, near, far), slopes) for each in (fused, plain)))

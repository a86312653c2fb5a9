"""Writing a PyTorch module as the ONNX file that `qa_gui.nn` runs."""

import copy
import logging
import warnings
from collections.abc import Sequence

import numpy as np
import onnx_ir as ir
import torch
from onnx_ir.passes.common import ClearMetadataAndDocStringPass
from torch import Tensor, nn
from torch.export import Dim

from qa_gui.arrays import Array
from qa_gui.dev.networks.layers import as_tensors
from qa_gui.nn import forget_networks, network_path
from qa_gui.storage import atomic_file

_OPSET = 21


def save_network(name: str, network: nn.Module, outputs: Sequence[str], /, **example: Array) -> None:
    """Replace the named network's file. Parameters are rounded to half precision, and buffers are kept exactly.

    outputs: which of the network's to keep. example: its inputs, with no axis of length 0 or 1 that may be longer.
    Every axis may then have any length that the network allows. In `forward`, `len(x)` fixes one: write `x.shape[0]`.
    """
    positional = _Positional(copy.deepcopy(network), list(example), outputs).eval()
    for parameter in positional.parameters():
        parameter.data = parameter.data.half().float()
    axes = [[Dim.AUTO] * array.ndim for array in example.values()]
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    logging.getLogger("torch._export").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        program = torch.export.export(positional, (list(as_tensors(**example).values()),), dynamic_shapes=(axes,))
        model = torch.onnx.export(
            program, input_names=list(example), output_names=list(outputs), opset_version=_OPSET, verbose=False
        ).model
    for value in model.graph.inputs:
        # A length that the network fixes comes out as a name made of digits, which nothing would check.
        value.shape = ir.Shape([int(str(size)) if str(size).isdigit() else size for size in value.shape])
    if isinstance(model.graph.inputs[0].shape[0], int):
        raise ValueError(f"{name} would only take inputs as long as the example. Does its `forward` call `len`?")
    _store_halves(model.graph)
    _remove_metadata(model)
    with atomic_file(network_path(name)) as file:
        file.write(ir.to_proto(model).SerializeToString(deterministic=True))
    forget_networks()


class _Positional(nn.Module):
    """The exporter goes by position, and networks go by name."""

    def __init__(self, network: nn.Module, inputs: Sequence[str], outputs: Sequence[str]) -> None:
        super().__init__()
        self.network, self.inputs, self.outputs = network, inputs, outputs

    def forward(self, tensors: list[Tensor]) -> list[Tensor]:
        found = self.network(**dict(zip(self.inputs, tensors, strict=True)))
        return [found[name] for name in self.outputs]


def _store_halves(graph: ir.Graph) -> None:
    """Where half precision holds an array exactly, store that, and have it widened as the network is loaded."""
    for value in list(graph.initializers.values()):
        array = value.const_value.numpy()
        if array.dtype == np.float32 and array.ndim > 1 and np.array_equal(array, array.astype(np.float16)):
            half = ir.val(f"{value.name}.half", const_value=ir.tensor(array.astype(np.float16)))
            widen = ir.node("Cast", [half], {"to": ir.DataType.FLOAT})
            graph.register_initializer(half)
            graph.insert_before(graph[0], widen)
            value.replace_all_uses_with(widen.outputs[0])
            del graph.initializers[value.name]


def _remove_metadata(model: ir.Model) -> None:
    """The exporter notes its own version, and the source file and line of every operation."""
    ClearMetadataAndDocStringPass()(model)
    model.producer_name = model.producer_version = None
    for value in ir.convenience.create_value_mapping(model.graph).values():
        value.metadata_props.clear()

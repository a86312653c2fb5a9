"""Running a fitted network."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.nn.layers import Layers, Tensor, gelu, layer_norm, sigmoid, softmax

offer_lazily(__name__)

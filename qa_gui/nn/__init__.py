"""Running a fitted network."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.nn.network import Network, forget_networks, network_path, run_network

offer_lazily(__name__)

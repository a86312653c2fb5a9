"""Timing DecoyLens beside its peers, through the window, the command and the API."""

from typing import TYPE_CHECKING

from qa_gui.faces import offer_lazily

if TYPE_CHECKING:
    from qa_gui.dev.bench.workload import Workload

offer_lazily(__name__)

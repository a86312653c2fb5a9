"""Chai-1, from a local run and from its server."""

from qa_gui.io.readers import RunReader

READERS = (
    RunReader(
        "Chai-1",
        r"pred\.(?P<tag>(?:model_idx|rank)_\d+)",
        figures=("scores.{tag}.npz", "scores.{tag}.json"),
        pae=("pae.{tag}.npy", "pae.{tag}.npz"),
    ),
)

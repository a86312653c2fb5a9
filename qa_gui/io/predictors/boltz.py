"""Boltz-1 and Boltz-2."""

from qa_gui.io.readers import RunReader

READERS = (
    RunReader(
        "Boltz",
        r"(?P<job>.+)_(?P<tag>model_\d+)",
        figures=("confidence_{job}_{tag}.json",),
        pae=("pae_{job}_{tag}.npz",),
        plddt=("plddt_{job}_{tag}.npz",),
        distinctive=False,
    ),
)

"""OpenFold3, whose full confidences are JSON or NumPy's, and may have no PAE."""

from qa_gui.io.readers import RunReader

READERS = (
    RunReader(
        "OpenFold3",
        r"(?P<job>.+_seed_\d+)_(?P<tag>sample_\d+)_model",
        figures=("{job}_{tag}_confidences_aggregated.json",),
        pae=("{job}_{tag}_confidences.json", "{job}_{tag}_confidences.npz"),
    ),
)

"""ColabFold, whose one file of scores holds the figures and the PAE."""

from qa_gui.io.readers import RunReader

_SCORES = ("{job}_scores_{tag}.json", "{job}_unrelaxed_{tag}_scores.json")

READERS = (
    RunReader(
        "ColabFold",
        r"(?P<job>.+)_(?:(?P<relaxed>relaxed)|unrelaxed)_(?P<tag>rank_\d+_.+)",
        figures=_SCORES,
        pae=_SCORES,
        not_models="_env/templates",
    ),
)

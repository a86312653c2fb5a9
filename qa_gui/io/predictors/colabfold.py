"""ColabFold, whose one file of scores holds the figures and the PAE. It ranks its files only as a job ends."""

from qa_gui.io.readers import RunReader

_SCORES = ("{job}_scores_{tag}.json", "{job}_unrelaxed_{tag}_scores.json")

READERS = tuple(
    RunReader(
        "ColabFold",
        rf"(?P<job>.+)_(?:(?P<relaxed>relaxed)|unrelaxed)_(?P<tag>{tag})(?:\.r(?P<recycle>\d+))?",
        figures=_SCORES,
        pae=_SCORES,
        repeats=("{job}_predicted_aligned_error_v1.json",),
        not_models="_env/templates",
        distinctive=distinctive,
    )
    for tag, distinctive in ((r"rank_\d+_.+?|.+_model_\d+_seed_\d+", True), (r"model_\d.*?", False))
)

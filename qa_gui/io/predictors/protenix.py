"""Protenix, with or without the seed in its files' names."""

from qa_gui.io.readers import RunReader

READERS = tuple(
    RunReader(
        "Protenix",
        job + r"_(?P<tag>sample_\d+)(?P<relaxed>_postprocessed)?",
        figures=("{job}_summary_confidence_{tag}.json",),
        pae=("{job}_full_data_{tag}.json",),
        distinctive=distinctive,
    )
    for job, distinctive in ((r"(?P<job>.+_seed_\d+)", True), (r"(?P<job>.+)", False))
)

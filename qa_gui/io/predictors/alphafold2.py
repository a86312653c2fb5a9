"""AlphaFold 2 and AlphaFold-Multimer, and the files of the AlphaFold Database."""

from qa_gui.io.readers import RunReader

READERS = (
    RunReader(
        "AlphaFold 2",
        r"(?:(?P<relaxed>relaxed)|unrelaxed)_(?P<tag>model_\d.*)|ranked_(?P<rank>\d{1,6})",
        pae=("pae_{tag}.json",),
        rankings=("ranking_debug.json", "ranking_iptm.json", "ranking_ptm.json"),
        repeats=("confidence_{tag}.json",),
    ),
    RunReader(
        "AlphaFold DB",
        r"(?P<job>AF-.+)-model_(?P<tag>v\d+)",
        pae=("{job}-predicted_aligned_error_{tag}.json",),
        repeats=("{job}-confidence_{tag}.json",),
    ),
)

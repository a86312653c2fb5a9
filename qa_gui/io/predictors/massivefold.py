"""MassiveFold, which gathers many runs of AlphaFold 2 or 3 and puts each model's rank in its name."""

from qa_gui.io.readers import RunReader

READERS = tuple(
    RunReader(
        source,
        stem,
        figures=("confidences/{stem}.json", "confidences/result_{tag}.json"),
        pae=("pae_{tag}.json",),
        rankings=("ranking_debug.json", "ranking_iptm.json", "ranking_ptm.json"),
        repeats=("ranking_plddt.json", "confidence_{tag}.json"),
    )
    for source, stem in (
        ("AlphaFold 2", r"ranked_(?P<rank>\d{1,6})_(?:(?P<relaxed>relaxed)_|unrelaxed_)?(?P<tag>model_\d.*)"),
        ("AlphaFold 3", r"(?:ranked_(?P<rank>\d{1,6})_)?(?P<tag>af3_seed_\d+_sample_\d+_pred_\d+)"),
    )
)

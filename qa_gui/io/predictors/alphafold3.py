"""AlphaFold 3, from its server and from a local run, and RoseTTAFold 3, which names its files alike."""

from qa_gui.io.readers import RunReader

READERS = (
    RunReader(
        "AlphaFold 3",
        r"(?P<job>fold_.+)_model_(?P<tag>\d+)",
        figures=("{job}_summary_confidences_{tag}.json",),
        pae=("{job}_full_data_{tag}.json",),
        not_models="_template_hit_",
    ),
    RunReader(
        "AlphaFold 3",
        r"(?P<job>.+_(?P<tag>seed-\d+_sample-\d+)_|.+_|)model",
        figures=("{job}summary_confidences.json",),
        pae=("{job}confidences.json",),
        tag_folder=r"seed-\d+_sample-\d+",
        imitators={"overall_plddt": "RoseTTAFold 3"},
        distinctive=False,
    ),
)

"""AlphaFold 2 and AlphaFold-Multimer, and the files of the AlphaFold Database."""

import json

from qa_gui.io.confidences import Figures, plausible_figures
from qa_gui.io.readers import RunReader

_IPTM_WEIGHT = 0.8
"""AlphaFold-Multimer ranks by 0.8 ipTM + 0.2 pTM."""


def _parse_ranking(content: bytes) -> dict[str, Figures]:
    document = json.loads(content)
    ranking = {}
    for name in document["order"]:
        found = {key: float(document[key][name]) for key in ("ptm", "iptm", "iptm+ptm") if key in document}
        if "iptm+ptm" in found and "iptm" in found:
            found.setdefault("ptm", (found["iptm+ptm"] - _IPTM_WEIGHT * found["iptm"]) / (1 - _IPTM_WEIGHT))
        ranking[str(name)] = plausible_figures(found)
    return ranking


READERS = (
    RunReader(
        "AlphaFold 2",
        r"(?:(?P<relaxed>relaxed)|unrelaxed)_(?P<tag>model_\d.*)|ranked_(?P<rank>\d{1,6})",
        pae=("pae_{tag}.json",),
        ranking=("ranking_debug.json", _parse_ranking),
    ),
    RunReader("AlphaFold DB", r"(?P<job>AF-.+)-model_(?P<tag>v\d+)", pae=("{job}-predicted_aligned_error_{tag}.json",)),
)

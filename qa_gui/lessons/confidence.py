"""Reading pLDDT and PAE: what each says, and what only the second can."""

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.io import load_readable_pae
from qa_gui.lessons.activity import Activity, Choices, Options, Scene, SceneContent, rank_by, ranks_of, require
from qa_gui.lessons.diagrams import BarChart
from qa_gui.matching import describe_region, region_positions
from qa_gui.pipeline import Assessment
from qa_gui.progress import Progress

_BANDS = ("over 90", "70 to 90", "50 to 70", "under 50")
_EDGES = (0.9, 0.7, 0.5)
_BLOCKS = ("The first part", "The second part")
_MODELS = ("Model A", "Model B")
_ALIKE = 0.05
"""Two models whose mean pLDDT is this near look equally sure."""


class Confidence(Activity):
    of_complex = True

    @classmethod
    def usable_models(cls, pool: Assessment) -> Ints:
        has_both = np.array([entry.pae_origin is not None and entry.b_kind == "plddt" for entry in pool.entries])
        require(has_both.sum() > 1, "two or more models with a pLDDT and a PAE, as in a predictor's output folder")
        return np.flatnonzero(has_both)

    def __init__(self, pool: Assessment, progress: Progress) -> None:
        super().__init__(pool, progress)
        self.initial_choices = {"band": -1, "block": -1, "look": 0}
        band, block, look = Options("band", _BANDS), Options("block", _BLOCKS), Options("look", _MODELS)
        self.scenes = {
            "plddt": Scene("structure / residues", (band,), {"band": -1}, "plddt"),
            "meaning": Scene("structure / bars", (band,), {"band": -1}, "plddt", native=True),
            "pae": Scene("structure / pae", (block,), {"block": -1}, "plddt"),
            "placement": Scene("structure / pae", (look,), {"look": 0}, "plddt"),
            "opinion": Scene("table structure / residues", colouring="quality"),
        }
        plddt, means = pool.local["plddt"], pool.values["plddt"]
        self._bands = np.where(np.isnan(plddt), -1, np.digitize(plddt + 1e-6, _EDGES))
        self._varied = int(np.nanstd(plddt, axis=1).argmax())
        self._flattered = int((pool.values["rank"] - ranks_of(means)).argmax())
        self._judge = "lddt_ca" if "lddt_ca" in pool.local else "quality"
        self._parts = _two_parts(pool)
        self._errors = np.array([self._block_errors(index) for index in range(len(pool))])
        require(np.isfinite(self._errors).all(axis=1).sum() > 1, "PAE files that can still be read")
        surest = int(np.nanargmin(self._errors[:, 1]))
        others = np.where(np.arange(len(pool)) == surest, np.nan, self._errors[:, 1])
        alike = np.where(means > means[surest] - _ALIKE, others, np.nan)
        self._pair = surest, int(np.nanargmax(alike if np.isfinite(alike).any() else others))

    def content(self, scene: str, choices: Choices, selected: int | None, progress: Progress) -> SceneContent:
        values, band, block = self._values(choices), choices["band"], choices["block"]
        if scene in ("plddt", "meaning"):
            picked = np.flatnonzero(self._bands[self._varied] == band).tolist() if band >= 0 else []
            title = "True lDDT" if self._judge == "lddt_ca" else "Quality"
            heights, strong = 100 * self._judged(), np.arange(len(_BANDS)) == band
            bars = BarChart(f"{title} × 100, by pLDDT, in the whole pool", _BANDS, heights, 100, strong, ".0f")
            return SceneContent(self.pool, self._varied, values, (bars,), picked=picked, tried=band > 0)
        if scene == "pae":
            picked = self._parts[block].tolist() if block >= 0 else []
            return SceneContent(self.pool, self._pair[1], values, picked=picked, tried=block == 1)
        if scene == "placement":
            return SceneContent(
                self.pool.take(self._pair).renamed(_MODELS), choices["look"], values, tried=choices["look"] == 1
            )
        by_plddt = rank_by(self.pool, "plddt")
        return SceneContent(by_plddt, self._flattered, values, columns=("plddt", self.pool.ranked_by))

    def _block_errors(self, index: int) -> tuple[float, float]:
        """The mean PAE within the first part, and between the two."""
        entry = self.pool.entries[index]
        one, other = (np.isin(entry.model.position, part) for part in self._parts)
        if (pae := load_readable_pae(entry)) is None or not (one.any() and other.any()):
            return np.nan, np.nan
        return pae[np.ix_(one, one)].mean(), (pae + pae.T)[np.ix_(one, other)].mean() / 2

    def _judged(self) -> Floats:
        """For each band of pLDDT, NaN where it is empty."""
        judge = self.pool.local[self._judge]
        within = [judge[(self._bands == band) & np.isfinite(judge)] for band in range(len(_BANDS))]
        return np.array([each.mean() if len(each) else np.nan for each in within])

    def _values(self, choices: Choices) -> dict[str, str]:
        pool, (a, b), own = self.pool, self._pair, self._bands[self._varied]
        judged = self._judged()
        filled = np.flatnonzero(np.isfinite(judged))
        return {
            "about_pool": self.about_pool,
            "residues": str(np.count_nonzero(own >= 0)),
            "sure": str(np.count_nonzero(own == 0)),
            "unsure": str(np.count_nonzero(own >= _BANDS.index("50 to 70"))),
            "judge": "the true lDDT, from the native" if self._judge == "lddt_ca" else "Quality, as there is no native",
            "top_band": _BANDS[filled[0]],
            "top_judged": f"{100 * judged[filled[0]]:.0f}",
            "bottom_band": _BANDS[filled[-1]],
            "bottom_judged": f"{100 * judged[filled[-1]]:.0f}",
            "first_part": describe_region(self._parts[0], pool.numbering),
            "second_part": describe_region(self._parts[1], pool.numbering),
            "within": f"{self._errors[b, 0]:.1f}",
            "a_between": f"{self._errors[a, 1]:.1f}",
            "b_between": f"{self._errors[b, 1]:.1f}",
            "a_plddt": f"{100 * pool.values['plddt'][a]:.0f}",
            "b_plddt": f"{100 * pool.values['plddt'][b]:.0f}",
            "models": str(len(pool)),
            "score": pool.column(pool.ranked_by).title,
            "plddt_rank": f"{ranks_of(pool.values['plddt'])[self._flattered]:.0f}",
            "our_rank": f"{pool.values['rank'][self._flattered]:.0f}",
        }


def _two_parts(pool: Assessment) -> list[Ints]:
    """The positions of the two longest chains, or else of the two largest domains, or else of the chain's halves."""
    parts: list[Ints] = np.split(np.arange(len(pool.target)), pool.target.starts[1:-1])
    if len(parts) == 1:
        regions = dict.fromkeys(pool.tables["domains"]["residues"].tolist())
        domains = [region_positions(region, pool.numbering) for region in regions]
        parts = domains if len(domains) > 1 else np.array_split(parts[0], 2)
    return sorted(parts, key=len, reverse=True)[:2]

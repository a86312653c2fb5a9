"""What makes a model good: a guess, the native, and GDT_TS and lDDT built up from their thresholds."""

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.evaluation import pearson
from qa_gui.lessons.activity import (
    RIGHT_FOLD,
    Activity,
    Buttons,
    Choices,
    Options,
    Scene,
    SceneContent,
    rank_by,
    truth_scatter,
    with_only_tracks,
)
from qa_gui.lessons.diagrams import BarChart
from qa_gui.pipeline import Assessment
from qa_gui.progress import Progress
from qa_gui.scores import Track
from qa_gui.structure import COIL, GDT_THRESHOLDS, LDDT_THRESHOLDS, compare, lddt

_NAMES = ("Model A", "Model B")
_GDT_LIMITS = GDT_THRESHOLDS[1:]
_FAIR = 0.67
"""The GDT_TS of a model that has the right fold, and enough errors to be worth measuring."""
_WITHIN = Track("within", "Within", "1 for a residue within the threshold of its true place, else 0.", "higher", (0, 1))
_KEPT = Track("kept", "Kept", "The share of the residue's distances kept within the threshold.", "higher", (0, 1))


def _lengths(limits: tuple[float, ...]) -> tuple[str, ...]:
    return tuple(f"{limit:g} Å" for limit in limits)


class Accuracy(Activity):
    def __init__(self, pool: Assessment, progress: Progress) -> None:
        super().__init__(pool, progress)
        look, vote = Options("look", _NAMES), Buttons({"I trust this one": lambda choices: {"guess": choices["look"]}})
        gdt, local = Options("gdt", _lengths(_GDT_LIMITS)), Options("lddt", _lengths(LDDT_THRESHOLDS))
        self.initial_choices = {"look": 0, "guess": -1, "gdt": 0, "lddt": 0}
        self.scenes = {
            "guess": Scene("structure", (look, vote), {"look": 0, "guess": -1}, "secondary"),
            "reveal": Scene("structure", (look,), {"look": 0}, native=True),
            "gdt": Scene("structure bars", (gdt,), {"gdt": 0}, _WITHIN.name, native=True),
            "lddt": Scene("structure bars", (local,), {"lddt": 0}, _KEPT.name),
            "pool": Scene("table structure / dots", colouring="lddt_ca", native=True),
        }
        self._regular = (pool.local["secondary"] != COIL).mean(axis=1)
        wrong = self.wrong_folds()
        fair = np.where(self.gdt_ts > RIGHT_FOLD, np.abs(self.gdt_ts - _FAIR), np.inf).argmin()
        self._models = [int(wrong[self._regular[wrong].argmax()]), int(fair)]
        self._compared = int(np.isfinite(pool.local["lddt_ca"][fair]).sum())
        self._pair = pool.take(self._models).renamed(_NAMES)
        assert pool.native is not None
        self._fits = compare(self._pair.entries[1].model, pool.native)
        self._distances = lddt(self._pair.entries[1].model, pool.native)

    def content(self, scene: str, choices: Choices, selected: int | None, progress: Progress) -> SceneContent:
        values = self._values(choices)
        if scene == "guess":
            secondary = {self._pair.track("secondary"): self._pair.local["secondary"]}
            blind = with_only_tracks(self._pair, secondary).with_pool(native=None)
            return SceneContent(blind, choices["look"], values, tried=choices["guess"] >= 0)
        if scene == "reveal":
            return SceneContent(self._pair, choices["look"], values, tried=choices["look"] == 1)
        if scene == "pool":
            pool, dots = rank_by(self.pool, "gdt_ts"), truth_scatter(self.pool, "lDDT", self.pool.values["lddt_ca"])
            return SceneContent(pool, int(pool.order[0]), values, (dots,), ("gdt_ts", "lddt_ca"))
        level = choices[scene]
        if scene == "gdt":
            track, along = _WITHIN, (self._fits.gdt_errors[:, 1 + level] < _GDT_LIMITS[level]).astype(np.float32)
            bars = _threshold_bars(
                "The share of residues within", _GDT_LIMITS, self._fits.gdt_shares[1:], level, "GDT_TS"
            )
        else:
            track, along = _KEPT, self._distances.residue_shares[:, level]
            bars = _threshold_bars(
                "The share of distances kept within", LDDT_THRESHOLDS, self._distances.shares, level, "lDDT"
            )
        pair = with_only_tracks(self._pair, {track: np.tile(along, (2, 1))})
        return SceneContent(pair, 1, values, (bars,), tried=level == len(_GDT_LIMITS) - 1)

    def _values(self, choices: Choices) -> dict[str, str]:
        (a, b), guess = self._models, choices["guess"]
        return {
            "models": str(len(self.pool)),
            "about_pool": self.about_pool,
            "residues": str(self._compared),
            "your_guess": _NAMES[guess] if guess >= 0 else "neither",
            "a_regular": f"{self._regular[a]:.0%}",
            "b_regular": f"{self._regular[b]:.0%}",
            "a_gdt": f"{self.gdt_ts[a]:.2f}",
            "b_gdt": f"{self.gdt_ts[b]:.2f}",
            "b_lddt": f"{self._distances.total:.2f}",
            "gdt_threshold": _lengths(_GDT_LIMITS)[choices["gdt"]],
            "gdt_residues": f"{self._fits.gdt_shares[1 + choices['gdt']] * self._compared:.0f}",
            "gdt_shares": ", ".join(f"{share:.2f}" for share in self._fits.gdt_shares[1:]),
            "lddt_threshold": _lengths(LDDT_THRESHOLDS)[choices["lddt"]],
            "lddt_share": f"{self._distances.shares[choices['lddt']]:.0%}",
            "agreement": f"{pearson(self.pool.values['lddt_ca'], self.gdt_ts):.2f}",
        }


def _threshold_bars(caption: str, limits: tuple[float, ...], shares: Floats, level: int, measure: str) -> BarChart:
    """A bar for each threshold so far, and their mean once all are there."""
    places, whole = np.arange(len(limits) + 1), level == len(limits) - 1
    heights = np.where((places <= level) | whole, np.append(shares, shares.mean()), np.nan)
    return BarChart(caption, (*_lengths(limits), measure), heights, 1, places == level + whole)

"""The table of columns and of per-residue tracks: what each is called, what it means and how it is shown."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

Better = Literal["higher", "lower"] | None


@dataclass(frozen=True)
class Column:
    """One value for each model."""

    name: str
    """As in ranking.csv."""
    title: str
    description: str
    """For tooltips and help."""
    better: Better
    group: str
    """One of GROUPS."""
    digits: int | None = 3
    """Decimals to show. None marks a column of text."""

    def text(self, value: float | str) -> str:
        """A value as it is shown."""
        if self.digits is None:
            return str(value)
        return f"{value:.{self.digits}f}" if value == value else ""


@dataclass(frozen=True)
class Track:
    """One value for each residue of each model."""

    name: str
    title: str
    description: str
    better: Better
    limits: tuple[float, float] | None = None
    """The ends of its scale, where it has fixed ones."""
    letters: str = ""
    """If it has letters, its values are int8 indices into them, -1 for none. Else they are float32, NaN for none."""

    @property
    def discrete(self) -> bool:
        return bool(self.letters)


GROUPS = MODEL, QUALITY, PREDICTOR, COMPLEX, PAPERS, ENERGIES, SAMPLING, GEOMETRY, NATIVE, USER = (
    "Model", "Quality", "Predictor", "Chains and interfaces", "Papers' scores", "Energies", "Sampled ranks",
    "Geometry", "Against the native", "Your columns",
)  # fmt: skip

# fmt: off
_COLUMNS = (
    Column("rank", "Rank", "The model's place in the pool; 1 is best.", "lower", MODEL, 0),
    Column("model", "Model", "The file's path within the pool.", None, MODEL, None),
    Column("coverage", "Coverage", "The share of the target's residues that the model has.", "higher", MODEL, 2),
    Column("copy_of", "Copy of", "Another model with the same coordinates.", None, MODEL, None),
    Column("region", "Region", "The chosen interface's score, or the chosen residues' mean local score.", "higher",
           QUALITY),
    Column("quality", "Quality", "Expected GDT_TS, 0 to 1, from all the evidence.", "higher", QUALITY),
    Column("quality_low", "Low", "The lower end of the 80% interval of Quality.", "higher", QUALITY),
    Column("quality_high", "High", "The upper end of the 80% interval of Quality.", "higher", QUALITY),
    Column("p_best", "P(best)", "The chance that this is the pool's best model.", "higher", QUALITY, 2),
    Column("quality_single", "Single", "Expected GDT_TS from this model's coordinates and the sequence alone.",
           "higher", QUALITY),
    Column("consensus", "Consensus", "Agreement with the rest of the pool, 0 to 1.", "higher", QUALITY),
    Column("plddt", "pLDDT", "The predictor's own mean confidence, 0 to 1, read from the B column.", "higher",
           PREDICTOR),
    Column("source", "Source", "The program that made the model.", None, PREDICTOR, None),
    Column("ptm", "pTM", "The predictor's own expected TM-score.", "higher", PREDICTOR),
    Column("iptm", "ipTM", "The predictor's own expected TM-score between chains.", "higher", PREDICTOR),
    Column("ipsae", "ipSAE", "Confidence in the interfaces, from the residue pairs with a low PAE.", "higher",
           PREDICTOR),
    Column("interface", "Interface", "The quality of a complex's interfaces, 0 to 1, from the predictor's figures, "
           "agreement across the pool and interface energy.", "higher", COMPLEX),
    Column("integrated_rbf", "Integrated RBF", "The sampling paper's final score: an RBF network on the distribution "
           "of the model's sampled ranks.", "higher", PAPERS),
    Column("rank_best", "Best rank", "The best of the model's ranks under 1,000 random weightings of the scores.",
           "lower", SAMPLING, 0),
    Column("rank_q1", "Rank Q1", "A quarter of the sampled ranks are this good or better.", "lower", SAMPLING, 0),
    Column("rank_median", "Median rank", "The median of the sampled ranks.", "lower", SAMPLING, 0),
    Column("rank_q3", "Rank Q3", "Three quarters of the sampled ranks are this good or better.", "lower", SAMPLING, 0),
    Column("rank_worst", "Worst rank", "The worst of the sampled ranks.", "lower", SAMPLING, 0),
    Column("f_top", "f_top", "The share of weightings that give the most frequent rank. It is high where the scores "
           "agree, on a good model or a bad one.", None, SAMPLING),
    Column("r_top", "r_top", "The most frequent of the sampled ranks.", "lower", SAMPLING, 0),
    Column("gdt_ts", "GDT_TS", "The share of the native's CA atoms that can be fitted within 1, 2, 4 and 8 Å, "
           "averaged.", "higher", NATIVE),
    Column("gdt_ha", "GDT_HA", "As GDT_TS, within 0.5, 1, 2 and 4 Å.", "higher", NATIVE),
    Column("tm_score", "TM-score", "Likeness to the native, 0 to 1; above 0.5 is the same fold.", "higher", NATIVE),
    Column("rmsd", "RMSD", "The CA atoms' deviation from the native after the best fit, in Å.", "lower", NATIVE, 2),
    Column("lddt_ca", "lDDT-CA", "The share of the native's CA distances under 15 Å that the model keeps.", "higher",
           NATIVE),
    Column("dockq", "DockQ", "Likeness to the native's interfaces: 0.23 is acceptable, 0.49 medium and 0.8 high.",
           "higher", NATIVE),
)

_TRACKS = (
    Track("quality", "Quality", "Expected lDDT-CA, from all the evidence.", "higher", (0, 1)),
    Track("quality_single", "Single-model quality", "Expected lDDT-CA from this model and the sequence alone.",
          "higher", (0, 1)),
    Track("consensus", "Consensus", "Agreement with the pool around this residue.", "higher", (0, 1)),
    Track("hmm", "HMM local score", "The residue's log-odds under the HMM, given what precedes it.", "higher"),
    Track("plddt", "pLDDT", "The predictor's own confidence.", "higher", (0, 1)),
    Track("secondary", "Secondary structure", "Helix, strand or coil, by DSSP's rules.", None, letters="HEC"),
    Track("accessibility", "Accessibility", "The share of the residue that water can reach.", None, (0, 1)),
    Track("lddt_ca", "True lDDT-CA", "The share of the residue's native distances that are kept.", "higher", (0, 1)),
    Track("error", "True error", "The distance from the native's CA after superposition, in Å.", "lower", (0, 8)),
)
# fmt: on

HMM_SCORE = "hmm_z"
"""The score whose per-residue values and states are the tracks `hmm` and `hmm_state`."""


@cache
def known_columns() -> dict[str, Column]:
    """Every column that does not depend on the pool, in the order of ranking.csv. It imports the scores: not quick."""
    from qa_gui.scores import SCORES
    from qa_gui.structure import CHECKS

    checks = [Column(check.name, check.title, check.description, "lower", GEOMETRY, 0) for check in CHECKS]
    scores = [
        Column(score.name, score.title, score.description, "higher", PAPERS)
        if score.higher_is_better
        else Column(score.name, score.title, score.description, "lower", ENERGIES, 1)
        for score in SCORES.values()
    ]
    return {column.name: column for column in in_groups([*_COLUMNS, *scores, *checks])}


@cache
def known_tracks() -> dict[str, Track]:
    """Every track, the scores' included. It imports the scores: not quick."""
    from qa_gui.scores.papers.hmm import STATE_LETTERS

    states = Track("hmm_state", "HMM state", "The state on the HMM's best path.", None, letters="".join(STATE_LETTERS))
    scores = [
        Track(column.name, column.title, column.description, column.better)
        for column in known_columns().values()
        if column.group in (PAPERS, ENERGIES) and column not in _COLUMNS and column.name != HMM_SCORE
    ]
    return {track.name: track for track in [*_TRACKS, states, *scores]}


def in_groups(columns: list[Column]) -> tuple[Column, ...]:
    """In the order of GROUPS. A project from another release may have groups that this one lacks; they go last."""
    return tuple(sorted(columns, key=lambda column: (*GROUPS, column.group).index(column.group)))

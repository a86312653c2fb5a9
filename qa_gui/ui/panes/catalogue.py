"""The table of panes. Adding a pane is one module and one row here."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

from qa_gui.pipeline import Assessment
from qa_gui.ui.workbench import Workbench


class Corner(Enum):
    """Where a pane lies by default. The first pane of each corner is in front."""

    TOP_LEFT = auto()
    TOP_RIGHT = auto()
    BOTTOM_LEFT = auto()
    BOTTOM_RIGHT = auto()


@dataclass(frozen=True)
class PaneKind:
    name: str
    title: str
    description: str
    corner: Corner
    source: str
    """The `Pane` subclass, as "module:Class" under qa_gui.ui. It is imported when first shown."""
    applies: Callable[[Assessment, Workbench], bool] = lambda assessment, workbench: True
    """A pane with nothing to say about a pool has no tab."""


def _has_pair_errors(assessment: Assessment, workbench: Workbench) -> bool:
    return assessment.priors is not None or any(entry.pae_origin for entry in assessment.entries)


def _several_models(assessment: Assessment, workbench: Workbench) -> bool:
    return len(assessment) > 1


def _several_jobs(assessment: Assessment, workbench: Workbench) -> bool:
    return workbench.pool.groups.is_several


def _has(column: str) -> Callable[[Assessment, Workbench], bool]:
    return lambda assessment, _: column in assessment.values


# fmt: off
PANES = (
    PaneKind("table", "Models", "Every model, best first. Point at a column's header to read what it means",
             Corner.TOP_LEFT, "table.pane:TablePane"),
    PaneKind("structure", "3D", "The selected models, laid on one another. Drag to turn them, and click a residue",
             Corner.TOP_RIGHT, "viewer.pane:StructurePane"),
    PaneKind("ranks", "Sampled ranks", "The model's rank when seven classic scores are mixed at random, 1,000 times",
             Corner.BOTTOM_LEFT, "panes.ranks:RanksPane"),
    PaneKind("residues", "Residues", "Where along the chain the selected models can be trusted",
             Corner.BOTTOM_RIGHT, "panes.residues:ResiduesPane"),
    PaneKind("heat_map", "Heat map", "A row for each model and a column for each residue: red is where it is weak",
             Corner.TOP_LEFT, "panes.heat_map:HeatMapPane", _several_models),
    PaneKind("pool_map", "Pool map", "A dot for each model: like models lie close together, in clusters",
             Corner.TOP_LEFT, "panes.pool_map:PoolMapPane", _several_models),
    PaneKind("pae", "PAE", "The expected error for each pair of residues", Corner.TOP_LEFT,
             "panes.pae:PaePane", _has_pair_errors),
    PaneKind("evaluation", "Evaluation", "How well each score did, judged by the native", Corner.TOP_LEFT,
             "panes.evaluation:EvaluationPane", lambda assessment, _: "gdt_ts" in assessment.values),
    PaneKind("screen", "Screen", "Every job, best first. Select several to lay their binders on one target",
             Corner.TOP_LEFT, "screen.pane:ScreenPane", _several_jobs),
    PaneKind("screen_plot", "Screen plot", "Any two columns of the screen, with a dot for each job",
             Corner.BOTTOM_LEFT, "screen.plot:ScreenPlotPane", _several_jobs),
    PaneKind("files", "Files", "How the files were read, and those that could not be", Corner.TOP_LEFT,
             "panes.files:FilesPane"),
    PaneKind("reasons", "Why this score", "The evidence for and against the selected model or residue",
             Corner.BOTTOM_LEFT, "panes.reasons:ReasonsPane"),
    PaneKind("notes", "Notes", "Your star and note on the selected model", Corner.BOTTOM_LEFT,
             "panes.notes:NotesPane"),
    PaneKind("restraints", "Restraints", "Your cross-links and binding residues, met or violated",
             Corner.BOTTOM_RIGHT, "experiments.restraints:RestraintsPane", _has("restraints_met")),
    PaneKind("saxs", "SAXS", "The selected model's fit to your scattering curve", Corner.BOTTOM_RIGHT,
             "experiments.saxs:SaxsPane", _has("saxs_chi2")),
    PaneKind("map", "Map", "The selected model's fit to your map", Corner.BOTTOM_RIGHT, "experiments.map:MapPane",
             _has("map_cc")),
    PaneKind("refine", "Refine", "Refine the selected model, or repair its weak segments", Corner.BOTTOM_RIGHT,
             "refine.pane:RefinePane"),
    PaneKind("compare", "Compare", "How the other selected models differ from the first: RMSD, where, and any hinge",
             Corner.BOTTOM_RIGHT, "panes.compare:ComparePane",
             lambda assessment, _: len(assessment) > 1 or assessment.native is not None),
    PaneKind("geometry", "Geometry", "What real proteins seldom have: overlapping atoms, breaks and unlikely angles",
             Corner.BOTTOM_RIGHT, "panes.geometry:GeometryPane"),
    PaneKind("domains", "Domains", "The parts that fold as units, how good each is, and whether it is rightly placed",
             Corner.BOTTOM_RIGHT, "panes.domains:DomainsPane"),
    PaneKind("interfaces", "Interfaces", "Whether to believe each interface, and what holds it together",
             Corner.BOTTOM_RIGHT, "interfaces.pane:InterfacesPane",
             lambda assessment, _: len(assessment.target.sequences) > 1 or assessment.pool.has_partners),
    PaneKind("pool_ranks", "Score agreement", "How far the seven classic scores agree on each model's rank",
             Corner.BOTTOM_RIGHT, "panes.pool_ranks:PoolRanksPane", _several_models),
)
# fmt: on

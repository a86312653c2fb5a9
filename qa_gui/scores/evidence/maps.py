"""The steps of `map_cc`."""

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.errors import InputError
from qa_gui.io import read_map
from qa_gui.problems import Problem
from qa_gui.scores.declarations import EXPERIMENTAL, Column, Track
from qa_gui.scores.evidence.density import DensityMap, fit_in_map, prepare_map
from qa_gui.scores.evidence.files import blamed_on, stored
from qa_gui.scores.options import Option
from qa_gui.scores.steps import Condition, Output, Step
from qa_gui.scores.subject import PoolSubject, Subject, TargetSubject

MAP = Option("map", "file", "a cryo-EM map to rank with, as MRC or CCP4", title="Map", experiment="Cryo-EM")
RESOLUTION = Option(
    "resolution", "number", "the map's resolution, in Å", title="Resolution", experiment="Cryo-EM", metavar="Å"
)

RESOLUTIONS = 1.0, 40.0
_BY_CHANCE = 0.2
"""A model finds a correlation of up to this × √(resolution³ / residues) somewhere in noise."""
_LEAST_BELIEVED, _RAMP = (0.35, 0.7), 0.2
"""A map counts once the best correlation is beyond chance, kept within these limits, and fully from so much higher."""
_WEIGHT, _KNEE = 2.0, 0.1
"""A misfit that is a tenth above the best one's is a quarter as likely. The tail is heavy, as a map can mislead."""


def _read(subject: TargetSubject) -> Output:
    path, resolution = subject.options["map"], subject.options["resolution"]
    with blamed_on("map"):
        if resolution is None or not RESOLUTIONS[0] <= resolution <= RESOLUTIONS[1]:
            limits = f"from {RESOLUTIONS[0]:g} to {RESOLUTIONS[1]:g}"
            raise InputError(f"{path.name} needs its resolution in Å, {limits}, as in --resolution 8.")
        subject.progress("Reading the map", 0, 0)
        density = prepare_map(read_map(path), resolution)
    note = f"{path.name} is large, and is compared at {density.resolution:.1f} Å. Crop it for more detail."
    return Output(shared={"density": density}, notes=(note,) * (density.resolution > resolution))


def _fit(subject: Subject) -> Output:
    assert subject.entry is not None
    model, structure = subject.model, subject.entry.structure
    atoms = np.concatenate([model.xyz[model.present], structure.xyz[structure.is_partner]])
    fit = fit_in_map(subject.shared["density"], atoms, model.xyz.sum(axis=1) / model.present.sum(axis=1)[:, None])
    # As much as a correlation over the whole target would lose, so that a model never gains by leaving a part out.
    correlation = min(fit.correlation, fit.correlation * np.sqrt(len(model) / len(subject.context.target)))
    pose = np.column_stack([fit.transform.rotation, fit.transform.shift])
    return Output({"map_cc": correlation, "map_pose": pose}, {"map_cc": fit.local})


def _log_likelihoods(correlations: Floats, least: float) -> Floats:
    """(M,). The map's noise is unknown, so a model's misfit counts as a share of the best one's."""
    misfits = 1.001 - correlations
    belief = np.interp(correlations.max(), (least, least + _RAMP), (0, 1))
    return -belief * _WEIGHT * np.log1p(np.log(misfits / misfits.min()) / _KNEE)


def _weigh(subject: PoolSubject) -> Output:
    correlations = subject.values["map_cc"]
    best, problems = correlations.max(), []
    by_chance = _BY_CHANCE * np.sqrt(subject.shared["density"].resolution ** 3 / len(subject.pool.target))
    least = float(np.clip(by_chance, *_LEAST_BELIEVED))
    if best < least + _RAMP:
        effect = "does not move the ranks" if best <= least else "moves the ranks little"
        cause = (
            f"it {effect}: no model's correlation is above {best:.2f}. It may be of another protein or of the other "
            "hand, or have another resolution or voxel size"
        )
        problems.append(Problem("map_misfit", subject.options["map"].name, cause, ranked=True))
    return Output({"map_likelihood": _log_likelihoods(correlations, least)}, problems=tuple(problems))


_HAS_MAP = Condition(lambda pool, options: bool(options["map"]), "--map")

READ_MAP = Step(
    "map_density",
    "target",
    _read,
    (stored("density", DensityMap),),
    options=(MAP, RESOLUTION),
    version=1,
    only_if=_HAS_MAP,
)
FIT_MAP = Step(
    "map_fit",
    "model",
    _fit,
    gives=(
        Column(
            "map_cc", "Map CC", "The correlation with your map, after a rigid fit.", "higher", EXPERIMENTAL, priority=1
        ),
        Track(
            "map_cc",
            "Map correlation",
            "The correlation with your map around the residue.",
            "higher",
            (0, 1),
            priority=60,
        ),
    ),
    needs=("map_density",),
    version=1,
    stage="Fitting the models into the map",
    only_if=_HAS_MAP,
)
WEIGH_MAP = Step(
    "map", "pool", _weigh, needs=("map_density", "map_fit"), options=(MAP,), version=2, only_if=_HAS_MAP, always=True
)

"""The steps of `saxs_chi2`."""

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.errors import InputError
from qa_gui.io import FEWEST_POINTS, Curve, read_curve
from qa_gui.problems import Problem
from qa_gui.scores.declarations import EXPERIMENTAL, Column
from qa_gui.scores.evidence.files import blamed_on, stored
from qa_gui.scores.evidence.scattering import fit_curve
from qa_gui.scores.options import Option
from qa_gui.scores.steps import Condition, Output, Step
from qa_gui.scores.subject import PoolSubject, Subject, TargetSubject

SAXS = Option(
    "saxs",
    "file",
    "a scattering curve to rank with, with q in 1/Å or 1/nm",
    title="SAXS curve",
    experiment="Scattering",
)

_HIGHEST_Q = 0.5
"""1/Å. Beyond it, the form factors and the hydration layer are too rough."""
_EITHER_UNIT = 0.7, 2.5
"""A curve that ends between these may be in either unit."""
_ASSUMED_ERROR = 0.05
_GUINIER_END = 1.3
"""q × Rg."""
_SIZE_FACTOR = 1.5
"""A sample whose radius differs from every model's by more than this is something else."""
_POOR_FIT = 3.0
_WEIGHT = 1.5
"""Half the number of independent points. A curve holds few that tell models apart, however finely it is sampled."""


def guinier_radius(curve: Curve) -> float:
    """The radius of gyration, in the inverse of q's unit, from the start of the curve. NaN if that does not fall."""
    q, intensity, error = (each[curve.intensity > 0] for each in (curve.q, curve.intensity, curve.error))
    radius = np.nan
    for end in range(len(q), FEWEST_POINTS - 1, -max(1, len(q) // 200)):
        slope = np.polyfit(q[:end] ** 2, np.log(intensity[:end]), 1, w=(intensity / error)[:end])[0]
        radius = np.sqrt(-3 * slope) if slope < 0 else np.nan
        if q[end - 1] * radius <= _GUINIER_END:
            break
    return float(radius)


def _read(subject: TargetSubject) -> Output:
    path, notes = subject.options["saxs"], []
    with blamed_on("saxs"):
        curve = read_curve(path)
        if np.isnan(curve.error).all():
            sizes = np.abs(curve.intensity)
            curve = Curve(curve.q, curve.intensity, _ASSUMED_ERROR * sizes.clip(min=np.median(sizes) / 10 or 1))
            notes.append(f"{path.name} has no errors, so χ² takes them to be {_ASSUMED_ERROR:.0%} of the intensity.")
        if _is_in_nanometres(curve, len(subject.target)):
            curve = Curve(curve.q / 10, curve.intensity, curve.error)
            notes.append(f"The q of {path.name} is read as 1/nm.")
        if (kept := curve.q <= _HIGHEST_Q + 1e-6).sum() < FEWEST_POINTS:
            raise InputError(f"{path.name} has under {FEWEST_POINTS} points below a q of {_HIGHEST_Q}/Å.")
    return Output(shared={"curve": Curve(curve.q[kept], curve.intensity[kept], curve.error[kept])}, notes=tuple(notes))


def _is_in_nanometres(curve: Curve, residues: int) -> bool:
    """Where its range does not tell, its radius does: no protein is half the size of a compact one."""
    if _EITHER_UNIT[0] < curve.q[-1] < _EITHER_UNIT[1]:
        return guinier_radius(curve) < 0.5 * 2.2 * residues**0.38
    return bool(curve.q[-1] >= _EITHER_UNIT[1])


def _fit(subject: Subject) -> Output:
    assert subject.entry is not None
    fit = fit_curve(subject.entry, subject.shared["curve"])
    return Output({"saxs_chi2": fit.chi2, "saxs_rg": fit.radius})


def _log_likelihoods(chi2: Floats) -> Floats:
    """(M,). The errors' true size is unknown, so only ratios of χ² count, and a fit below 1 is no better than 1."""
    return -_WEIGHT * np.log(np.maximum(chi2, 1) / max(chi2.min(), 1))


def _weigh(subject: PoolSubject) -> Output:
    chi2, radii, name = subject.values["saxs_chi2"], subject.values["saxs_rg"], subject.options["saxs"].name
    curve = subject.shared["curve"]
    level = np.average(curve.intensity, weights=curve.error**-2)
    is_flat = np.mean(((curve.intensity - level) / curve.error) ** 2) < chi2.min()
    radius = np.nan if is_flat else guinier_radius(curve)
    if not radii.min() / _SIZE_FACTOR < radius < radii.max() * _SIZE_FACTOR:
        sizes = " to ".join(dict.fromkeys(f"{each:.0f}" for each in (radii.min(), radii.max())))
        why = (
            f"its radius of gyration is {radius:.0f} Å and the models' {sizes} Å, as for another protein or oligomer"
            if np.isfinite(radius)
            else "its intensity does not fall with q as that of these models would"
        )
        problem = Problem("saxs_misfit", name, f"it does not move the ranks: {why}", ranked=True)
        return Output({"saxs_likelihood": np.zeros(len(chi2))}, problems=(problem,))
    notes = (f"No model fits the SAXS curve well: the best χ² is {chi2.min():.1f}.",) * bool(chi2.min() > _POOR_FIT)
    return Output({"saxs_likelihood": _log_likelihoods(chi2)}, notes=notes)


_HAS_CURVE = Condition(lambda pool, options: bool(options["saxs"]), "--saxs")

READ_CURVE = Step(
    "saxs_curve", "target", _read, (stored("curve", Curve),), options=(SAXS,), version=1, only_if=_HAS_CURVE
)
FIT_CURVE = Step(
    "saxs_fit",
    "model",
    _fit,
    gives=(
        Column(
            "saxs_chi2",
            "SAXS χ²",
            "The misfit to your scattering curve; about 1 is a fit.",
            "lower",
            EXPERIMENTAL,
            2,
            2,
        ),
        Column(
            "saxs_rg", "Rg", "The model's radius of gyration, in Å, without its hydration layer.", None, EXPERIMENTAL, 1
        ),
    ),
    needs=("saxs_curve",),
    version=1,
    stage="Fitting the SAXS curve",
    only_if=_HAS_CURVE,
)
WEIGH_CURVE = Step(
    "saxs",
    "pool",
    _weigh,
    needs=("saxs_curve", "saxs_fit"),
    options=(SAXS,),
    version=1,
    only_if=_HAS_CURVE,
    always=True,
)

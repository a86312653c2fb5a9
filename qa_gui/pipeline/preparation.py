"""The work that is done once for a target: predictions from its sequence, and training on its templates."""

from dataclasses import dataclass, replace
from pathlib import Path

from qa_gui.errors import InputError
from qa_gui.pipeline.cache import cached_priors
from qa_gui.pipeline.misfits import SEQUENCE_FILES, going_without
from qa_gui.pipeline.plan import make_plan, needs_priors
from qa_gui.pipeline.result import Assessment
from qa_gui.pipeline.settings import Settings
from qa_gui.progress import Progress
from qa_gui.scores import Context
from qa_gui.sequence import EsmUnavailable, Priors, esm_weights, override_priors, predict_priors


@dataclass(frozen=True)
class Predictor:
    weights: Path | None = None
    """ESM-2's folder. None is the builtin predictors."""
    notes: tuple[str, ...] = ()
    """Why it is not the one that was asked for."""


def find_predictor(settings: Settings, progress: Progress) -> Predictor:
    """ESM-2 if it is wanted and can be had, which may mean downloading it."""
    if settings.priors == "builtin" or not needs_priors(make_plan(settings.scores)):
        return Predictor()
    try:
        return Predictor(esm_weights(settings.esm_folder, progress))
    except EsmUnavailable as error:
        return Predictor(None, (f"The builtin predictors were used, which are less accurate. {error}",))


def prepare(assessment: Assessment, predictor: Predictor, progress: Progress, *, strict: bool = True) -> Assessment:
    """With the context that the planned scores need. Unless `strict`, it goes without a file that does not fit."""
    settings, target = assessment.settings, assessment.target
    if not needs_priors(make_plan(settings.scores)):
        return replace(assessment, context=None, preparation_notes=())

    def predict() -> Priors:
        return predict_priors(target, predictor.weights, progress, settings.threads)

    priors = cached_priors(target, predictor.weights, predict) if settings.cache else predict()
    for kind in SEQUENCE_FILES:
        try:
            if path := getattr(settings, kind):
                priors = override_priors(priors, target, kind, path)
        except InputError as error:
            if strict:
                raise
            assessment = going_without(assessment, kind, error)
    return with_hmm(assessment, priors, predictor.notes, progress)


def with_hmm(assessment: Assessment, priors: Priors, notes: tuple[str, ...], progress: Progress) -> Assessment:
    """With a context of these priors, and of an HMM trained on the templates, if there are any."""
    settings, target = assessment.settings, assessment.target
    if settings.templates is None:
        return replace(assessment, context=Context(target, priors), preparation_notes=notes)

    from qa_gui.scores.papers.hmm import train_for_target

    training = train_for_target(
        target, priors, settings.templates, max_identity=settings.template_identity, progress=progress
    )
    skipped = [f"A template was skipped. {problem}" for problem in training.problems]
    notes = (*notes, training.summary, *skipped)
    return replace(assessment, context=Context(target, priors, training.hmm), preparation_notes=notes)

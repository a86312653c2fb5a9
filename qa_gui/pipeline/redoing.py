"""Bringing a changed assessment's scores up to date, with no more work than the change calls for."""

from qa_gui.pipeline.combining import combine
from qa_gui.pipeline.listing import described
from qa_gui.pipeline.preparation import find_predictor, prepare, with_hmm
from qa_gui.pipeline.release import fingerprint
from qa_gui.pipeline.result import Assessment
from qa_gui.pipeline.scoring import measure_models
from qa_gui.progress import Progress
from qa_gui.scores.papers.hmm import score as hmm


def scored_from(assessment: Assessment, first: int, progress: Progress) -> Assessment:
    if assessment.fingerprint != fingerprint():
        return _taken_over(assessment, progress)
    return combine(measure_models(assessment, first, progress), progress)


def finished(assessment: Assessment, progress: Progress) -> Assessment:
    if assessment.fingerprint != fingerprint():
        return _taken_over(assessment, progress)
    return combine(described(assessment), progress)


def rescored(assessment: Assessment, progress: Progress) -> Assessment:
    prepared = prepare(assessment, find_predictor(assessment.settings, progress), progress)
    return combine(measure_models(prepared, 0, progress), progress)


def retrained(assessment: Assessment, progress: Progress) -> Assessment:
    """Templates change only the HMM's scores. A pool that had to do without ESM-2 gets another try at it."""
    priors = assessment.priors
    if priors is None or priors.predictor != assessment.settings.priors or assessment.fingerprint != fingerprint():
        return rescored(assessment, progress)
    trained, scores = with_hmm(assessment, priors, (), progress), frozenset({hmm.SCORE.name, hmm.VITERBI_SCORE.name})
    return combine(measure_models(trained, 0, progress, only=scores), progress)


def _taken_over(assessment: Assessment, progress: Progress) -> Assessment:
    """Another release's measurements are never mixed with ours. Its priors serve only if their files have gone."""
    settings = assessment.settings
    files = settings.profile, settings.secondary, settings.accessibility, settings.templates, settings.esm_folder
    if assessment.context and not all(file.exists() for file in files if file):
        return combine(measure_models(assessment, 0, progress), progress)
    return rescored(assessment, progress)

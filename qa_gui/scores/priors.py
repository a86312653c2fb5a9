"""The steps that predict from the sequence: choosing the predictor, running it on each chain, and the user's files."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from qa_gui.arrays import Array
from qa_gui.errors import InputError, OptionError
from qa_gui.progress import Progress
from qa_gui.scores.declarations import Shared
from qa_gui.scores.options import Option
from qa_gui.scores.steps import Output, Step
from qa_gui.scores.subject import TargetSubject
from qa_gui.sequence import (
    DISTANCE_BINS,
    EMBEDDING_WIDTH,
    EsmUnavailable,
    PairPriors,
    Priors,
    esm_weights,
    override_priors,
    predict_priors,
)
from qa_gui.structure import Target

SOURCE = Option(
    "priors",
    "choice",
    "what predicts from the sequence; builtin also serves where ESM-2 cannot be had",
    default="esm",
    title="Priors",
    choices={"esm": "ESM-2: more accurate; downloads 600 MB once", "builtin": "Builtin: instant, and needs no network"},
    lasting=True,
)
ESM_FOLDER = Option(
    "esm_folder", "folder", "ESM-2's weights; by default downloaded once", title="ESM-2 folder", lasting=True
)
USER_FILES = (
    Option("profile", "file", "an a3m or FASTA alignment, or a PSI-BLAST PSSM", title="Profile"),
    Option("secondary", "file", "predicted by PSIPRED, SPINE-X or SPIDER", title="Secondary structure", flag="--ss"),
    Option("accessibility", "file", "predicted by SPINE-X or SPIDER", title="Accessibility", flag="--sa"),
)

_WIDTHS = {
    "profile": (20,),
    "indel": (),
    "secondary": (3,),
    "accessibility": (),
    "shape": (17,),
    "embedding": (EMBEDDING_WIDTH,),
}
"""Of the arrays of `Priors` that have a row for each position."""


def find_weights(source: str, folder: Path | None, progress: Progress) -> tuple[Path | None, tuple[str, ...]]:
    """ESM-2's folder if it is wanted and can be had, which may mean downloading it; and notes on why it cannot."""
    try:
        return None if source == "builtin" else esm_weights(folder, progress), ()
    except EsmUnavailable as error:
        return None, (f"The builtin predictors were used, which are less accurate. {error}",)


def _choose_predictor(subject: TargetSubject) -> Output:
    weights, notes = find_weights(subject.options["priors"], subject.options["esm_folder"], subject.progress)
    return Output(shared={"weights": weights}, notes=notes, digest="esm" if weights else "", provisional=bool(notes))


def _predict(subject: TargetSubject) -> Output:
    priors = predict_priors(subject.target, subject.shared["weights"], subject.progress, subject.threads)
    return Output(shared={"predictions": priors})


def _join_chains(subject: TargetSubject) -> Output:
    target = subject.target
    chains: list[Priors] = [subject.shared["predictions"][sequence] for sequence in target.sequences]
    rows: dict[str, Any] = {name: np.concatenate([getattr(chain, name) for chain in chains]) for name in _WIDTHS}
    priors = replace(chains[0], pairs=tuple(chain.pairs[0] for chain in chains), **rows)
    for option in USER_FILES:
        if path := subject.options[option.name]:
            try:
                priors = override_priors(priors, target, option.name, path)
            except InputError as error:
                raise OptionError(str(error), option.name) from error
    return Output(shared={"priors": priors})


def priors_to_arrays(priors: Priors, target: Target) -> dict[str, Array]:
    """Pairs are kept once for each different chain."""
    arrays = {name: np.asarray(getattr(priors, name)) for name in (*_WIDTHS, "profile_kind", "predictor")}
    arrays["overrides"] = np.array(list(priors.overrides.items()), str)
    for chain in map(target.sequences.index, dict.fromkeys(target.sequences)):
        pairs = priors.pairs[chain]
        arrays |= {f"{chain}/partners": pairs.partners, f"{chain}/levels": pairs.levels}
    return arrays


def priors_from_arrays(arrays: Mapping[str, Array], target: Target) -> Priors:
    pairs = {}
    for sequence in dict.fromkeys(target.sequences):
        chain = target.sequences.index(sequence)
        partners = arrays[f"{chain}/partners"].reshape(len(sequence), -1).clip(0, len(sequence) - 1)
        pairs[sequence] = PairPriors(partners, arrays[f"{chain}/levels"].reshape(*partners.shape, DISTANCE_BINS + 1))
    return Priors(
        **{name: arrays[name].reshape(len(target), *width) for name, width in _WIDTHS.items()},
        profile_kind=arrays["profile_kind"].item(),
        pairs=tuple(pairs[sequence] for sequence in target.sequences),
        predictor=arrays["predictor"].item(),
        overrides=dict(arrays["overrides"].tolist()),
    )


CHOICE = Step("predictor", "target", _choose_predictor, (Shared("weights"),), options=(SOURCE, ESM_FOLDER), version=1)
PREDICTIONS = Step(
    "predictions",
    "sequence",
    _predict,
    gives=(Shared("predictions", priors_to_arrays, priors_from_arrays),),
    needs=("predictor",),
    version=3,
    stage="Predicting structure from the sequence",
)
PRIORS = Step(
    "priors",
    "target",
    _join_chains,
    gives=(Shared("priors", priors_to_arrays, priors_from_arrays),),
    needs=("predictions",),
    options=USER_FILES,
    version=1,
)

"""A pool of decoys, made to a user's order."""

from collections.abc import Sequence
from numbers import Integral, Real

import numpy as np

from qa_gui.errors import InputError
from qa_gui.modelling.decoys.generator import damaged_model, homology_model, random_decoy, wrong_fold
from qa_gui.modelling.decoys.templates import Templates, whole_backbone
from qa_gui.progress import Progress
from qa_gui.structure import Model

_KINDS = ("mixed", "damaged", "homology", "wrong_fold")
_SHORTEST = 12
"""Residues in a row with a whole backbone: enough for the longest fragment that extends a chain."""


def make_decoys(
    native: Model,
    templates: Sequence[Model],
    count: int,
    *,
    kind: str,
    damage: float | None,
    relative: Model | None,
    seed: int,
    progress: Progress,
) -> list[Model]:
    """Decoys of one of four kinds, as `api.decoys` describes them. Raises `InputError` for what cannot be used."""
    _check_choices(kind, damage, relative, count=count, seed=seed)
    _check_structures(native, templates, relative)
    library, rng = Templates(templates), np.random.default_rng(seed)
    decoys = []
    for done in range(count):
        progress("Making decoys", done, count)
        if kind == "mixed":
            decoys.append(random_decoy(native, library, rng, relative))
        elif kind == "wrong_fold":
            decoys.append(wrong_fold(native, library, rng))
        elif relative is None:
            decoys.append(damaged_model(native, library, rng, rng.uniform() if damage is None else damage))
        else:
            decoys.append(homology_model(native, relative, library, rng, rng.uniform() if damage is None else damage))
    return decoys


def _check_choices(kind: str, damage: float | None, relative: Model | None, **whole_numbers: int) -> None:
    if kind not in _KINDS:
        raise InputError(f"kind must be one of {', '.join(_KINDS)}, not {kind!r}.")
    for name, number in whole_numbers.items():
        if not isinstance(number, Integral) or number < 0:
            raise InputError(f"{name} must be a whole number, 0 or more, not {number!r}.")
    if damage is not None and kind not in ("damaged", "homology"):
        raise InputError("damage applies only to the kinds damaged and homology.")
    if damage is not None and not (isinstance(damage, Real) and 0 <= damage <= 1):
        raise InputError(f"damage runs from 0 to 1, and cannot be {damage!r}.")
    if kind != "mixed" and (kind == "homology") != (relative is not None):
        raise InputError("The kind homology needs a relative, and of the others only mixed can use one.")


def _check_structures(native: Model, templates: Sequence[Model], relative: Model | None) -> None:
    if native.chain[0] != native.chain[-1]:
        raise InputError("Decoys are made of a single chain, and this structure has several.")
    if not templates:
        raise InputError("Decoys need at least one template, to take loops and wrong folds from.")
    named = {"The native": native, "The relative": relative}
    named |= {f"Template {number}": template for number, template in enumerate(templates, 1)}
    for name, model in named.items():
        if model is not None and _longest_stretch(whole_backbone(model)) < _SHORTEST:
            raise InputError(f"{name} has no unbroken stretch of {_SHORTEST} residues with N, CA, C and O.")


def _longest_stretch(model: Model) -> int:
    """In residues, with no chain break."""
    return int(np.bincount(np.cumsum(~model.linked)).max()) if len(model) else 0

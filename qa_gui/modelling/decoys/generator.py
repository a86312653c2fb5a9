"""The decoy generator: wrong models of a known structure, with the look of a predictor's."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from qa_gui.arrays import Floats
from qa_gui.modelling.decoys.mistakes import move_domain, move_segment, shift_register, swap_fragment, warp
from qa_gui.modelling.decoys.rebuilding import DecoyBackbone
from qa_gui.modelling.decoys.templates import Templates, whole_backbone
from qa_gui.modelling.decoys.threading import align_to_relative, align_to_wrong_fold, thread
from qa_gui.modelling.relaxation import relax
from qa_gui.modelling.side_chains import pack_side_chains
from qa_gui.structure import CA, CB, SLOTS, Model, assign_secondary, with_backbone

_MISTAKES = (swap_fragment, shift_register, move_segment, move_domain)
_ATTEMPTS = 2
"""At making a mistake that leaves the chain compact."""
_WRONG_FOLD_DAMAGE = 0.85


def random_decoy(native: Model, templates: Templates, rng: Generator, relative: Model | None = None) -> Model:
    """A decoy of any quality, by any route. Half of those with a right fold start from the relative, if given."""
    damage = rng.uniform()
    if damage > _WRONG_FOLD_DAMAGE:
        return wrong_fold(native, templates, rng)
    if relative is not None and rng.uniform() < 0.5:
        return homology_model(native, relative, templates, rng, damage)
    return damaged_model(native, templates, rng, damage / _WRONG_FOLD_DAMAGE)


def damaged_model(model: Model, templates: Templates, rng: Generator, damage: float) -> Model:
    """A variant of a single chain, be it a native or a decoy: a near-copy at a damage of 0, a ruin at 1.

    Like every decoy, it has all side chains, no B column, and only those residues that had a whole backbone.
    """
    model = whole_backbone(model)
    return _add_mistakes(_backbone_of(model), model, damage, templates, rng)


def homology_model(native: Model, relative: Model, templates: Templates, rng: Generator, damage: float) -> Model:
    """The native's sequence threaded on a relative. Damage, from 0 to 1, spoils the alignment and then the model."""
    native, relative = whole_backbone(native), whole_backbone(relative)
    backbone = _backbone_of(native)
    thread(backbone, relative, align_to_relative(native, relative, damage, rng), templates, rng)
    return _add_mistakes(backbone, native, 0.6 * damage, templates, rng)


def wrong_fold(native: Model, templates: Templates, rng: Generator) -> Model:
    """The native's sequence threaded on one of the templates, which should not include its relatives."""
    native = whole_backbone(native)
    backbone = _backbone_of(native)
    thread(backbone, *align_to_wrong_fold(native, templates, rng), templates, rng)
    return _build_full_model(backbone, native, 0.5 * warp(backbone, rng))


def _backbone_of(model: Model) -> DecoyBackbone:
    return DecoyBackbone(model.xyz[:, :CB].copy(), model.types, model.linked.copy(), assign_secondary(model).states)


def _add_mistakes(
    backbone: DecoyBackbone, original: Model, damage: float, templates: Templates, rng: Generator
) -> Model:
    odds = rng.dirichlet([3 - 2 * damage, 0.2 + damage, 0.3 + damage, 0.05 + 2 * damage**2])
    count = rng.uniform(0.6, 1.4) * damage * (3 + len(backbone) / 25) + rng.uniform()
    widest = max(
        _gyration_radius(backbone.xyz[:, CA]), _gyration_radius(original.ca) * (1.03 + rng.exponential(0.1 * damage))
    )
    for mistake in rng.choice(len(_MISTAKES), int(count), p=odds):
        for _ in range(_ATTEMPTS):
            changed = replace(backbone, xyz=backbone.xyz.copy())
            _MISTAKES[mistake](changed, min(1.0, damage * rng.uniform(0.5, 1.4)), templates, rng)
            if _gyration_radius(changed.xyz[:, CA]) <= widest:
                backbone = changed
                break
    return _build_full_model(backbone, original, (0.4 + 3 * damage * rng.uniform(0.2, 1)) * warp(backbone, rng))


def _build_full_model(backbone: DecoyBackbone, original: Model, shifts: Floats) -> Model:
    """Settle the backbone while drawing it along (L, 3) shifts, pack the side chains on it, and relax the whole."""
    xyz = np.zeros_like(original.xyz)
    xyz[:, :CB] = backbone.xyz - backbone.xyz[:, CA].mean(axis=0)
    goal = xyz[:, CA] + shifts - shifts.mean(axis=0)
    # Mistakes tend to swell a chain, where predictors keep it as compact as a real one.
    goal *= np.clip(0.98 * _gyration_radius(original.ca) / _gyration_radius(goal), 0.85, 1.1)
    present = np.tile(np.arange(SLOTS) < CB, (len(backbone), 1))
    model = replace(original, xyz=xyz, present=present, b_column=np.full(len(backbone), np.nan, np.float32))
    model = relax(with_backbone(model), hold=0.08, towards=goal, linked=backbone.linked, steps=130)
    return relax(pack_side_chains(model), hold=0.1, linked=backbone.linked, steps=70)


def _gyration_radius(ca: Floats) -> float:
    """Of gyration, in Å."""
    return float(np.sqrt(ca.var(axis=0).sum()))

"""Making models out of parts of others."""

from dataclasses import fields, replace

import numpy as np

from qa_gui.structure.model import Model


def part(model, *spans):
    return model.take(np.concatenate([np.arange(*span) for span in spans]))


def renumbered(model, first=1):
    return replace(model, number=np.arange(first, first + len(model), dtype=np.int32))


def joined(*models):
    """One model of these single chains, each moved clear of the others."""
    models = [
        replace(each, chain=np.full(len(each), at, np.int16), xyz=each.xyz + np.float32(at * 50))
        for at, each in enumerate(models)
    ]
    arrays = {
        field.name: np.concatenate([getattr(each, field.name) for each in models]) for field in fields(Model)[:-2]
    }
    return Model(**arrays, chain_names=tuple("QRSTU"[: len(models)]))


def closed(model, row):
    """With the break before this row drawn shut, as in a protein that really lacks the residues."""
    step = model.xyz[row - 1, 2] - model.xyz[row, 0]
    step *= np.float32(1 - 1.33 / np.linalg.norm(step))
    moved = model.xyz + step * (np.arange(len(model)) >= row)[:, None, None].astype(np.float32)
    return renumbered(replace(model, xyz=moved))

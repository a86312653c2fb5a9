"""What a model's B column holds, judged from its values and coordinates."""

from typing import Literal

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.structure.model import Model

BKind = Literal["plddt", "error", "ignore"]


def detect_kind(model: Model) -> BKind:
    """Whether the column is a pLDDT, an error in Å or nothing useful."""
    values = model.b_column
    if not np.isfinite(values).all() or values.min() < 0 or values.max() > 100 or values.min() == values.max():
        return "ignore"
    return "plddt" if values.max() <= 1 or np.median(values) > 20 else "error"


def confidence(values: Floats, kind: BKind) -> Floats | None:
    """(L,) float32: the column on the 0 to 1 scale of pLDDT; None if it is ignored or absent."""
    if kind == "ignore" or not np.isfinite(values).all():
        return None
    if kind == "error":
        return np.clip(np.log(np.maximum(values, 1e-3) / 1.5) / -4 + 0.7, 0, 1)
    return np.clip(values / 100 if values.max() > 1 else values, 0, 1)


def describe(values: Floats, kind: BKind) -> str:
    """One sentence on how the column is read."""
    if not np.isfinite(values).all():
        return "The file has no B column."
    span = f"The B column runs from {values.min():.3g} to {values.max():.3g}"
    return f"{span} and is " + {"plddt": "read as pLDDT.", "error": "read as an error in Å.", "ignore": "ignored."}[kind]

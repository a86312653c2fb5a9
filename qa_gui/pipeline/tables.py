"""Tables with several rows a model, such as one for each interface. Several steps may give columns of one table."""

from collections.abc import Mapping, Sequence

import numpy as np

from qa_gui.arrays import Array, Ints
from qa_gui.scores import Table

Rows = Mapping[str, Array]
"""Arrays of one length, by the column's name. Under `model` is each row's index in the pool."""


def stacked(parts: Sequence[Rows]) -> Rows:
    """The rows of all, by model. They have the same columns."""
    rows = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    order = np.argsort(rows["model"], kind="stable")
    return {name: array[order] for name, array in rows.items()}


def of_models(rows: Rows, models: Ints) -> Rows:
    """The rows of these models, which are numbered afresh in this order."""
    starts, stops = (np.searchsorted(rows["model"], models, side) for side in ("left", "right"))
    counts = stops - starts
    chosen = np.repeat(stops - counts.cumsum(), counts) + np.arange(counts.sum())
    return {name: array[chosen] for name, array in rows.items()} | {"model": np.repeat(np.arange(len(models)), counts)}


def joined(parts: Sequence[tuple[Table, Rows]]) -> Rows:
    """A row for each model and key that any part has, in their order, with NaN or '' where a part lacks it."""
    names = ("model", *parts[0][0].keys)
    keys = np.rec.fromarrays([np.concatenate([rows[name] for _, rows in parts]) for name in names])
    distinct, place = np.unique(keys, return_inverse=True)
    whole, start = {name: distinct[f"f{number}"] for number, name in enumerate(names)}, 0
    for _, rows in parts:
        own, start = place[start : start + len(rows["model"])], start + len(rows["model"])
        for name in rows.keys() - set(names):
            is_text = rows[name].dtype.kind == "U"
            column = whole.get(name, np.full(len(distinct), "" if is_text else np.nan))
            whole[name] = column.astype(np.promote_types(column.dtype, rows[name].dtype))
            whole[name][own] = rows[name]
    return whole

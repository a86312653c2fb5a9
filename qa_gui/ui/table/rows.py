"""Which rows a table lists, and in what order. It is all array work, so 50,000 rows take milliseconds."""

import operator
import re
from collections.abc import Mapping

import numpy as np

from qa_gui.arrays import Array, Bools, Ints, Strings
from qa_gui.errors import InputError
from qa_gui.pipeline import Assessment, ScreenTable
from qa_gui.project import Mark
from qa_gui.scores import Column

Ranking = Assessment | ScreenTable

STAR, NOTE = "#star", "#note"
"""The two columns that come from the user's marks. No score can have these names."""

_NOT_SEARCHED = ("sequence", "binder", "bound_residues", "ranked_by")
"""A screen's texts that would match short words by chance."""
_COMPARISON = re.compile(r"([^\s<>=]+)\s*(<=|>=|<|>|=)\s*(\S*)")
_OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}


def stars_and_notes(names: Strings, marks: Mapping[str, Mark]) -> dict[str, Array]:
    """(M,) for STAR and for NOTE, from the models' names."""
    stars, notes = np.zeros(len(names), bool), np.zeros(len(names), np.dtypes.StringDType())
    if marks:
        for index, name in enumerate(names.tolist()):
            if mark := marks.get(name):
                stars[index], notes[index] = mark.starred, mark.note
    return {STAR: stars, NOTE: notes}


def filter_rows(ranking: Ranking, notes: Strings, query: str) -> Bools:
    """(M,): the rows that meet every comparison, such as `quality>0.6`, and hold every other word in some text."""
    kept = np.ones(len(ranking), bool)
    for name, sign, number in _COMPARISON.findall(query):
        column = _numeric_column(ranking, name)
        if number not in ("", "-", "."):  # else it is still being typed
            try:
                limit = float(number.replace(",", "."))
            except ValueError:
                raise InputError(f"{number!r} is not a number.") from None
            if column.percent and limit > 1:
                limit = round(limit / 100, 12)
            # A comparison goes by the decimals that the user sees.
            kept &= _OPERATORS[sign](ranking.values[column.name].round(column.digits or 0), limit)
    if words := _COMPARISON.sub(" ", query).lower().split():
        texts = [
            ranking.values[column.name].tolist()
            for column in ranking.columns
            if column.digits is None and column.name not in _NOT_SEARCHED
        ]
        lines = list(map(str.lower, map(" ".join, zip(*texts, notes.tolist(), strict=True))))
        for word in words:
            kept &= [word in line for line in lines]
    return kept


def sorted_rows(order: Ints, values: Array, descending: bool) -> Ints:
    """`order` sorted by (M,) values. Equal values stay in that order, and empty cells go last."""
    if values.dtype.kind in "fiub":
        keys = values[order].astype(float)
    else:
        texts = [text.lower() for text in values[order].tolist()]
        places = {text: place for place, text in enumerate(sorted(set(texts)))}
        keys = np.array([places[text] if text else np.nan for text in texts])
    return order[np.argsort(-keys if descending else keys, kind="stable")]


def _numeric_column(ranking: Ranking, name: str) -> Column:
    for column in ranking.columns:
        if column.digits is not None and name.lower() in (column.name.lower(), column.title.lower().replace(" ", "_")):
            return column
    raise InputError(f"There is no column of numbers named {name!r}.")

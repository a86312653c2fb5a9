"""The columns that come from the models' files, and from the user's own tables."""

from collections.abc import Sequence

import numpy as np

from qa_gui.arrays import Array
from qa_gui.io import Entry
from qa_gui.scores.declarations import MODEL, PREDICTOR, USER, Column, Track
from qa_gui.scores.options import Option
from qa_gui.scores.registry import known_columns, known_tracks
from qa_gui.scores.steps import Output, Step
from qa_gui.scores.subject import PoolSubject

B_COLUMN = Option(
    "b_column",
    "choice",
    "what the B column holds",
    default="auto",
    choices={"auto": "Judge each model's", "plddt": "pLDDT", "error": "An error in Å", "ignore": "Nothing useful"},
)
COLUMNS = Option(
    "columns",
    "file",
    "your own scores: a CSV with a column of model names, or Rosetta's score.sc",
    title="Your own scores",
)

RANK = Column("rank", "Rank", "The model's place in the pool; 1 is best.", "lower", MODEL, 0, priority=1)

_RESERVED = ("starred", "note", "group")
_RESERVED_STARTS = ("chain_", "interface_", "_")


def _describe(subject: PoolSubject) -> Output:
    entries, target = subject.entries, subject.pool.target
    values: dict[str, Array] = {
        "model": np.array([entry.name for entry in entries]),
        "coverage": np.array([len(entry.model) for entry in entries]) / len(target),
    }
    for name in ("source", "copy_of"):
        if any(texts := [getattr(entry, name) for entry in entries]):
            values[name] = np.array(texts)
    for name in {name for entry in entries for name in entry.figures}:
        values[name] = np.array([entry.figures.get(name, np.nan) for entry in entries])

    local = {}
    if any(entry.b_kind != "ignore" for entry in entries):
        means, track = np.full(len(entries), np.nan), np.full((len(entries), len(target)), np.nan, np.float32)
        for index, entry in enumerate(entries):
            if (plddt := entry.plddt) is not None:
                means[index], track[index, entry.model.position] = plddt.mean(), plddt
        if np.isfinite(means).any():
            values["plddt"], local["plddt"] = means, track

    own = _user_columns(entries)
    return Output(values | {column.name: array for column, array in own.items()}, local, declared=tuple(own))


def _user_columns(entries: Sequence[Entry]) -> dict[Column, Array]:
    titles = dict.fromkeys(name for entry in entries for name in entry.columns)
    taken = {*known_columns(), *known_tracks(), *_RESERVED}
    columns = {}
    for title in titles:
        name = title
        while name in taken or name.startswith(_RESERVED_STARTS) or (name != title and name in titles):
            name = f"user_{name}"
        taken.add(name)
        cells = [entry.columns.get(title) for entry in entries]
        if is_text := any(isinstance(cell, str) for cell in cells):
            array = np.array(["" if cell is None else str(cell) for cell in cells])
        else:
            array = np.array(cells, float)
        columns[Column(name, name, f"{title}, from your own file.", None, USER, None if is_text else 3)] = array
    return columns


FILES = Step(
    "files",
    "pool",
    _describe,
    gives=(
        RANK,
        Column("model", "Model", "The file's path within the pool.", None, MODEL, None),
        Column("coverage", "Coverage", "The share of the target's residues that the model has.", "higher", MODEL, 2),
        Column("copy_of", "Copy of", "Another model with the same coordinates.", None, MODEL, None),
        Column(
            "plddt",
            "pLDDT",
            "The predictor's own mean confidence, from the B column. It is shown from 0 to 100; files hold 0 to 1.",
            "higher",
            PREDICTOR,
            percent=True,
        ),
        Column("source", "Source", "The program that made the model.", None, PREDICTOR, None),
        Column("ptm", "pTM", "The predictor's own expected TM-score.", "higher", PREDICTOR),
        Column("iptm", "ipTM", "The predictor's own expected TM-score between chains.", "higher", PREDICTOR),
        Column("protein_iptm", "Protein ipTM", "ipTM between the protein chains alone.", "higher", PREDICTOR),
        Column(
            "iptm_ptm",
            "ipTM+pTM",
            "0.8 ipTM + 0.2 pTM, where AlphaFold-Multimer gives only that.",
            "higher",
            PREDICTOR,
        ),
        Track("plddt", "pLDDT", "The predictor's own confidence.", "higher", (0, 1), exported=False, priority=40),
    ),
    options=(COLUMNS, B_COLUMN),
    version=3,
    always=True,
)

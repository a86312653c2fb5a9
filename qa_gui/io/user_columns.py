"""The user's own scores: joining a table of them, or Rosetta's score files, to the models that they name."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from qa_gui.errors import InputError
from qa_gui.io.entry import Entry, Origin
from qa_gui.io.files import read_whole
from qa_gui.io.jobs import job_of_entry
from qa_gui.io.origins import open_origin
from qa_gui.io.recognition import model_stem
from qa_gui.io.rosetta import parse_score_file
from qa_gui.io.tables import parse_columns, parse_table

_ONE_OF_SEVERAL = re.compile(r"#\d+$")
_ROWS_TO_FIND_NAMES = 2000
_Index = dict[str, tuple[int, ...]]
"""Every way to write a name that only one model has, giving its index; and each job's name, giving its models'."""


def join_columns(entries: Sequence[Entry], table: Path) -> tuple[list[Entry], list[str]]:
    """The entries with the table's columns added, and notes on the rows that fit no one model.

    Whichever column names most models is the key. It may give more or less of their paths, and no extension.
    """
    joined = list(entries)
    notes = _join(joined, _name_index(entries, range(len(entries))), Origin(str(table)))
    for at, (before, after) in enumerate(zip(entries, joined, strict=True)):
        added = (name for name in after.columns if name not in before.columns)
        joined[at] = replace(after, from_tables=(*before.from_tables, *added))
    return joined, notes


def join_score_files(entries: Sequence[Entry], files: Sequence[Origin]) -> tuple[list[Entry], list[str]]:
    """As `join_columns`, for Rosetta's files among the models. Each serves those under its folder, if any."""
    joined, notes = list(entries), []
    under: dict[Path, list[int]] = {Path(file.path, file.member).parent: [] for file in files}
    for at, entry in enumerate(entries if files else ()):
        for folder in Path(entry.origin.path, entry.origin.member).parents if entry.origin else ():
            under.get(folder, []).append(at)
    everyone = cache(lambda: _name_index(entries, range(len(entries))))
    index_of = cache(lambda folder: _name_index(entries, under[folder]) or everyone())
    for file in files:
        try:
            notes += _join(joined, index_of(Path(file.path, file.member).parent), file)
        except InputError as error:
            notes.append(f"{error}.")
    return joined, notes


def _join(entries: list[Entry], index: _Index, origin: Origin) -> list[str]:
    """Add one table's columns to the entries, in place, and return the notes."""
    title = origin.name
    try:
        with open_origin(origin) as file:
            content = read_whole(file)
    except InputError as error:
        raise InputError(f"{title}: {error}") from error
    table = parse_score_file(content, title) or parse_table(content, title, lambda cell: _look_up(cell, index))
    rows = list(table.rows)
    sample = rows[:: len(rows) // _ROWS_TO_FIND_NAMES + 1]
    key = max(table.header, key=lambda name: len({_look_up(row[name], index) for row in sample} - {None}))
    matches = [_look_up(row[key], index) for row in rows]
    if not any(matches):
        raise InputError(f"{title}: no column holds the names of the models, such as {entries[0].name}")
    if _look_up(key, index):
        raise InputError(f"{title}: its first row must name the columns")

    values = parse_columns(table, {name: [row[name] for row in rows] for name in table.header if name != key})
    claims: dict[int, list[tuple[int, int]]] = {}
    for place, match in enumerate(matches):
        models, depth = match or ((), 0)
        for at in models:
            claims.setdefault(at, []).append((depth, place))
    notes, disputed = [], []
    numeric: set[str] = set()
    texts: dict[str, str] = {}
    for at, claimed in claims.items():
        closest = max(depth for depth, _ in claimed)
        first, *others = (place for depth, place in claimed if depth == closest)
        if any(rows[place] != rows[first] for place in others):
            disputed.append(entries[at].name)
            continue
        added = {name: value for name, column in values.items() if (value := column[first]) is not None}
        numeric |= {name for name, value in added.items() if isinstance(value, float)}
        texts |= {name: value for name, value in added.items() if isinstance(value, str)}
        entries[at] = replace(entries[at], columns={**entries[at].columns, **added})
    notes += [f"{title}: {name} has '{text}' among its numbers." for name, text in texts.items() if name in numeric]
    if unmatched := [row[key] for row, match in zip(rows, matches, strict=True) if not match]:
        notes.append(f"{title}: {len(unmatched)} of its rows name no one model, the first being '{unmatched[0]}'.")
    if disputed:
        notes.append(
            f"{title}: rows that disagree are left out for {len(disputed)} of the models, such as {disputed[0]}."
        )
    return notes


def _tails(path: str) -> Iterator[str]:
    """A path less more and more of its leading folders."""
    parts = path.replace("\\", "/").split("/")
    return ("/".join(parts[start:]) for start in range(max(0, len(parts) - 6), len(parts)))


def _name_index(entries: Sequence[Entry], chosen: Sequence[int]) -> _Index:
    index: dict[str, int] = {}
    jobs: dict[str, list[int]] = {}
    for at in chosen:
        entry = entries[at]
        paths = {entry.name}
        if job := job_of_entry(entry):
            jobs.setdefault(job, []).append(at)
        if entry.origin and not _ONE_OF_SEVERAL.search(entry.name):
            paths.add(f"{entry.origin.path}/{entry.origin.member}".rstrip("/"))
        for path in paths | {model_stem(path) for path in paths}:
            for tail in _tails(path):
                index[tail] = at if index.get(tail, at) == at else -1
    index |= {entries[at].name: at for at in chosen}
    return {job: tuple(own) for job, own in jobs.items()} | {name: (at,) for name, at in index.items() if at >= 0}


def _look_up(cell: str, index: _Index) -> tuple[tuple[int, ...], int] | None:
    """The models that a cell names, and how many folders of its path agree."""
    for path in (cell, model_stem(cell)):
        for tail in _tails(path):
            if tail in index:
                return index[tail], tail.count("/")
    return None

"""A screen's table: one row a job. It is groups.csv, the window's Screen pane and `api.table`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from qa_gui.arrays import Array, Bools, Floats, Ints
from qa_gui.pipeline.groups import FIGURES, GroupSummary
from qa_gui.pipeline.sites import Binding, bound_residues, find_bindings, number_sites
from qa_gui.scores import COMPLEX, MODEL, PREDICTOR, QUALITY, USER, Column, known_columns
from qa_gui.scores.interfaces import BELIEVABLE

_ALWAYS = ("quality", "interface", "p_correct", "plddt", "iptm", "ipsae")
"""There even where they are empty, so that a script can count on them."""

# fmt: off
_LEADING = (
    Column("rank", "Rank", "The job's place in the screen; 1 is best.", "lower", MODEL, 0),
    Column("job", "Job", "Its name, from the predictor's files or its folder.", None, MODEL, None),
    Column("score", "Score", "What ranks the jobs: the best model's value in the column Ranked by.", None, QUALITY),
)
_OF_BINDER = (
    Column("binder_quality", "Binder quality", "Expected GDT_TS of the binder by itself.", "higher", QUALITY),
    Column("binder_plddt", "Binder pLDDT", "The predictor's mean confidence in the binder.", "higher", PREDICTOR,
           percent=True),
    Column("interface_pae", "Interface PAE", "The predictor's mean expected error between binder and target, in Å.",
           "lower", PREDICTOR, 1),
    Column("buried_area", "Buried area", "The accessible area that binder and target lose together, in Å².", None,
           COMPLEX, 0),
    Column("site", "Site", "Binders that touch mostly the same residues have one site. 1 is the most used.", None,
           COMPLEX, 0),
    Column("bound_residues", "Bound residues", "The target's residues within 5 Å of the binder.", None, COMPLEX,
           None),
    Column("binder", "Binder", "The sequence of the chains that are not the shared target.", None, MODEL, None),
)
_TRAILING = (
    Column("group", "Group", "The job's number, which is that of its folder of results.", None, MODEL, 0),
    Column("label", "Label", "A mutant's substitutions, or else the job's name.", None, MODEL, None),
    Column("models", "Models", "How many models it has.", None, MODEL, 0),
    Column("best", "Best model", "The top-ranked model, whose figures these are.", None, MODEL, None),
    Column("ranked_by", "Ranked by", "The score that ranks its models.", None, MODEL, None),
    Column("residues", "Residues", "In all its chains.", None, MODEL, 0),
    Column("sequence", "Sequence", "Its chains, joined by colons.", None, MODEL, None),
)
# fmt: on


@dataclass(frozen=True, eq=False)
class ScreenTable:
    """J jobs. A job is known by its index in the screen, and `order` lists the indices best first."""

    columns: tuple[Column, ...]
    values: dict[str, Array]
    """(J,) for each column: float64 with NaN for none, or text with '' for none."""
    order: Ints
    ranked_by: str
    """The score of most jobs. Any that have another come after those."""
    bindings: Sequence[Binding]

    def __len__(self) -> int:
        return len(self.order)

    @cached_property
    def scored(self) -> Bools:
        """As an assessment's. A job has a row only once it is scored."""
        return np.ones(len(self), bool)

    def column(self, name: str) -> Column:
        return next(column for column in self.columns if column.name == name)

    def has(self, name: str) -> bool:
        """Whether any job has a value in this column."""
        values = self.values.get(name, np.zeros(0))
        return bool((np.isfinite(values) if values.dtype.kind == "f" else values != "").any())


def screen_table(jobs: Sequence[GroupSummary]) -> ScreenTable:
    kinds = {name: place for place, (name, _) in enumerate(Counter(job.ranked_by for job in jobs).most_common())}
    worse = [job.score if job.lower_is_better else -job.score for job in jobs]
    order = np.lexsort(np.array([worse, [kinds[job.ranked_by] for job in jobs]]))
    bindings, known = find_bindings(jobs), known_columns()

    cells: dict[str, Sequence[object] | Array] = {
        "rank": np.argsort(order) + 1,
        "group": np.arange(len(jobs)) + 1,
        **{name: [getattr(job, name) for job in jobs] for name in ("job", "score", *(c.name for c in _TRAILING[1:]))},
    }
    figures = [name for name in FIGURES if name in _ALWAYS or any(name in job.figures for job in jobs)]
    cells |= {name: [job.figures.get(name, np.nan) for job in jobs] for name in figures}
    better = "lower" if jobs[order[0]].lower_is_better else "higher"
    columns = [*_LEADING[:2], replace(_LEADING[2], better=better), *map(known.__getitem__, figures)]  # type: ignore[arg-type]
    if any(binding.binder for binding in bindings):
        columns += _OF_BINDER
        cells |= _binder_cells(jobs, bindings) | {"site": number_sites(jobs, bindings, order)}

    taken = {column.name for column in (*_LEADING, *_OF_BINDER, *_TRAILING)}
    for title in dict.fromkeys(title for job in jobs for title in job.own):
        name, own = title, [job.own.get(title) for job in jobs]
        while name in taken:
            name = f"user_{name}"
        taken.add(name)
        is_text = any(isinstance(cell, str) for cell in own)
        cells[name] = ["" if cell is None or cell != cell else str(cell) for cell in own] if is_text else own
        columns.append(Column(name, name, f"{title}, from your own file.", None, USER, None if is_text else 3))
    columns += _TRAILING
    values = {
        column.name: np.array(cells[column.name], np.dtypes.StringDType() if column.digits is None else float)
        for column in columns
    }
    return ScreenTable(tuple(columns), values, order, next(iter(kinds)), bindings)


def screen_verdict(table: ScreenTable) -> str:
    """What to make of the screen, in a line."""
    best = table.values["job"][table.order[0]]
    if table.ranked_by != "interface":
        return f"The best is {best}."
    count = int((table.values["p_correct"] >= BELIEVABLE).sum())
    subject = f"{count:,} of {len(table):,} jobs" if count else f"None of the {len(table):,} jobs"
    believable = f"{subject} {'has' if count < 2 else 'have'} a believable pose"
    return f"{believable}; the best is {best}. A confident pose is not a measured affinity."


def _binder_cells(jobs: Sequence[GroupSummary], bindings: Sequence[Binding]) -> dict[str, Sequence[object] | Floats]:
    rows = [_binder_row(*each) if each[1].binder else {} for each in zip(jobs, bindings, strict=True)]
    return {
        each.name: [row.get(each.name, "" if each.digits is None else np.nan) for row in rows] for each in _OF_BINDER
    }


def _binder_row(job: GroupSummary, binding: Binding) -> dict[str, float | str]:
    """Means are over residues, or pairs of them."""
    sequences = job.sequences
    chains = [(job.chains[chain], len(sequences[chain])) for chain in binding.binder]
    pairs = [(chain, other, size * len(sequences[other])) for chain, size in chains for other in binding.target]
    length = sum(size for _, size in chains)
    return {
        "binder_quality": sum(chain.quality * size for chain, size in chains) / length,
        "binder_plddt": sum(chain.plddt * size for chain, size in chains) / length,
        "interface_pae": sum(chain.pae[other] * size for chain, other, size in pairs) / sum(each[2] for each in pairs),
        "buried_area": sum(chain.buried_area[other] for chain, other, _ in pairs),
        "bound_residues": bound_residues(job, binding),
        "binder": ":".join(sequences[chain] for chain in binding.binder),
    }

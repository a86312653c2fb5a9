"""What a screen's table needs to know of one job: a few kilobytes, in the place of its whole assessment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from qa_gui.errors import InputError
from qa_gui.pipeline.assessment import Assessment
from qa_gui.scores import USER
from qa_gui.structure import find_interfaces

FIGURES = (
    "interface", "interface_low", "interface_high", "p_correct", "quality", "quality_low", "quality_high", "plddt",
    "iptm", "iptm_ptm", "ipsae", "gdt_ts", "dockq",
)  # fmt: skip
"""The columns of ranking.csv that a job takes from its best model."""


@dataclass(frozen=True, slots=True)
class ChainSummary:
    """One of the C chains of a job's best model. A figure that it lacks is NaN."""

    name: str
    quality: float
    plddt: float
    pae: Sequence[float]
    """(C,), Å: the mean between its residues and each chain's, both ways round."""
    buried_area: Sequence[float]
    """(C,), Å²."""
    touched: Sequence[Sequence[int]]
    """(C,): the residues that each chain touches, counted from 0 along this one."""
    numbers: Sequence[str]
    """(C,): the numbers that the file gives those residues, parted by spaces."""


@dataclass(frozen=True, slots=True)
class GroupSummary:
    job: str
    label: str
    sequence: str
    """Chains are joined by ':'."""
    residues: int
    models: int
    best: str
    """The name of the top-ranked model."""
    ranked_by: str
    score: float
    """The best model's value in the column `ranked_by`."""
    lower_is_better: bool
    figures: Mapping[str, float]
    """Those of FIGURES that it has."""
    own: Mapping[str, float | str]
    """The user's own columns."""
    chains: Sequence[ChainSummary]
    """Empty unless it is a complex."""
    predictor: str
    """Of its priors, if it has any."""
    problems: int

    @property
    def sequences(self) -> list[str]:
        return self.sequence.split(":")

    def within(self, pool: str) -> "GroupSummary":
        """As a row of a batch, whose names start with their pool's."""
        job, label = (f"{pool} {name}".strip() for name in (self.job, self.label))
        return replace(self, job=job, label=label, best=f"{pool}/{self.best}")

    @classmethod
    def from_json(cls, row: Mapping[str, Any]) -> "GroupSummary":
        """From what `dataclasses.asdict` gave."""
        chains = [ChainSummary(**chain) for chain in row["chains"]]
        for chain, sequence in zip(chains, row["sequence"].split(":"), strict=bool(chains)):
            if not all(0 <= place < len(sequence) for places in chain.touched for place in places):
                raise ValueError("a binding site does not fit its chain")
        return replace(cls(**{field.name: row[field.name] for field in fields(cls)}), chains=chains)


def summarise(group: Assessment) -> GroupSummary:
    best, values = int(group.order[0]), group.values
    return GroupSummary(
        job=group.pool.job or group.pool.label,
        label=group.pool.label,
        sequence=":".join(group.target.sequences),
        residues=len(group.target),
        models=len(group),
        best=group.entries[best].name,
        ranked_by=group.ranked_by,
        score=round(float(values[group.ranked_by][best]), 6) if group.ranked_by else np.nan,
        lower_is_better=bool(group.ranked_by) and group.column(group.ranked_by).better == "lower",
        figures={name: float(values[name][best]) for name in FIGURES if name in values},
        own={column.name: values[column.name][best].item() for column in group.columns if column.group == USER},
        chains=_chains(group, best) if len(group.target.sequences) > 1 else [],
        predictor=group.priors.predictor if group.priors else "",
        problems=len(group.problems),
    )


def check_predictor(group: Assessment, predictor: str) -> None:
    """Raise `InputError` unless its scores can be compared with those that rest on this predictor."""
    if group.priors and group.priors.predictor != predictor:
        raise InputError(
            f"its priors are {group.priors.predictor} and the others' are {predictor}, so their scores cannot be "
            f"compared. Give --priors builtin, or make ESM-2 available to all. {' '.join(group.notes_of('predictor'))}"
        )


def _chains(group: Assessment, best: int) -> list[ChainSummary]:
    entry, count = group.entries[best], len(group.target.sequences)
    model, plddt = entry.model, entry.plddt
    touched = np.zeros((len(model), count), bool)
    for interface in find_interfaces(model):
        touched[interface.contacts, interface.chains[::-1]] = True
    pae = group.values["pair_mean_pae"][best] if "pair_mean_pae" in group.values else np.full((count, count), np.nan)
    areas, chains = _buried_areas(group, best), []
    for chain, name in enumerate(group.numbering.chain_names):
        own, quality = model.chain == chain, group.values.get(f"chain_{name}")
        sites = [np.flatnonzero(own & column) for column in touched.T]
        chains.append(
            ChainSummary(
                name=model.chain_names[chain],
                quality=np.nan if quality is None else float(quality[best]),
                plddt=float(plddt[own].mean()) if plddt is not None and own.any() else np.nan,
                pae=pae[chain].tolist(),
                buried_area=areas[chain],
                touched=[(model.position[rows] - group.target.starts[chain]).tolist() for rows in sites],
                numbers=[" ".join(f"{model.number[row]}{model.insertion[row]}" for row in rows) for rows in sites],
            )
        )
    return chains


def _buried_areas(group: Assessment, index: int) -> list[list[float]]:
    names, rows = group.entries[index].model.chain_names, group.tables.get("interfaces", {})
    if "buried_area" not in rows:
        return [[np.nan] * len(names)] * len(names)
    own = (rows[column][rows["model"] == index].tolist() for column in ("chain1", "chain2", "buried_area"))
    areas = {frozenset(pair): area for *pair, area in zip(*own, strict=True)}
    return [[areas.get(frozenset([one, other]), 0.0) for other in names] for one in names]

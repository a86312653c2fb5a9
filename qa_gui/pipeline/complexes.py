"""What a pool of several chains adds: matched chains, and a value for each chain and each interface."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.io import Entry, load_pae
from qa_gui.matching import identical_chains, match_chains
from qa_gui.pipeline.columns import COMPLEX, Column
from qa_gui.pipeline.result import Assessment
from qa_gui.pipeline.table import Measurement
from qa_gui.pipeline.threads import for_each
from qa_gui.progress import Progress
from qa_gui.scores import Subject
from qa_gui.scores.agreement import distinct_models
from qa_gui.scores.interfaces import interface_energies, score_interfaces
from qa_gui.structure import assembly_mean, pair_ipsae

PAIR_SCORES = "_pair_scores"
"""In `Assessment.values`: (M, chains, chains), the score of each interface."""
_CHAIN = "Expected GDT_TS of chain {} by itself. Identical chains are matched across the pool by place, not by name."
_ENERGIES, _IPSAE = "_pair_energies", "_pair_ipsae"


def matched(entries: Sequence[Entry], pool: Assessment, progress: Progress) -> tuple[Entry, ...]:
    """The entries with their identical chains in the order that agrees with a typical model of the pool."""
    target, result = pool.target, list(entries)
    if len(identical_chains(target)) < len(target.sequences):
        most = max(len(entry.model) for entry in pool.entries)
        fullest = [entry.model for entry in pool.entries if len(entry.model) == most]
        by_size = distinct_models(fullest)
        reference = fullest[by_size[len(by_size) // 2]]

        def match(index: int) -> None:
            result[index] = replace(entries[index], model=match_chains(entries[index].model, reference, target))

        for_each(pool.settings.threads, progress, "Matching identical chains", len(entries), match)
    return tuple(result)


def measure_energies(subject: Subject) -> Measurement:
    return Measurement({_ENERGIES: interface_energies(subject)})


def measure_ipsae(entry: Entry) -> Measurement:
    """Raises `InputError` if the entry has a PAE file that cannot be used."""
    if (pae := load_pae(entry)) is None:
        return Measurement()
    pairs = pair_ipsae(entry.model, pae)
    return Measurement({_IPSAE: pairs, "ipsae": assembly_mean(pairs[None])[0]})


def with_interfaces(assessment: Assessment, progress: Progress) -> Assessment:
    """With `interface`, and a column such as `interface_A_B` for each two chains that touch in any model."""
    energies = assessment.values[_ENERGIES]
    ipsae = assessment.values.get(_IPSAE, np.full_like(energies, np.nan))
    each = partial(for_each, assessment.settings.threads, progress, "Scoring the interfaces")
    scores = score_interfaces(assessment.target, assessment.entries, energies, ipsae, each)
    names = assessment.numbering.chain_names
    columns = {}
    for first, second in np.argwhere(np.triu((scores.pairs > 0).any(axis=0), 1)):
        a, b = sorted([names[first], names[second]])
        description = f"Interface, between chains {a} and {b} alone; 0 where they do not touch."
        column = Column(f"interface_{a}_{b}", f"Interface {a}/{b}", description, "higher", COMPLEX)
        columns[column] = scores.pairs[:, first, second]
    return _with_columns(assessment, columns).adding({"interface": scores.totals, PAIR_SCORES: scores.pairs})


def with_chain_quality(assessment: Assessment, totals: Floats) -> Assessment:
    """With a column such as `chain_A` for each column of the (M, chains) totals."""
    columns = {
        Column(f"chain_{name}", f"Chain {name}", _CHAIN.format(name), "higher", COMPLEX): values
        for name, values in zip(assessment.numbering.chain_names, totals.T, strict=True)
    }
    return _with_columns(assessment, columns)


def _with_columns(assessment: Assessment, columns: dict[Column, Floats]) -> Assessment:
    widened = replace(assessment, columns=(*assessment.columns, *sorted(columns, key=lambda column: column.name)))
    return widened.adding({column.name: values for column, values in columns.items()})

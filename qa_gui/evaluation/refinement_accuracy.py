"""What Refine, and the grafts on offer, really do to a pool's top model."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from qa_gui.errors import InputError
from qa_gui.evaluation.advice_accuracy import judge_advice, known_mean
from qa_gui.pipeline import Assessment
from qa_gui.progress import Progress, silent
from qa_gui.refine import advise, refine

_TIMED_LENGTH = 200
"""Residues."""


@dataclass(frozen=True)
class RefinementOutcome:
    """Of one model. A change is after less before, and NaN where it cannot be measured."""

    model: str
    residues: int
    lddt_ca: float
    """The true value before."""
    gain: float
    expected_gain: float
    gdt_ts_change: float
    dockq_change: float
    severe_clashes: int
    bad_peptides: int
    rama_outliers_change: int
    interface_clashes_before: float
    interface_clashes_after: float
    """Severe ones, between chains."""
    grafts: int
    grafts_that_help: int
    """Of those that the advice offers, each by itself."""
    cpu_seconds: float


FIGURES = {
    "models": ("Top models", "{:.0f}"),
    "gain": ("Mean gain in true lDDT-CA", "{:+.4f}"),
    "expected_gain": ("Mean promised gain", "{:+.4f}"),
    "promise_error": ("Mean distance between the two", "{:.4f}"),
    "gdt_ts_change": ("Mean change in GDT_TS", "{:+.4f}"),
    "improved": ("Models that gain", "{:.0%}"),
    "worst": ("Worst change in lDDT-CA", "{:+.4f}"),
    "sound": ("No clash under 2.2 Å, no bad peptide", "{:.0%}"),
    "rama_no_worse": ("No more Ramachandran outliers", "{:.0%}"),
    "grafts": ("Grafts offered", "{:.0f}"),
    "grafts_that_help": ("Grafts that help", "{:.0%}"),
    "dockq_change": ("Mean change in DockQ", "{:+.4f}"),
    "interface_clashes_before": ("Interface clashes under 2.2 Å, before", "{:.0f}"),
    "interface_clashes_after": ("Interface clashes under 2.2 Å, after", "{:.0f}"),
    "cpu_seconds": (f"CPU seconds for {_TIMED_LENGTH} residues", "{:.1f}"),
}
"""The title and format of each figure of a summary."""


def judge_refinement(assessment: Assessment, progress: Progress = silent) -> RefinementOutcome:
    """For the top model of a pool that has a native."""
    if assessment.native is None:
        raise InputError("Judging a refinement needs the native.")
    index, start = int(assessment.order[0]), time.process_time()
    refinement = refine(assessment, index, progress=progress)
    seconds, values = time.process_time() - start, refinement.assessment.values
    grafts = judge_advice(advise(assessment, index, progress), assessment.native).graft_gains
    models, (before, after) = (refinement.before.model, refinement.after.model), refinement.faults

    def change(name: str) -> float:
        return float(values[name][-1] - values[name][index]) if name in values else np.nan

    across = [
        int(np.count_nonzero(np.diff(model.chain[faults.severe_clashes])))
        if len(assessment.target.sequences) > 1
        else np.nan
        for model, faults in zip(models, refinement.faults, strict=True)
    ]
    return RefinementOutcome(
        model=refinement.before.name,
        residues=len(models[1]),
        lddt_ca=float(values["lddt_ca"][index]),
        gain=change("lddt_ca"),
        expected_gain=refinement.expected_gain,
        gdt_ts_change=change("gdt_ts"),
        dockq_change=change("dockq"),
        severe_clashes=len(after.severe_clashes),
        bad_peptides=len(after.bad_peptides),
        rama_outliers_change=len(after.rama_outliers) - len(before.rama_outliers) if models[0].has_backbone else 0,
        interface_clashes_before=across[0],
        interface_clashes_after=across[1],
        grafts=len(grafts),
        grafts_that_help=sum(gain > 0 for gain in grafts),
        cpu_seconds=seconds,
    )


def summarise_refinements(outcomes: Sequence[RefinementOutcome]) -> dict[str, float]:
    """By the names in FIGURES."""
    of = {name: np.array([getattr(each, name) for each in outcomes]) for name in vars(outcomes[0])}
    clashes = {name: of[name] for name in ("interface_clashes_before", "interface_clashes_after")}
    return {
        "models": len(outcomes),
        **{name: known_mean(of[name]) for name in ("gain", "expected_gain", "gdt_ts_change", "dockq_change")},
        "promise_error": known_mean(np.abs(of["gain"] - of["expected_gain"])),
        "improved": known_mean(of["gain"] > 0),
        "worst": of["gain"].min(),
        "sound": known_mean(of["severe_clashes"] + of["bad_peptides"] == 0),
        "rama_no_worse": known_mean(of["rama_outliers_change"] <= 0),
        "grafts": of["grafts"].sum(),
        "grafts_that_help": of["grafts_that_help"].sum() / (of["grafts"].sum() or np.nan),
        **{name: np.nan if np.isnan(counts).all() else np.nansum(counts) for name, counts in clashes.items()},
        "cpu_seconds": float(np.median(of["cpu_seconds"] / of["residues"])) * _TIMED_LENGTH,
    }

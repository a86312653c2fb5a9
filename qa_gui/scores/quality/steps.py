"""The steps of `quality_single` and `quality`.

Each model's residues are estimated first and added up afterwards, so that a new region or a graft redoes little.
"""

from dataclasses import replace

import numpy as np

from qa_gui.scores.agreement import compare_with_references
from qa_gui.scores.declarations import COMPLEX, DECISIVE, QUALITY, Column, Shared, Track
from qa_gui.scores.files import B_COLUMN
from qa_gui.scores.interfaces import with_errors
from qa_gui.scores.quality.best_chance import chances_of_best
from qa_gui.scores.quality.order import ordered_mean
from qa_gui.scores.quality.pooled import Panel, as_candidate
from qa_gui.scores.quality.single import estimate_single, total_of
from qa_gui.scores.region import REGION, is_residue_region
from qa_gui.scores.steps import Output, Step
from qa_gui.scores.subject import PoolSubject, Subject

_SINGLE = Column(
    "quality_single",
    "Single",
    "Expected GDT_TS from this model's coordinates and the sequence alone.",
    "higher",
    QUALITY,
    priority=80,
    preview="whole_single",
)
_QUALITY = Column(
    "quality",
    "Quality",
    "How near the real structure the model should be, 0 to 1: its expected GDT_TS, from all the evidence.",
    "higher",
    QUALITY,
    priority=90,
)
_OF_COMPLEX = replace(
    _QUALITY, description="Expected GDT_TS of the chains, each by itself, averaged by length.", part_of="interface"
)


def _single_residues(subject: Subject) -> Output:
    entry, model = subject.entry, subject.model
    assert entry is not None
    single = estimate_single(subject, entry.plddt, entry.b_kind == "error")
    residues, placed = single.structure.T
    shares = subject.context.target.spread(model, np.column_stack([placed, single.alone[:, 1] * single.soundness]))
    whole, trust = ordered_mean(subject.context, shares.T).tolist()
    return Output(
        {"whole_single": whole, "trust": trust, "soundness": single.soundness},
        {"quality_single": residues, "placed": placed, "alone": single.alone},
    )


def _single_totals(subject: PoolSubject) -> Output:
    region = subject.shared.get("region_positions")
    totals = total_of(subject.context, subject.local["quality_single"], subject.local["placed"], region)
    return Output({"quality_single": totals}, declared=_for_region(_SINGLE, subject))


def _panel(subject: PoolSubject) -> Output:
    references, members = subject.shared["references"], []
    for index in references.indices:
        model = subject.entries[index].model
        alone, soundness = subject.local["alone"][index, model.position], subject.values["soundness"][index]
        members.append(as_candidate(subject.pool.target, model, alone, soundness))
    names = "\n".join(subject.entries[index].name for index in references.indices)
    return Output(shared={"panel": Panel(subject.context, members, references.chains)}, digest=names)


def _pooled_residues(subject: Subject) -> Output:
    member = as_candidate(subject.context.target, subject.model, subject.local["alone"], subject.values["soundness"])
    return Output({"pooled": subject.shared["panel"].estimate(member, subject.once(compare_with_references))})


def _quality(subject: PoolSubject) -> Output:
    context, region = subject.context, subject.shared.get("region_positions")
    residues, placed, *spreads = np.moveaxis(subject.values["pooled"], 1, 0)
    is_complex = len(chains := context.target.chain_slices) > 1
    if is_complex:
        residues = residues * (1 - subject.local["lost_across"])
    totals = total_of(context, residues, placed, region).astype(float)
    below, above, scale = (ordered_mean(context, spread, region).astype(float) for spread in spreads)
    low, high = (totals - below).clip(min=0), (totals + above).clip(max=1)
    if "partner_factor" in subject.values and not (is_complex and region is None):
        totals, low, high = (each * subject.values["partner_factor"] for each in (totals, low, high))
    values, declared, ranking = {}, _for_region(_QUALITY, subject), totals
    if is_complex:
        values["chain_*"] = np.column_stack([ordered_mean(context, placed, chain) for chain in chains]).astype(float)
        if region is None:
            ranking, scale = with_errors(subject.values.get("region", subject.values["interface"]))
            declared = (_OF_COMPLEX,)
    values |= {"quality": totals, "quality_low": low, "quality_high": high, "p_best": chances_of_best(ranking, scale)}
    return Output(values, {"quality": residues}, declared=declared)


def _for_region(column: Column, subject: PoolSubject) -> tuple[Column, ...]:
    if not is_residue_region(text := subject.options["region"]):
        return ()
    description = column.description.replace("GDT_TS", f"lDDT-CA over {text}")
    return (replace(column, description=description, priority=DECISIVE + column.priority),)


SINGLE_RESIDUES = Step(
    "single_residues",
    "model",
    _single_residues,
    gives=(
        Track(
            "quality_single",
            "Single-model quality",
            "Expected lDDT-CA from this model and the sequence alone.",
            "higher",
            (0, 1),
            priority=80,
        ),
    ),
    needs=("secondary", "priors"),
    options=(B_COLUMN,),
    version=2,
)
SINGLE = Step(
    "quality_single",
    "pool",
    _single_totals,
    (_SINGLE,),
    needs=("single_residues", "region_residues", "priors"),
    options=(REGION,),
    version=1,
)
PANEL = Step(
    "panel",
    "pool",
    _panel,
    (Shared("panel"),),
    needs=("references", "single_residues", "priors"),
    options=(B_COLUMN,),
    version=2,
)
POOLED_RESIDUES = Step(
    "pooled_residues",
    "model",
    _pooled_residues,
    needs=("panel", "references", "single_residues"),
    version=2,
    stage="Comparing the models with one another",
)
POOLED = Step(
    "quality",
    "pool",
    _quality,
    gives=(
        _QUALITY,
        Column(
            "quality_low", "Low", "The lower end of the 80% interval of Quality.", "higher", QUALITY, part_of="quality"
        ),
        Column(
            "quality_high",
            "High",
            "The upper end of the 80% interval of Quality.",
            "higher",
            QUALITY,
            part_of="quality",
        ),
        Column(
            "p_best",
            "P(best)",
            "The chance that this is the pool's best model, in whatever sets the ranks.",
            "higher",
            QUALITY,
            2,
            part_of="quality",
        ),
        Column(
            "chain_*",
            "Chain *",
            "Expected GDT_TS of chain * by itself. Identical chains are matched across the pool by place, not by name.",
            "higher",
            COMPLEX,
            per="chain",
        ),
        Track("quality", "Quality", "Expected lDDT-CA, from all the evidence.", "higher", (0, 1), priority=90),
    ),
    needs=(
        "pooled_residues",
        "quality_single",
        "consensus",
        "disorder",
        "interface",
        "region_residues",
        "region",
        "priors",
    ),
    uses=("partner_factor",),
    options=(REGION,),
    version=3,
)

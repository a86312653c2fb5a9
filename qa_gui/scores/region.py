"""Ranking by some residues, or by one interface."""

from collections.abc import Collection

import numpy as np

from qa_gui.errors import InputError, OptionError
from qa_gui.matching import region_interface, region_positions
from qa_gui.scores.declarations import DECISIVE, QUALITY, Column, Shared
from qa_gui.scores.options import Option
from qa_gui.scores.steps import Condition, Output, Step
from qa_gui.scores.subject import PoolSubject


def is_residue_region(text: str | None) -> bool:
    """Whether a region is residues, and not an interface. The estimates of quality are then its expected lDDT-CA."""
    return bool(text) and "/" not in str(text)


def _check(text: str, planned: Collection[str]) -> None:
    able = ["quality_single", "consensus", "hmm_z"] if is_residue_region(text) else ["interface"]
    if not any(name in planned for name in able):
        raise InputError(f"Ranking by {text} needs one of the scores quality, {', '.join(able)}.")


REGION = Option(
    "region",
    "text",
    "these residues alone, as in A:10-120, or one interface, as in A/B or H+L/A",
    title="Rank by region",
    metavar="A:10-120",
    check=_check,
)

_HAS_REGION = Condition(lambda pool, options: bool(options["region"]), "a region")


def _find(subject: PoolSubject) -> Output:
    text, numbering = subject.options["region"], subject.pool.numbering
    try:
        interface = region_interface(text, numbering)
        positions = None if interface else region_positions(text, numbering)
    except InputError as error:
        raise OptionError(str(error), "region") from error
    return Output(shared={"region_positions": positions, "region_interface": interface})


def _score(subject: PoolSubject) -> Output:
    """Nothing, where the estimates of quality are about the region themselves."""
    if sides := subject.shared["region_interface"]:
        # Two groups of chains are joined as well as their best link joins them.
        links = {"region": "interface_*", "region_correct": "pair_correct"}
        best = {name: subject.values[of][:, *np.ix_(*sides)].max(axis=(1, 2)) for name, of in links.items()}
        return Output({name: values * subject.values.get("partner_factor", 1) for name, values in best.items()})
    if "quality_single" in subject.local:
        return Output()
    track = subject.local["consensus" if "consensus" in subject.local else "hmm"]
    worst = np.nanmin(track, initial=0)
    return Output({"region": np.nan_to_num(track[:, subject.shared["region_positions"]], nan=worst).mean(axis=1)})


FIND = Step(
    "region_residues",
    "pool",
    _find,
    gives=(Shared("region_positions"), Shared("region_interface")),
    options=(REGION,),
    version=2,
    only_if=_HAS_REGION,
)
SCORE = Step(
    "region",
    "pool",
    _score,
    gives=(
        Column(
            "region",
            "Region",
            "The chosen interface's expected DockQ, or the chosen residues' mean local score.",
            "higher",
            QUALITY,
            priority=DECISIVE,
        ),
    ),
    needs=("region_residues",),
    uses=("interface", "single_residues", "consensus", "hmm_z", "partner_factor"),
    version=2,
    only_if=_HAS_REGION,
    always=True,
)

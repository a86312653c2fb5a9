"""What has to be computed for the columns that a user asks for."""

from collections.abc import Sequence
from difflib import get_close_matches

from qa_gui.errors import InputError
from qa_gui.pipeline.columns import ENERGIES, HMM_SCORE, SAMPLING, known_columns
from qa_gui.pipeline.result import Assessment
from qa_gui.pipeline.settings import Settings
from qa_gui.scores.papers import SAMPLED_SCORES

Plan = frozenset[str]
"""The names of the columns to compute."""

_MADE_WITH = {"quality_low": "quality", "quality_high": "quality", "p_best": "quality"}
_NEEDS = {
    "quality": ("quality_single", "consensus", "interface"),
    "interface": ("ipsae",),
    "integrated_rbf": ("rank_median",),
    "rank_median": SAMPLED_SCORES,
}


def make_plan(names: tuple[str, ...] | None) -> Plan:
    """The named columns and all that they need. None is every column."""
    known = known_columns()
    plan: set[str] = set()
    waiting = list(known if names is None else names)
    for name in waiting:
        if name not in known:
            guess = "".join(f" Did you mean {match}?" for match in get_close_matches(name, known, 1))
            raise InputError(f"There is no score named {name!r}.{guess} `decoylens columns` lists them.")
    while waiting:
        if (name := waiting.pop()) not in plan and name in known:
            plan.add(name)
            waiting += [leading_column(name), *_NEEDS.get(name, ())]
    return frozenset(plan)


def check_settings(settings: Settings) -> None:
    """Raise `InputError` for an unknown score, or for a region that none of the chosen scores can rank by."""
    plan = make_plan(settings.scores)
    if settings.region:
        able = ["quality_single", "consensus", HMM_SCORE] if settings.residue_region else ["interface"]
        if plan.isdisjoint(able):
            raise InputError(f"Ranking by {settings.region} needs one of the scores quality, {', '.join(able)}.")


def check_chains(groups: Sequence[Assessment]) -> None:
    """Raise `InputError` if only interfaces are to be scored, and no group has one."""
    scores = groups[0].settings.scores
    if scores and set(scores) <= {"interface", "ipsae"} and all(len(group.target.sequences) == 1 for group in groups):
        raise InputError(f"Ranking by {' or '.join(scores)} needs two or more chains, and these models have one.")


def leading_column(name: str) -> str:
    """Of the columns that are made together with this one, the one that stands for them all."""
    return "rank_median" if known_columns()[name].group == SAMPLING else _MADE_WITH.get(name, name)


def needs_priors(plan: Plan) -> bool:
    """The energies, the consensus and the counts of geometry read coordinates alone."""
    from qa_gui.scores import SCORES

    return "quality_single" in plan or any(known_columns()[name].group != ENERGIES for name in plan & set(SCORES))

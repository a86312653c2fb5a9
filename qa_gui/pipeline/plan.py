"""Which steps have to run for the columns that a user asks for."""

from collections.abc import Iterable
from difflib import get_close_matches

from qa_gui.errors import InputError
from qa_gui.matching import Pool
from qa_gui.pipeline.release import READING_VERSION, digest_of, edition_of
from qa_gui.pipeline.settings import Settings, all_options
from qa_gui.scores import Step, all_steps, known_columns

Plan = dict[str, Step]
"""By name, each step after those that it needs."""


def make_plan(settings: Settings, pool: Pool | None = None) -> Plan:
    """The steps of the chosen scores. Given a pool, those that do not apply to it are left out."""
    steps = applicable_steps(settings, pool) if pool else all_steps()
    if settings.scores is None:
        return with_needs([name for name, step in steps.items() if step.columns or _is_last(step)], steps)
    named = [step.name for step in steps_giving(settings.scores)]
    return with_needs([*named, *(name for name, step in steps.items() if step.always)], steps)


def applicable_steps(settings: Settings, pool: Pool) -> Plan:
    options = settings.as_dict()
    return {name: step for name, step in all_steps().items() if not step.only_if or step.only_if.holds(pool, options)}


def with_needs(names: Iterable[str], steps: Plan) -> Plan:
    """The named ones among these steps, and all that they need."""
    wanted = set(names)
    for step in reversed(steps.values()):
        if step.name in wanted:
            wanted.update(step.needs)
    return {name: step for name, step in steps.items() if name in wanted}


def steps_after(options: Iterable[str], steps: Plan) -> Plan:
    """Those that read any of these options, or the results of one that does."""
    names = set(options)
    found: Plan = {}
    for name, step in steps.items():
        if any(option.name in names for option in step.options) or found.keys() & {*step.needs, *step.uses}:
            found[name] = step
    return found


def steps_giving(columns: Iterable[str]) -> list[Step]:
    """Raises `InputError` for a name that is no column's."""
    givers = {column.name: step for step in all_steps().values() for column in step.columns if column.per == "model"}
    for name in columns:
        if name not in givers:
            guess = "".join(f" Did you mean {match}?" for match in get_close_matches(name, known_columns(), 1))
            raise InputError(f"There is no score named {name!r}.{guess} `decoylens columns` lists them.")
    return [givers[name] for name in columns]


def planned_columns(settings: Settings) -> set[str]:
    """Those that a pool may get."""
    return {column.name for step in make_plan(settings).values() for column in step.columns}


def fingerprint(settings: Settings) -> str:
    """Where it is the same, the same files and settings give the same results."""
    return digest_of(READING_VERSION, *map(edition_of, make_plan(settings).values()))


def check_settings(settings: Settings) -> None:
    """Raise `InputError` for an unknown score, or for an option that the chosen scores cannot serve."""
    plan = make_plan(settings)
    for name, option in all_options().items():
        if option.check and (value := getattr(settings, name)):
            option.check(value, plan)


def check_scores_apply(settings: Settings, pools: Iterable[Pool]) -> None:
    """Raise `InputError` if none of the chosen scores applies to any of the pools."""
    named = steps_giving(settings.scores or ())
    if named and not any(step.name in applicable_steps(settings, pool) for pool in pools for step in named):
        assert named[0].only_if is not None
        raise InputError(f"Ranking by {' or '.join(settings.scores)} needs {named[0].only_if.words}.")


def _is_last(step: Step) -> bool:
    return not any(step.name in other.needs for other in all_steps().values())

"""`decoylens advise POOL... --model NAME --out DIR`."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from qa_gui.cli.options import add_pool_argument, add_settings_arguments, load_pool
from qa_gui.cli.terminal import TerminalProgress, one_line, report_leftovers, report_problems
from qa_gui.errors import InputError
from qa_gui.pipeline import is_outdated, updated

if TYPE_CHECKING:
    from qa_gui.pipeline import Assessment


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pool_argument(parser)
    parser.add_argument(
        "--model", metavar="NAME", help="its name in ranking.csv, or its file (default: the best model)"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where to write the advice")
    parser.add_argument("--graft", action="store_true", help="also write grafted.pdb, with every graft that is offered")
    add_settings_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from qa_gui.export import check_folder, export_advice
    from qa_gui.refine import advise

    check_folder(arguments.out)
    with TerminalProgress() as progress:
        groups = load_pool(arguments, progress).groups
        pool, index = _chosen(groups, arguments.model)
        pool = updated(pool, progress) if is_outdated(pool) else pool
        advice = advise(pool, index, progress)
        export_advice(pool, advice, arguments.out, graft=arguments.graft)
    report_problems(groups)
    if not arguments.graft and (arguments.out / "grafted.pdb").exists():
        report_leftovers(["grafted.pdb"])
    print(f"Weak segments of {one_line(pool.entries[index].name)}, the most urgent first:")
    for segment in advice.segments:
        graft = segment.graft
        gain = f": {graft.donor.name}, expected gain {graft.expected_gain:+.3f}" if graft else ""
        flexible = " (probably flexible)" * segment.flexible
        print("  " + one_line(f"{segment.label}: quality {segment.quality:.2f}{flexible}; {segment.action}{gain}"))
    if not advice.segments:
        print("  none")
    if arguments.graft and advice.hybrid is None:
        print("No graft is expected to help, so grafted.pdb is the model unchanged.")
    elif arguments.graft:
        print(f"grafted.pdb is expected to gain {advice.expected_gain:.3f} in lDDT-CA.")
    print(f"The advice is in {one_line(str(arguments.out))}.")
    return 0


def _chosen(groups: "Sequence[Assessment]", typed: str | None) -> "tuple[Assessment, int]":
    """The model with this name; or else the only one in this file, or with this name but for folder and extension."""
    from qa_gui.io import model_stem

    if typed is None:
        return groups[0], int(groups[0].order[0])
    for problem in (problem for group in groups for problem in group.problems if not problem.ranked):
        if problem.name == typed:
            raise InputError(f"{problem.name} was not ranked: {problem.cause}")
    path = Path(typed).parent.resolve() / Path(typed).name
    models = [(group, index, entry) for group in groups for index, entry in enumerate(group.entries)]
    found = [(group, index) for group, index, entry in models if entry.name == typed] or [
        (group, index)
        for group, index, entry in models
        if (entry.origin and Path(entry.origin.path) == path)
        or any(f"/{name}".endswith(f"/{typed}") for name in (entry.name, model_stem(entry.name)))
    ]
    if not found and str(path) in groups[0].pool.inputs:
        # A project's entry has no path, but its name is the end of one.
        ends = [(group, index) for group, index, entry in models if path.as_posix().endswith(f"/{entry.name}")]
        found = sorted(ends, key=lambda each: len(each[0].entries[each[1]].name))[-1:]
    if len(found) > 1:
        names = " and ".join(group.entries[index].name for group, index in found[:2])
        raise InputError(f"{typed} could be any of {len(found):,} models, such as {names}. Name one of them.")
    return found[0] if found else (groups[0], groups[0].index(typed))

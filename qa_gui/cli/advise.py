"""`decoylens advise POOL... --model NAME --out DIR`."""

import argparse
from pathlib import Path

from qa_gui.cli.options import add_pool_argument, add_settings_arguments, load_pool
from qa_gui.cli.terminal import TerminalProgress, one_line, report_problems
from qa_gui.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pool_argument(parser)
    parser.add_argument("--model", metavar="NAME", help="as in ranking.csv (default: the best model)")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where to write the advice")
    parser.add_argument("--graft", action="store_true", help="also write grafted.pdb, with every graft that is offered")
    add_settings_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from qa_gui.export.refinement import export_advice
    from qa_gui.export.results import check_folder
    from qa_gui.guidance.advise import advise

    check_folder(arguments.out)
    with TerminalProgress() as progress:
        groups = load_pool(arguments, progress).groups
        pool = next((group for group in groups if arguments.model in group.values["model"].tolist()), groups[0])
        for problem in (problem for group in groups for problem in group.problems if not problem.ranked):
            if problem.name == arguments.model:
                raise InputError(f"{problem.name} was not ranked: {problem.cause}")
        index = int(pool.order[0]) if arguments.model is None else pool.index(arguments.model)
        advice = advise(pool, index, progress)
        export_advice(pool, advice, arguments.out, graft=arguments.graft)
    report_problems(groups)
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

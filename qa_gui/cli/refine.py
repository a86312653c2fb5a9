"""`decoylens refine POOL... --model NAME --out DIR`."""

import argparse

from qa_gui.cli.one_model import add_model_arguments, load_model
from qa_gui.cli.options import add_settings_arguments
from qa_gui.cli.terminal import TerminalProgress, one_line, report_problems


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_arguments(parser, "refined.pdb and changes.csv")
    add_settings_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from qa_gui.export import export_refinement
    from qa_gui.refine import before_and_after, refine

    with TerminalProgress() as progress:
        groups, pool, index = load_model(arguments, progress)
        refinement = refine(pool, index, progress=progress)
        model, changes = export_refinement(refinement, arguments.out)
    report_problems(groups)
    print(f"Refined {one_line(refinement.before.name)}. {refinement.summary}")
    rows = [("", "Before", "After", "Change"), *before_and_after(refinement)]
    width = max(len(row[0]) for row in rows)
    for title, *cells in rows:
        print(f"  {title:{width}}" + "".join(f"{cell:>9}" for cell in cells).rstrip())
    print(f"The model is {one_line(str(model))}, and {changes.name} says what was done where.")
    return 0

"""`decoylens evaluate PATH... --out DIR`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from qa_gui.cli.options import add_settings_arguments, given_settings
from qa_gui.cli.terminal import TerminalProgress, one_line, say

_NOTES_SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "A labelled pool is a folder with models/ and either native.pdb or truth.tsv. The columns of its peers.tsv "
        "are judged too. In the path of a file, {pool} stands for each labelled pool's name."
    )
    add = parser.add_argument
    paths = "labelled pools, or folders of them; saved projects that have a native; or, with --native, one pool"
    add("paths", nargs="+", type=Path, metavar="PATH", help=paths)
    add("--out", type=Path, metavar="DIR", help="also write CSV tables, figures and a page that shows them")
    add("--ranked", type=Path, metavar="DIR", help="reuse what `decoylens rank` wrote in DIR/SET/POOL, DIR/POOL or DIR")
    add(
        "--compare", default="", metavar="NAME,...", help="the scores in the figures; the first is set against the rest"
    )
    add("--refine", action="store_true", help="also refine each pool's top model, and judge that and its grafts")
    add_settings_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from qa_gui.evaluation import PAGE, REFINEMENTS, TABLES, evaluate, write_report
    from qa_gui.export import check_folder

    if arguments.out:
        check_folder(arguments.out)
    choices = {name: getattr(arguments, name) for name in given_settings(arguments)}
    compared = arguments.compare.replace(",", " ").split()
    outputs = [arguments.out / name for name in (*TABLES, REFINEMENTS, PAGE) if arguments.out]
    with TerminalProgress() as progress:
        evaluation = evaluate(
            arguments.paths,
            choices,
            ranked=arguments.ranked,
            compared=compared,
            outputs=outputs,
            refining=arguments.refine,
            progress=progress,
        )
        if arguments.out:
            write_report(evaluation, arguments.out, progress)
    for line in (*evaluation.notes[:_NOTES_SHOWN], *evaluation.failures):
        say(line)
    if len(evaluation.notes) > _NOTES_SHOWN:
        say(f"... and {len(evaluation.notes) - _NOTES_SHOWN:,} more notes, which the page in --out lists.")
    for name, table in evaluation.tables.items():
        print(one_line(evaluation.heading(name)))
        for rows in filter(None, ([table.header(), *table.text_rows()], table.further_rows())):
            print(_aligned(rows), end="\n\n")
    if refined := evaluation.refinement_rows():
        print(_aligned(refined), end="\n\n")
    if len(evaluation.pools) > 1:
        print("± is half the width of the 95% bootstrap interval over targets.")
    if arguments.out:
        print(f"The tables and figures are in {one_line(str(arguments.out / PAGE))}.")
    return 1 if evaluation.failures else 0


def _aligned(rows: Sequence[Sequence[str]]) -> str:
    names, *numbers = ([one_line(cell) for cell in column] for column in zip(*rows, strict=True))
    columns = [[name.ljust(max(map(len, names))) for name in names]]
    columns += [[cell.rjust(max(map(len, column))) for cell in column] for column in numbers]
    return "\n".join(("  " + "  ".join(row)).rstrip() for row in zip(*columns, strict=True))

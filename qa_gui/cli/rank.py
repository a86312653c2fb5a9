"""`decoylens rank POOL... --out DIR`."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from qa_gui.cli.options import add_export_arguments, add_pool_argument, add_settings_arguments, load_pool, read_settings
from qa_gui.cli.terminal import TerminalProgress, one_line, report_leftovers, report_problems
from qa_gui.wording import format_count

if TYPE_CHECKING:
    from qa_gui.pipeline import Assessment

_ROWS_SHOWN = 5
_COLUMNS_SHOWN = ("quality", "quality_low", "quality_high", "p_best", "gdt_ts", "dockq", "weakest_dockq")
_COLUMNS_OF_COMPLEX = (
    "interface", "interface_low", "interface_high", "p_correct", "p_best", "quality", "dockq", "weakest_dockq",
)  # fmt: skip


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pool_argument(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where to write the results")
    add_export_arguments(parser)
    add_settings_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from qa_gui.export import check_exports, check_folder, write_results
    from qa_gui.pipeline import check_scores_apply, verdict

    check_folder(arguments.out)
    check_exports(arguments.export, read_settings(arguments))
    with TerminalProgress() as progress:
        project = load_pool(arguments, progress)
        check_scores_apply(project.groups[0].settings, [group.pool for group in project.groups])
        written = write_results(project, arguments.out, progress, arguments.export, arguments.top)
    first = project.groups[0]
    report_problems(project.groups)
    report_leftovers(written.kept)
    print(
        f"Ranked {format_count(len(first), 'model')} of {len(first.target):,} residues by {first.ranked_by or 'name'}."
    )
    print(f"Sequence predictions: {one_line(first.priors_source)}.")
    print(_best_rows(first))
    print(verdict(first))
    if len(project.groups) > 1:
        print(f"That is the first of {len(project.groups):,} groups, each ranked apart: see groups.csv.")
    print(f"The results are in {one_line(str(arguments.out))}.")
    return 0


def _best_rows(assessment: "Assessment") -> str:
    shown = _COLUMNS_OF_COMPLEX if "interface" in assessment.values else _COLUMNS_SHOWN
    names = dict.fromkeys(["rank", assessment.ranked_by, *shown, "model"])
    best = assessment.order[:_ROWS_SHOWN]
    table = []
    for column in (assessment.column(name) for name in names if name in assessment.values):
        cells = [column.name, *map(one_line, map(column.text, assessment.values[column.name][best]))]
        table.append(cells if column.digits is None else [cell.rjust(max(map(len, cells))) for cell in cells])
    return "\n".join("  " + "  ".join(row) for row in zip(*table, strict=True))

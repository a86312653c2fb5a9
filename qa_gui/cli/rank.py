"""`decoylens rank POOL... --out DIR`."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from qa_gui.cli.options import add_export_arguments, add_pool_argument, add_settings_arguments, load_pool, read_settings
from qa_gui.cli.screen import print_screen
from qa_gui.cli.terminal import TerminalProgress, one_line, report_leftovers, report_problems, table_text
from qa_gui.progress import part
from qa_gui.wording import format_count

if TYPE_CHECKING:
    from qa_gui.pipeline import Assessment

_SCORING_SHARE = 0.93
"""Of the progress bar. The rest is for writing."""
_ROWS_SHOWN = 5
_COLUMNS_SHOWN = ("quality", "quality_low", "quality_high", "p_best", "gdt_ts", "dockq", "weakest_dockq")
_COLUMNS_OF_COMPLEX = (
    "interface", "interface_low", "interface_high", "p_correct", "p_best", "quality", "dockq", "weakest_dockq",
)  # fmt: skip
_FITS = ("restraints_met", "saxs_chi2", "map_cc")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pool_argument(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where to write the results")
    add_export_arguments(parser)
    add_settings_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from qa_gui.export import check_exports, check_folder, write_results
    from qa_gui.pipeline import FEW_JOBS, check_scores_apply, verdict

    check_folder(arguments.out)
    check_exports(arguments.export, read_settings(arguments))
    with TerminalProgress() as progress:
        project = load_pool(arguments, part(progress, 0, _SCORING_SHARE))
        check_scores_apply(project.groups[0].settings, (group.pool for group in project.groups))
        writing = part(progress, _SCORING_SHARE, 1)
        written = write_results(project, arguments.out, writing, arguments.export, arguments.top)
    first = project.groups[0]
    report_problems(project.groups)
    report_leftovers(written.kept)
    screen = project.groups
    if (len(first) > 1 and len(screen) <= FEW_JOBS) or len(screen) == 1:
        models = format_count(len(first), "model")
        print(f"Ranked {models} of {len(first.target):,} residues by {first.ranked_by or 'name'}.")
        print(_best_rows(first))
        print(verdict(first))
    if len(screen) > 1:
        print_screen(screen)
    print(f"Sequence predictions: {one_line(first.priors_source)}.")
    print(f"The results are in {one_line(str(arguments.out))}.")
    return 0


def _best_rows(assessment: "Assessment") -> str:
    shown = _COLUMNS_OF_COMPLEX if "interface" in assessment.values else _COLUMNS_SHOWN
    names = dict.fromkeys(["rank", assessment.ranked_by, *shown, *_FITS, "model"])
    best = assessment.order[:_ROWS_SHOWN]
    return table_text(
        {assessment.column(name): assessment.values[name][best] for name in names if name in assessment.values}
    )

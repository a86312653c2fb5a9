"""`decoylens batch ROOT --out DIR`."""

import argparse
from collections import Counter
from functools import partial
from pathlib import Path

from qa_gui.cli.options import add_export_arguments, add_settings_arguments, read_settings
from qa_gui.cli.screen import print_screen
from qa_gui.cli.terminal import TerminalProgress, one_line, report_leftovers, say

_MOST_ANNOUNCED = 100
"""Of more pools, only those that fail get a line."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "In the path of a file, {pool} stands for each pool's name: --native 'natives/{pool}.pdb'."
    parser.add_argument(
        "root", type=Path, metavar="ROOT", help="a folder of pools: sub-folders, archives or the models of many jobs"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where to write, or to resume")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster, as tcp://HOST:8786")
    add_export_arguments(parser)
    add_settings_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from qa_gui.export import (
        PROJECT_FILE,
        SCREEN_TABLE,
        best_and_starred_jobs,
        check_exports,
        check_folder,
        export_hits,
        export_screen,
        write_batch_results,
        write_summary,
    )
    from qa_gui.pipeline import plan_batch, run_here, run_on_cluster
    from qa_gui.project import open_projects

    check_folder(arguments.out)
    check_exports(arguments.export, read_settings(arguments))
    extras = sorted({*arguments.export, "project"} - {"hits"})
    write = partial(write_batch_results, extras=extras, top=arguments.top)
    with TerminalProgress() as progress:
        outputs = f"{extras} {arguments.top}"
        tasks, notes = plan_batch(arguments.root, arguments.out, read_settings(arguments), write, outputs, progress)
    for note in notes:
        say(note)
    outcomes = {}
    (arguments.out / SCREEN_TABLE).unlink(missing_ok=True)
    summary = arguments.out / "summary.csv"
    try:
        with TerminalProgress() as progress:
            address = arguments.scheduler
            for outcome in run_on_cluster(tasks, address, progress) if address else run_here(tasks, progress):
                outcomes[outcome.pool] = outcome
                if outcome.error:
                    say(f"{outcome.pool} failed: {outcome.error}")
                elif not outcome.resumed:
                    if len(tasks) <= _MOST_ANNOUNCED:
                        say(f"{outcome.pool}: the best of {outcome.groups[0].models:,} is {outcome.groups[0].best}")
                    report_leftovers([f"{outcome.pool}/{name}" for name in outcome.kept])
    finally:
        if outcomes:
            write_summary(summary, (outcomes[task.name] for task in tasks if task.name in outcomes))
    if finished := [task.folder for task in tasks if not outcomes[task.name].error]:
        with TerminalProgress() as progress:
            project = open_projects([folder / PROJECT_FILE for folder in finished], progress)
            screen, marks = project.groups, project.marks
            export_screen(screen, arguments.out / SCREEN_TABLE, marks)
            if "hits" in arguments.export:
                export_hits(screen, arguments.out, best_and_starred_jobs(screen, marks, arguments.top), marks, progress)
        if len(screen) > 1:
            print_screen(screen)
    states = Counter("failed" if o.error else "already done" if o.resumed else "scored" for o in outcomes.values())
    sources = Counter(outcome.priors for outcome in outcomes.values() if not outcome.error)
    print(f"Pools: {', '.join(f'{count:,} {state}' for state, count in states.most_common())}.")
    if sources:
        print(one_line(f"Sequence predictions: {'; '.join(f'{name} ({count})' for name, count in sources.items())}."))
    print(f"The summary is {one_line(str(summary))}.")
    return 1 if states["failed"] else 0

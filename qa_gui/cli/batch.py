"""`decoylens batch ROOT --out DIR`."""

import argparse
from collections import Counter
from functools import partial
from pathlib import Path

from qa_gui.cli.options import add_export_arguments, add_settings_arguments, read_settings
from qa_gui.cli.terminal import TerminalProgress, one_line, report_leftovers, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "In the path of a file, {pool} stands for each pool's name: --native 'natives/{pool}.pdb'."
    parser.add_argument("root", type=Path, metavar="ROOT", help="a folder with one sub-folder or archive a pool")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where to write, or to resume")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster, as tcp://HOST:8786")
    add_export_arguments(parser)
    add_settings_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from qa_gui.export import check_exports, check_folder, write_batch_results, write_summary
    from qa_gui.pipeline import plan_batch, run_here, run_on_cluster

    check_folder(arguments.out)
    check_exports(arguments.export, read_settings(arguments))
    extras = sorted({*arguments.export, "project"})
    write = partial(write_batch_results, extras=extras, top=arguments.top)
    with TerminalProgress() as progress:
        outputs = f"{extras} {arguments.top}"
        jobs, notes = plan_batch(arguments.root, arguments.out, read_settings(arguments), write, outputs, progress)
    for note in notes:
        say(note)
    outcomes = {}
    summary = arguments.out / "summary.csv"
    try:
        with TerminalProgress() as progress:
            address = arguments.scheduler
            for outcome in run_on_cluster(jobs, address, progress) if address else run_here(jobs, progress):
                outcomes[outcome.pool] = outcome
                if outcome.error:
                    say(f"{outcome.pool} failed: {outcome.error}")
                elif not outcome.resumed:
                    say(f"{outcome.pool}: the best of {outcome.groups[0].models:,} is {outcome.groups[0].best}")
                    report_leftovers([f"{outcome.pool}/{name}" for name in outcome.kept])
    finally:
        if outcomes:
            write_summary(summary, (outcomes[job.pool.name] for job in jobs if job.pool.name in outcomes))
    states = Counter("failed" if o.error else "already done" if o.resumed else "scored" for o in outcomes.values())
    sources = Counter(outcome.priors for outcome in outcomes.values() if not outcome.error)
    print(f"Pools: {', '.join(f'{count:,} {state}' for state, count in states.most_common())}.")
    if sources:
        print(one_line(f"Sequence predictions: {'; '.join(f'{name} ({count})' for name, count in sources.items())}."))
    print(f"The summary is {one_line(str(summary))}.")
    return 1 if states["failed"] else 0

"""`decoylens train`: refit the shipped parameters from a folder of reference data."""

import argparse
from pathlib import Path

from qa_gui.cli.terminal import TerminalProgress, say
from qa_gui.dev.training import STAGES, run_stages


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", type=Path, metavar="DATA", help="the folder that holds natives/, profiles/ and train/")
    add("--out", type=Path, required=True, metavar="DIR", help="gets parameters/, and work/ for resuming (about 15 GB)")
    add("--stages", nargs="+", choices=list(STAGES), metavar="NAME", help=f"refit only these, of: {', '.join(STAGES)}")


def run(arguments: argparse.Namespace) -> int:
    with TerminalProgress() as progress:
        folder = run_stages(arguments.data, arguments.out, arguments.stages, progress)
    say(f"The parameters are in {folder}. To use them, set DECOYLENS_PARAMETERS to that folder.")
    return 0

"""`decoylens bench [POOL]`."""

import argparse
import os
import platform
import tempfile
from importlib import import_module
from pathlib import Path

from qa_gui.cli.terminal import one_line, say
from qa_gui.errors import InputError
from qa_gui.pipeline import Settings

PARTS = {
    "peers": "peers:peer_rows",
    "complexes": "peers:complex_rows",
    "jobs": "jobs:job_rows",
    "designs": "screens:design_rows",
    "threads": "scaling:thread_rows",
    "models": "scaling:model_rows",
    "first-run": "window:first_run_rows",
    "window": "window:window_rows",
    "largest": "scaling:largest_rows",
    "largest-screen": "screens:largest_screen_rows",
    "largest-window": "window:largest_window_rows",
    "residues": "scaling:residue_rows",
    "features": "window:feature_rows",
}
"""Each is "module:function" under qa_gui. Those that grow this process most come last: a child inherits its peak."""
_USUAL = [part for part in PARTS if not part.startswith("largest")]
_LINE = "{:<62} {:>12}  {:<8} {:<8} {}"
_LARGEST_SCALE = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "pool", nargs="?", type=Path, metavar="POOL", help="compare with the peers on these models (default: generated)"
    )
    parts = f"any of {', '.join(PARTS)} (default: all but the largest; with a pool, peers)"
    add("--only", type=_parts, metavar="PART,...", help=parts)
    add("--scale", type=_scale, default=1, help="multiply the generated pools' sizes, as by 0.1 for a quick run")


def run(arguments: argparse.Namespace) -> int:
    """The status is 1 if a part could not be run. A missed target is a result, not a failure."""
    from qa_gui.dev.bench import Workload
    from qa_gui.pipeline import version

    if not hasattr(os, "wait4"):
        raise InputError("Timing other programs needs Linux or macOS.")
    if arguments.pool and not arguments.pool.exists():
        raise InputError(f"{arguments.pool}: there is no such file or folder.")
    print(
        f"DecoyLens {version()} on {Settings().threads} {platform.machine()} processors, load {os.getloadavg()[0]:.1f}"
    )
    print(_LINE.format("Work", "Measured", "Target", "", "").rstrip(), flush=True)
    status = 0
    with tempfile.TemporaryDirectory(prefix="decoylens-") as folder:
        workload = Workload(Path(folder), arguments.scale, arguments.pool)
        for part in arguments.only or (["peers"] if arguments.pool else _USUAL):
            module, function = PARTS[part].split(":")
            try:
                for row in getattr(import_module(f"qa_gui.dev.bench.{module}"), function)(workload):
                    print(one_line(_LINE.format(*row.cells()).rstrip()), flush=True)
            except InputError as error:
                say(f"decoylens: the part {part} stopped: {error}")
                status = 1
    return status


def _parts(text: str) -> list[str]:
    names = text.replace(",", " ").split()
    if not names or not set(names) <= set(PARTS):
        raise argparse.ArgumentTypeError(f"name any of {', '.join(PARTS)}")
    return [part for part in PARTS if part in names]


def _scale(text: str) -> float:
    try:
        if 0 < float(text) <= _LARGEST_SCALE:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number above 0 and up to {_LARGEST_SCALE}")

"""`decoylens [POOL...]`: open the window."""

import argparse
from pathlib import Path

from qa_gui.cli.options import add_pool_argument, add_settings_arguments, given_settings, read_settings
from qa_gui.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pool_argument(parser, required=False)
    parser.add_argument("--demo", action="store_true", help="open the bundled pool")
    parser.add_argument("--screenshot", type=Path, metavar="FILE.png", help="score, save a picture and exit")
    add_settings_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.demo and arguments.pools:
        raise InputError("Give either --demo or a pool, not both.")
    for path in arguments.pools:
        if not path.exists():
            raise InputError(f"{path}: no such file, folder or command (see `decoylens --help`).")

    from qa_gui.ui import run_window

    return run_window(
        arguments.pools,
        read_settings(arguments),
        demo=arguments.demo,
        screenshot=arguments.screenshot,
        given=given_settings(arguments),
    )

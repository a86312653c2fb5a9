"""`decoylens launcher`: put DecoyLens among the desktop's applications."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--remove", action="store_true", help="take the launcher away again")


def run(arguments: argparse.Namespace) -> int:
    from qa_gui.ui import add_launcher, remove_launcher

    if arguments.remove:
        remove_launcher()
        print("The launcher is removed.")
    else:
        print(f"DecoyLens is among your applications, and opens .decoylens files: {add_launcher()}")
    return 0

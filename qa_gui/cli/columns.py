"""`decoylens columns`: what each column means."""

import argparse
import textwrap
from itertools import groupby


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(arguments: argparse.Namespace) -> int:
    from qa_gui.scores import known_columns

    for group, columns in groupby(known_columns().values(), lambda column: column.group):
        print(group)
        for column in columns:
            text = column.description + (f" {column.better.capitalize()} is better." if column.better else "")
            print(textwrap.fill(text, 100, initial_indent=f"  {column.name:18}", subsequent_indent=" " * 20))
    return 0

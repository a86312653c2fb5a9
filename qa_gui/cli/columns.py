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
            name = f"  {column.name:17} "
            print(textwrap.fill(column.explanation, 100, initial_indent=name, subsequent_indent=" " * 20))
    return 0

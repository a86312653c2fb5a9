"""Rosetta's silent files, which only Rosetta can turn into atoms."""

import re
import shlex
from typing import NoReturn

from qa_gui.errors import InputError
from qa_gui.io.readers import FormatReader, OpenFile

_START = re.compile(rb"SEQUENCE: +[A-Za-z].*\s+SCORE:")


def _refuse(file: OpenFile) -> NoReturn:
    command = f"extract_pdbs -in:file:silent {shlex.quote(file.name)}"
    raise InputError(f"it is a Rosetta silent file: extract its models with `{command}` and open those")


READERS = (FormatReader(lambda head: bool(_START.match(head)), split=_refuse, parse=lambda chunk: []),)

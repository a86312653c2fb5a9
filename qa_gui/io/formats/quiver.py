"""Quiver files, in which RFdiffusion and RFantibody keep many PDB files, each under a tag and with its scores."""

import re
from collections.abc import Iterator
from dataclasses import replace

from qa_gui.errors import InputError
from qa_gui.io.formats.pdb import parse_pdb, split_text
from qa_gui.io.readers import FormatReader, OpenFile, ParsedModel
from qa_gui.io.tables import parse_cell
from qa_gui.io.text import decode_text

_START = re.compile(r"\s*QV_TAG\s")
_TAG = re.compile(rb"QV_TAG[ \t]+(\S+)")
_SCORES = re.compile(rb"\nQV_SCORE[ \t]+\S+[ \t]+([^\r\n]+)")


def _cuts(text: bytes) -> Iterator[int]:
    first = text.find(b"QV_TAG")
    return (found.start() + 1 for found in re.compile(rb"\nQV_TAG").finditer(text, first + 1))


def _split(file: OpenFile) -> Iterator[bytes]:
    return split_text(file, _cuts)


def _parse(text: bytes) -> list[ParsedModel]:
    tag = decode_text(found[1]) if (found := _TAG.search(text)) else ""
    try:
        (model,) = parse_pdb(text)
    except InputError as error:
        raise InputError(f"{tag}: {error}") from error
    pairs = (item.partition("=") for line in _SCORES.findall(text) for item in decode_text(line).split("|"))
    scores = {name.strip(): value for name, _, cell in pairs if isinstance(value := parse_cell(cell.strip()), float)}
    return [replace(model, columns={**model.columns, **scores}, name=tag, unterminated=False)]


READERS = (FormatReader(lambda head: bool(_START.match(decode_text(head[:200]))), _split, _parse, endings=("qv",)),)

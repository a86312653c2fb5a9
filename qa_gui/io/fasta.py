"""FASTA files: the target's sequences, and the records that alignments are made of."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from qa_gui.errors import InputError
from qa_gui.io.text import read_text
from qa_gui.structure import AMINO_ACIDS

_NOT_PROTEIN = re.compile(r"(^|\|)(dna|rna|ligand|smiles|ccd|glycan)(\||$)|\bmol:na\b", re.IGNORECASE)
"""How Boltz, Chai-1 and the PDB mark other molecules in a title."""
_TITLE = re.compile("[^ -~]*>(.*)")
"""Joining files can leave invisible characters before it."""
_NUCLEOTIDES = re.compile(r"[ACGTN]{4,}|[ACGUN]{4,}")
_LONG_WORD = re.compile(r"[A-Z-]{20,}")
_COORDINATES = re.compile(r"^ATOM +\d+ ", re.MULTILINE)
_PROSE = re.compile(r"\b[A-Z][a-z]+\s+\w")


@dataclass(frozen=True)
class Record:
    title: str
    lines: list[str] = field(default_factory=list)

    @property
    def letters(self) -> str:
        """Without the spaces, the numbers and the closing star that sequences are often printed with."""
        return re.sub(r"[\s\d]+", "", "".join(self.lines)).rstrip("*")


def split_records(text: str) -> list[Record]:
    """A text with no title line is one record. Otherwise notes above the first title are passed over."""
    records = [Record("")]
    for line in map(str.strip, text.split("\n")):
        if title := _TITLE.match(line):
            records.append(Record(title[1].strip()))
        elif line and not line.startswith((";", "#", "//")):
            records[-1].lines.append(line.rstrip("\x1a"))
    untitled = len(records) == 1 or any(map(_LONG_WORD.fullmatch, records[0].lines))
    return records if untitled else records[1:]


def read_fasta(path: Path) -> tuple[str, ...]:
    """One sequence for each protein chain, in the 20 standard letters. A colon or a slash parts chains in a record."""
    text, sequences = read_text(path), []
    if _COORDINATES.search(text):
        raise InputError(f"{path.name} is a structure, not a FASTA file. An experimental one can be the native")
    for record in split_records(text):
        if _NOT_PROTEIN.search(record.title):
            continue
        where = f"{path.name}, record '{record.title[:30]}'" if record.title else path.name
        if prose := next(filter(_PROSE.search, record.lines), None):
            raise InputError(f"{where}: '{prose[:40]}' is not a sequence in one-letter codes")
        if not record.letters:
            raise InputError(f"{where} has no sequence. It belongs on the line below the title")
        chains = filter(None, re.split("[:/]", record.letters.upper()))
        sequences += [_protein(chain, where) for chain in chains if not _NUCLEOTIDES.fullmatch(chain)]
    if not sequences:
        raise InputError(f"{path.name} holds no protein sequence")
    return tuple(sequences)


def _protein(letters: str, where: str) -> str:
    """An X at an end is a cap, as the PDB writes it. Selenocysteine is read as cysteine."""
    sequence = re.sub(r"[-.]", "", letters).strip("X*").replace("U", "C")
    if odd := re.search(f"[^{AMINO_ACIDS}]", sequence):
        around = sequence[max(odd.start() - 5, 0) : odd.end() + 5]
        raise InputError(f"{where}: {odd.group()!r} in {around!r} is not one of the 20 amino acids")
    if not sequence:
        raise InputError(f"{where} has no amino acids")
    return sequence

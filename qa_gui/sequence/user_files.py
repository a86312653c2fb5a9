"""Replacing predictions with the user's own profile, secondary structure and accessibility files."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from qa_gui.errors import InputError
from qa_gui.io import read_text
from qa_gui.sequence.alignments import read_alignment
from qa_gui.sequence.annotation import Annotation, same_residues
from qa_gui.sequence.priors import Priors
from qa_gui.sequence.tables import predicted_structure, psipred_horizontal, pssm_profile, read_residue_table
from qa_gui.structure import Target

_WANTED = {
    "profile": "profile. Give an a3m, aligned FASTA, Stockholm or Clustal alignment, or a PSI-BLAST text PSSM",
    "secondary": "secondary structure with its sequence. Give PSIPRED, SPINE-X or SPIDER output, or NetSurfP's CSV",
    "accessibility": "accessibility with its sequence. Give SPINE-X or SPIDER output, or NetSurfP's CSV",
}


def read_annotations(path: Path, kind: str, chains: Sequence[str] = ()) -> list[Annotation]:
    """The sequences of a file that have this kind of value. The format is told from the content, not the name."""
    text, name = read_text(path), path.name
    annotations = []
    if re.search(r"^[ \t]*Pred:", text, re.MULTILINE):
        annotations = [psipred_horizontal(text, name)]
    elif text.startswith(("HHsearch", "HMMER")):
        raise InputError(f"{name} is a profile HMM. Give the alignment that it was made from")
    elif re.search(r"^[ \t]*>.*\n\s*[A-Za-z.-]{2}|\A\s*(# STOCKHOLM|CLUSTAL)", text, re.MULTILINE):
        annotations = read_alignment(text, name, chains) if kind == "profile" else []
    elif table := read_residue_table(text, name):
        annotations = [pssm_profile(table) if table.is_pssm else predicted_structure(table)]
    if not annotations or kind not in annotations[0].values:
        raise InputError(f"{name} holds no {_WANTED[kind]}")
    return annotations


def override_priors(priors: Priors, target: Target, kind: str, path: Path) -> Priors:
    """The file applies to every chain that has its sequence. Residues that it does not cover keep their prediction.

    kind: profile, secondary or accessibility.
    """
    annotations = read_annotations(path, kind, target.sequences)
    names = ["profile", "indel"] if kind == "profile" else [kind]
    changes: dict[str, Any] = {name: getattr(priors, name).copy() for name in names}
    covered = 0
    for start, chain in zip(target.starts, target.sequences, strict=False):
        matches = [(annotation, *same_residues(annotation.sequence, chain)) for annotation in annotations]
        annotation, rows, positions = matches[np.argmax([len(rows) for _, rows, _ in matches])]
        for name in names:
            changes[name][start + positions] = annotation.values[name][rows]
        covered += len(rows)
    if not covered:
        raise InputError(
            f"{path.name} is for another sequence: {_abbreviated(annotations[0].sequence)}, "
            f"but the target is {' and '.join(map(_abbreviated, list(dict.fromkeys(target.sequences))[:3]))}"
        )
    if kind == "profile" and 2 * covered >= len(target):
        changes["profile_kind"] = "alignment"
    label = path.name if covered == len(target) else f"{path.name} ({covered} of {len(target)} residues)"
    return replace(priors, **changes, overrides={**priors.overrides, kind: label})


def _abbreviated(sequence: str) -> str:
    return f"{sequence[:12]}{'...' * (len(sequence) > 12)} ({len(sequence)} residues)"

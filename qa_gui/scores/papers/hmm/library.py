"""Template libraries: a folder of structures, indexed into one file of sequences and HMM observations."""

import os
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from qa_gui.arrays import Floats, Ints
from qa_gui.errors import InputError
from qa_gui.io import scan_paths
from qa_gui.matching import chain_rows
from qa_gui.progress import Progress, silent
from qa_gui.scores.energies import ENVIRONMENTS
from qa_gui.scores.papers.hmm.emission import Observations, join, observe
from qa_gui.sequence import LONGEST_WINDOW, LanguageModel, pseudocount_profile
from qa_gui.storage import read_arrays, write_arrays
from qa_gui.structure import Model

FORMAT_VERSION = 1
SHORTEST_CHAIN = 20
"""Residues. A shorter peptide could not be a significant match."""


@dataclass(frozen=True, eq=False)
class Library:
    """Protein chains, each with a different sequence."""

    names: tuple[str, ...]
    """A file's path within the folder, then a colon and the chain."""
    sequences: tuple[str, ...]
    observations: Observations
    """Of all the chains, end to end."""
    profile_kind: str
    """'esm' or 'sequence'."""

    @cached_property
    def _starts(self) -> Ints:
        return np.cumsum([0, *map(len, self.sequences)])

    def chain(self, index: int) -> Observations:
        rows = slice(*self._starts[index : index + 2])
        return Observations(**{name: array[rows] for name, array in self.observations.arrays().items()})


def build_library(
    folder: Path, out: Path, weights: Path | None, progress: Progress = silent
) -> tuple[Library, tuple[str, ...]]:
    """Index a folder and save the library. Also gives the files that were skipped, each with its cause.

    weights: the folder of ESM-2, which then makes the profiles, or None for substitution-matrix pseudocounts.
    """
    if out.is_dir() or (out.exists() and not _is_library(out)):
        raise InputError(f"{out} exists and is not a template library, so it is not overwritten")
    library, problems = index_folder(folder, weights, progress)
    observed = library.observations.arrays()
    stored = {name: array.astype(np.float16) if array.dtype.kind == "f" else array for name, array in observed.items()}
    # As one text each, since an array of strings pads them all to the longest.
    texts = {"names": "\0".join(library.names), "sequences": " ".join(library.sequences)}
    write_arrays(out, {"template_library": FORMAT_VERSION, "profile_kind": library.profile_kind, **texts, **stored})
    return library, problems


def open_library(path: Path, progress: Progress = silent) -> tuple[Library, tuple[str, ...]]:
    """A saved library, or structures indexed on the spot without ESM-2; and the files that were skipped."""
    if path.is_file() and (_is_library(path) or path.suffix == ".npz"):
        return _load(path), ()
    return index_folder(path, None, progress)


def index_folder(folder: Path, weights: Path | None, progress: Progress = silent) -> tuple[Library, tuple[str, ...]]:
    """Every chain of the files under a folder, or in an archive. Of chains with one sequence, the first is kept."""
    if not folder.exists():
        raise InputError(f"{folder}: there is no such library or folder")
    scan = scan_paths([folder], progress)
    problems = [f"{problem.name}: {problem.cause}" for _, problem in scan.problems]
    chains: dict[str, tuple[str, Model]] = {}
    for found in scan.models:
        model = found.entry.model.take(found.entry.model.types >= 0)
        parts = [model.take(np.arange(rows.start, rows.stop)) for rows in chain_rows(model)]
        parts = [part for part in parts if len(part) >= SHORTEST_CHAIN]
        if not parts:
            problems.append(f"{found.entry.name}: it has no protein chain of {SHORTEST_CHAIN} residues or more")
        for part in parts:
            chains.setdefault(part.sequence, (f"{found.entry.name}:{part.chain_names[part.chain[0]]}", part))
    if not chains:
        raise InputError(f"{folder} is no template library and holds no protein structure. {' '.join(problems[:1])}")

    profile_of = pseudocount_profile if weights is None else _esm_profiles(weights)
    observed = []
    for done, (_, chain) in enumerate(chains.values()):
        progress("Indexing the templates", done, len(chains))
        observed.append(observe(chain, profile_of(chain.types)))
    names = tuple(name for name, _ in chains.values())
    return Library(names, tuple(chains), join(observed), "sequence" if weights is None else "esm"), tuple(problems)


def _esm_profiles(weights: Path) -> Callable[[Ints], Floats]:
    model = LanguageModel(weights, threads=os.cpu_count() or 1)

    def profile(types: Ints) -> Floats:
        windows = np.array_split(types, -(-len(types) // LONGEST_WINDOW))
        return np.exp(np.concatenate([model.features(part).log_probabilities for part in windows]))

    return profile


def _is_library(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return "template_library.npy" in archive.namelist()
    except zipfile.BadZipFile:
        return False


def _load(path: Path) -> Library:
    try:
        stored = read_arrays(path)
        if int(stored["template_library"]) > FORMAT_VERSION:
            raise InputError(f"{path} was made by a later release of DecoyLens. Upgrade, or index its folder again")
        observed = Observations(**{field.name: stored[field.name] for field in fields(Observations)})
        names, sequences = str(stored["names"]).split("\0"), str(stored["sequences"]).split()
        lengths = {len(array) for array in observed.arrays().values()}
        if len(names) != len(sequences) or lengths != {sum(map(len, sequences))}:
            raise ValueError("its parts differ in length")
        if not np.isin(observed.environments, range(ENVIRONMENTS)).all() or not np.isfinite(observed.profile).all():
            raise ValueError("it holds impossible values")
    except (KeyError, ValueError, TypeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{path} is damaged or is not a template library. Make one with `decoylens library`"
        ) from error
    observed = replace(observed, triplets=observed.triplets.astype(np.float32))
    return Library(tuple(names), tuple(sequences), observed, str(stored["profile_kind"]))

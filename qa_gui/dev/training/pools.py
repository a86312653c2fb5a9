"""The labelled pools of real predicted models, their folds for cross-validation, and their priors."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyhmmer
from scipy.sparse.csgraph import connected_components

from qa_gui.arrays import Floats
from qa_gui.dev.training.data import Workspace
from qa_gui.dev.training.esm_cache import embedder, sequence_key, symmetric_from_upper
from qa_gui.io import open_table
from qa_gui.matching import Pool, read_pools
from qa_gui.progress import Progress, silent
from qa_gui.scores import Context
from qa_gui.sequence import PairPriors, Predictor, Priors, priors_from
from qa_gui.storage import read_arrays, write_arrays, write_text
from qa_gui.structure import Target

FOLDS = 5
RELATED_E_VALUE = 1e-5
_NATIVE = "native.pdb"
_RESIDUES_A_MODEL = 130
"""A target costs by its length and teaches by its number of models, so long ones with few models are left out."""


@dataclass(frozen=True)
class LabelledPool:
    folder: Path
    sequence: str
    models: int
    fold: int
    """Related targets share one."""
    relatives: int
    """The number of pools in its sequence cluster, itself included."""

    @property
    def name(self) -> str:
        return f"{self.folder.parent.name}/{self.folder.name}"

    @property
    def has_native(self) -> bool:
        return (self.folder / _NATIVE).exists()

    @property
    def weight(self) -> float:
        """How much it counts in a fit: more for more models, less for having relatives."""
        return float(np.sqrt(min(self.models, 60) / self.relatives))

    @property
    def predictors(self) -> tuple[Predictor, ...]:
        """The sources of priors that it is fitted with. The built-in one gets only the cheaper pools."""
        return ("esm", "builtin") if len(self.sequence) <= min(350, 70 * (self.models + 1)) else ("esm",)

    def read(self) -> tuple[Pool, Floats]:
        """The models with the native, if there is one, and each model's true GDT_TS."""
        pool = _read(self.folder)
        truth = {row["model"]: float(row["gdt_ts"]) for row in open_table(self.folder / "truth.tsv").rows}
        return pool, np.array([truth[entry.name] for entry in pool.entries])


def labelled_pools(workspace: Workspace, progress: Progress = silent) -> list[LabelledPool]:
    """The pools of train/."""
    index = workspace.work / "pools.json"
    if not index.exists():
        write_text(index, json.dumps(list(_index(workspace, progress))))
    rows = json.loads(index.read_text(encoding="utf-8"))
    return [LabelledPool(workspace.data / "train" / name, *rest) for name, *rest in rows]


def _read(folder: Path) -> Pool:
    native = folder / _NATIVE
    return read_pools([folder / "models"], native=native if native.exists() else None)[0]


def _index(workspace: Workspace, progress: Progress) -> Iterator[tuple[str, str, int, int, int]]:
    folders = sorted(path.parent for path in (workspace.data / "train").glob("*/*/truth.tsv"))
    rows = []
    for done, folder in enumerate(folders):
        progress("Reading the labelled pools", done, len(folders))
        pool = _read(folder)
        if len(pool.target.sequences) == 1 and len(pool.target) <= _RESIDUES_A_MODEL * (len(pool.entries) + 1):
            rows.append((f"{folder.parent.name}/{folder.name}", pool.target.sequences[0], len(pool.entries)))
    clusters = _clusters([sequence for _, sequence, _ in rows])
    sizes = Counter(clusters)
    # Dealing the clusters out from the largest down spreads the few big pools over the folds.
    models = np.bincount(clusters, [count for _, _, count in rows])
    folds = np.argsort(np.argsort(-models, kind="stable")) % FOLDS
    for row, cluster in zip(rows, clusters, strict=True):
        yield *row, int(folds[cluster]), sizes[cluster]


def _clusters(sequences: list[str]) -> list[int]:
    alphabet = pyhmmer.easel.Alphabet.amino()
    digital: list[pyhmmer.easel.DigitalSequence[Any]] = [
        pyhmmer.easel.TextSequence(name=str(number), sequence=sequence).digitize(alphabet)
        for number, sequence in enumerate(sequences)
    ]
    related = np.zeros((len(sequences), len(sequences)), bool)
    for number, hits in enumerate(pyhmmer.hmmer.phmmer(digital, digital, cpus=1, E=RELATED_E_VALUE)):
        related[number, [int(hit.name) for hit in hits]] = True
    return connected_components(related, directed=False)[1].tolist()


def cached_context(workspace: Workspace, sequence: str, predictor: Predictor) -> Context:
    """A one-chain target with its priors, which are kept in the work folder."""
    target = Target((sequence,))
    path = workspace.work / f"priors_{predictor}" / f"{sequence_key(sequence)}.npz"
    if not path.exists():
        fresh = priors_from(target, embedder(workspace, predictor))
        upper = np.triu_indices(len(sequence))
        pairs = {name: value[upper].astype(np.float16) for name, value in vars(fresh.pairs[0]).items()}
        rest = {name: value for name, value in vars(fresh).items() if name not in ("pairs", "overrides")}
        write_arrays(path, rest | pairs, compress=False)
    stored = read_arrays(path)
    chain = PairPriors(*(symmetric_from_upper(stored.pop(name)) for name in ("distances", "pairing")))
    fields: dict[str, Any] = {name: value if value.ndim else value.item() for name, value in stored.items()}
    return Context(target, {"priors": Priors(**fields, pairs=(chain,), overrides={})})

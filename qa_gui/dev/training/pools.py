"""The labelled pools of real predicted models, their folds for cross-validation, and their priors."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pyhmmer
from scipy.sparse.csgraph import connected_components

from qa_gui.arrays import Floats
from qa_gui.dev.training.data import NativeChain, Workspace
from qa_gui.dev.training.esm_cache import embedder, sequence_key
from qa_gui.io import open_table
from qa_gui.matching import Pool, read_pools
from qa_gui.progress import Progress, silent
from qa_gui.scores import Context, priors_from_arrays, priors_to_arrays
from qa_gui.sequence import Predictor, priors_from
from qa_gui.storage import read_arrays, write_arrays, write_text
from qa_gui.structure import Target

FOLDS = 3
RELATED_E_VALUE = 1e-5
_NATIVE = "native.pdb"
_ANTIBODY = re.compile("C.{8,22}W[VFYILA].{40,70}[YFH].C.{3,32}G.GT")
"""A variable domain: its disulphide, the tryptophan that packs on it, and the J segment."""
_SAME_ANTIBODY = 0.85
"""All antibodies are related, and users' new ones will be too. So they count as relatives only at this identity."""
_SAME_PROTEIN = 0.6


@dataclass(frozen=True)
class LabelledPool:
    folder: Path
    sequence: str
    models: int
    seen: list[int]
    """The positions that its native has, if it has one."""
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
        return ("esm", "builtin") if len(self.sequence) <= min(300, 50 * (self.models + 1)) else ("esm",)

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


def _index(workspace: Workspace, progress: Progress) -> Iterator[tuple[str, str, int, list[int], int, int]]:
    folders = sorted(path.parent for path in (workspace.data / "train").glob("*/*/truth.tsv"))
    rows = []
    for done, folder in enumerate(folders):
        progress("Reading the labelled pools", done, len(folders))
        pool = _read(folder)
        if len(pool.target.sequences) == 1:
            seen = pool.native.position.tolist() if pool.native else []
            rows.append((f"{folder.parent.name}/{folder.name}", pool.target.sequences[0], len(pool.entries), seen))
    clusters = _clusters([sequence for _, sequence, _, _ in rows])
    sizes = Counter(clusters)
    # Dealing the clusters out from the largest down spreads the few big pools over the folds.
    models = np.bincount(clusters, [count for _, _, count, _ in rows])
    folds = np.argsort(np.argsort(-models, kind="stable")) % FOLDS
    for row, cluster in zip(rows, clusters, strict=True):
        yield *row, int(folds[cluster]), sizes[cluster]


def _clusters(sequences: list[str]) -> list[int]:
    identity = _identities(sequences, sequences)
    antibody = np.array([bool(_ANTIBODY.search(sequence)) for sequence in sequences])
    related = identity > _SAME_ANTIBODY * (antibody[:, None] | antibody)
    return connected_components(related, directed=False)[1].tolist()


def _identities(queries: Sequence[str], others: Sequence[str]) -> Floats:
    """(queries, others): the identical residues, as a share of the shorter sequence. 0 for those that are unrelated."""
    alphabet = pyhmmer.easel.Alphabet.amino()

    def digital(sequences: Sequence[str]) -> Any:
        texts = (pyhmmer.easel.TextSequence(name=str(number), sequence=each) for number, each in enumerate(sequences))
        return [text.digitize(alphabet) for text in texts]

    identity = np.zeros((len(queries), len(others)), np.float32)
    for query, hits in enumerate(pyhmmer.hmmer.phmmer(digital(queries), digital(others), cpus=1, E=RELATED_E_VALUE)):
        for hit in hits:
            same = sum(map(str.isalpha, hit.best_domain.alignment.identity_sequence))
            identity[query, int(hit.name)] = same / min(len(queries[query]), len(others[int(hit.name)]))
    return identity


def unlabelled_chains(workspace: Workspace, progress: Progress = silent) -> list[NativeChain]:
    """The natives and homologs that are not the target of a labelled pool.

    What is fitted on these is as good on the labelled pools as on users' targets, so it is not then trusted too much.
    """
    chains, index = workspace.natives() + workspace.homologs(), workspace.work / "targets.json"
    if not index.exists():
        targets = sorted({pool.sequence for pool in labelled_pools(workspace, progress)})
        same = _identities(targets, [chain.read().sequence for chain in chains]).max(axis=0) >= _SAME_PROTEIN
        write_text(index, json.dumps([chain.path.stem for chain in compress(chains, same)]))
    names = set(json.loads(index.read_text(encoding="utf-8")))
    return [chain for chain in chains if chain.path.stem not in names]


def cached_context(workspace: Workspace, sequence: str, predictor: Predictor) -> Context:
    """A one-chain target with its priors, which are kept in the work folder."""
    target = Target((sequence,))
    path = workspace.work / f"priors_{predictor}" / f"{sequence_key(sequence)}.npz"
    if not path.exists():
        write_arrays(
            path, priors_to_arrays(priors_from(target, embedder(workspace, predictor)), target), compress=False
        )
    return Context(target, {"priors": priors_from_arrays(read_arrays(path), target)})

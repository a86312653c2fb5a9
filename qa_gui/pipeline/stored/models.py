"""Storing placed models, a block of them at a time."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import DTypeLike

from qa_gui.pipeline.stored.folder import Folder
from qa_gui.progress import Progress
from qa_gui.structure import CA, HAS_SLOT, SLOTS, Model, Target

_BLOCK_RESIDUES = 100_000
_KINDS: dict[str, DTypeLike] = {
    "present": bool,
    "types": np.int8,
    "chain": np.int16,
    "position": np.int32,
    "number": np.int32,
    "insertion": "U1",
    "b_column": np.float32,
    "file_index": np.int32,
}


def write_models(folder: Folder, models: Sequence[Model], progress: Progress) -> None:
    step = max(1, _BLOCK_RESIDUES // len(models[0]))
    blocks: list[object] = []
    for start in range(0, len(models), step):
        progress("Saving", start, len(models))
        block = models[start : start + step]
        arrays = {name: np.concatenate([getattr(model, name) for model in block]) for name in ("xyz", *_KINDS)}
        arrays["xyz"] = arrays["xyz"].reshape(-1, 3).compress(arrays["present"].ravel(), axis=0)
        (folder / len(blocks)).write_arrays(arrays)
        blocks.append(
            [{"residues": len(model), "chains": model.chain_names, "unusual": model.unusual} for model in block]
        )
    folder.write_json("blocks", blocks)


def read_models(folder: Folder, target: Target, progress: Progress) -> list[Model]:
    blocks = folder.read_json("blocks")
    models = []
    for number, block in enumerate(blocks):
        progress("Opening", number, len(blocks))
        arrays = {name: np.ascontiguousarray((folder / number).read_array(name), kind) for name, kind in _KINDS.items()}
        arrays["xyz"] = np.zeros((len(arrays["present"]), SLOTS, 3), np.float32)
        arrays["xyz"].reshape(-1, 3)[np.flatnonzero(arrays["present"])] = (folder / number).read_array("xyz")
        starts = np.cumsum([0, *(row["residues"] for row in block)]).tolist()
        if not _is_sound(Model(**arrays, chain_names=(), unusual=()), starts, target):
            raise ValueError("its models do not fit their target")
        for row, (start, stop) in zip(block, pairwise(starts), strict=True):
            own = {name: array[start:stop] for name, array in arrays.items()}
            unusual = tuple((int(index), str(name)) for index, name in row.get("unusual", ()))
            models.append(Model(**own, chain_names=tuple(row["chains"]), unusual=unusual))
    return models


def _is_sound(block: Model, starts: list[int], target: Target) -> bool:
    """The kernels index with these arrays and check no bounds, so nothing read from a file is taken on trust."""
    rows = starts[-1]
    return bool(
        all(getattr(block, name).shape == ((rows, SLOTS) if name == "present" else (rows,)) for name in _KINDS)
        and (np.diff(starts) > 0).all()
        and ((block.types >= 0) & (block.types < len(HAS_SLOT))).all()
        and ((block.position >= 0) & (block.position < len(target))).all()
        and np.isin(np.flatnonzero(np.diff(block.position) <= 0) + 1, starts).all()
        and (block.chain == target.chain[block.position]).all()
        and block.present[:, CA].all()
        and not (block.present & ~HAS_SLOT[block.types]).any()
        and np.isfinite(block.xyz).all()
    )

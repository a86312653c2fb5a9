"""Getting ESM-2's weights: from a folder that the user names, the Hugging Face cache, or one download."""

import os
import re
import sys
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from threading import Event, Thread

from qa_gui.errors import InputError
from qa_gui.progress import Progress, silent
from qa_gui.storage import atomic_file, cache_folder

REPOSITORY = "facebook/esm2_t30_150M_UR50D"
REVISION = "a695f6045e2e32885fa60af20c13cb35398ce30c"
"""The commit that our networks were fitted on."""
WEIGHTS = "model.safetensors"

_LAST_LAYER, _WIDTH = "esm.encoder.layer.29.attention.self.query.weight", 640
_SCRIPT = Path(__file__).with_name("download_script.py")
_POLL_SECONDS = 0.1
_MEGABYTE = 10**6


class EsmUnavailable(Exception):
    """ESM-2 is not on this machine and cannot be downloaded. The message is one line that gives the cause."""


def esm_weights(folder: Path | None, progress: Progress = silent) -> Path:
    """The folder that holds ESM-2's weights. The network is used only if no folder is named and the cache lacks them.

    Raises `InputError` if the named folder will not do, and `EsmUnavailable` if the download fails.
    """
    if folder is not None:
        return _named_folder(folder.expanduser())
    cached = cached_weights()
    if cached is not None:
        return cached
    weights = _download(progress)
    if fault := _fault(weights):
        raise EsmUnavailable(f"The downloaded {weights} {fault}")
    return weights.parent


def cached_weights() -> Path | None:
    """The folder of the weights if the Hugging Face cache holds them whole. Never uses the network."""
    # Asking the hub's library imports its whole HTTP client, so the answer is noted for later runs.
    note = cache_folder() / "esm" / f"{REVISION}.path"
    with suppress(OSError, ValueError):
        if not _fault(weights := Path(os.fsdecode(note.read_bytes()))):
            return weights.parent

    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(REPOSITORY, WEIGHTS, revision=REVISION)
    if not isinstance(found, str) or _fault(weights := Path(found).absolute()):
        return None
    with suppress(OSError), atomic_file(note) as file:
        file.write(bytes(weights))
    return weights.parent


def _named_folder(folder: Path) -> Path:
    weights = folder if folder.name == WEIGHTS else folder / WEIGHTS
    if fault := _fault(weights):
        raise InputError(f"{weights} {fault}. Name a folder that holds {WEIGHTS} of {REPOSITORY}")
    return weights.parent


def _fault(weights: Path) -> str | None:
    """What is wrong with a file of weights, judged by its header and its size."""
    from safetensors import SafetensorError, safe_open

    if not weights.is_file():
        return "does not exist"
    try:
        with safe_open(weights, framework="numpy") as file:
            names = file.keys()
            if _LAST_LAYER not in names or file.get_slice(_LAST_LAYER).get_shape() != [_WIDTH, _WIDTH]:
                return "holds another model"
    except (SafetensorError, OSError):
        return "is damaged or incomplete"
    return None


def _download(progress: Progress) -> Path:
    """A thread reads the script's lines, so that Cancel is prompt even while the connection stalls."""
    # The hub reads its settings as it is imported, hence a process of its own. Xet transfers cannot be stopped.
    environment = os.environ | {"HF_HUB_DISABLE_XET": "1", "PYTHONIOENCODING": "utf-8"}
    command = [sys.executable, "-P", str(_SCRIPT), REPOSITORY, WEIGHTS, REVISION]
    script = Popen(command, stdin=DEVNULL, stdout=PIPE, stderr=DEVNULL, env=environment, encoding="utf-8")
    received, size, outcome, abandoned = 0, 0, "it was interrupted", Event()

    def listen() -> None:
        nonlocal received, size, outcome
        with script:
            for line in takewhile(lambda _: not abandoned.is_set(), script.stdout or ()):
                if counts := re.fullmatch(r"(\d+) (\d+)\n", line):
                    received, size = map(int, counts.groups())
                else:
                    outcome = line.strip()

    listener = Thread(target=listen, name="ESM-2 download", daemon=True)
    listener.start()
    try:
        while listener.is_alive():
            done, total = received // _MEGABYTE, max(size // _MEGABYTE, 1)
            progress(f"Downloading ESM-2 ({done} of {total} MB)", done, total)
            listener.join(_POLL_SECONDS)
    finally:
        abandoned.set()
    if script.returncode:
        raise EsmUnavailable(f"ESM-2 could not be downloaded: {outcome}")
    return Path(outcome)

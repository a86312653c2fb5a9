"""Getting ESM-2's weights: from a folder that the user names, the Hugging Face cache, or one download."""

import io
from pathlib import Path
from threading import Event, Thread

from qa_gui.errors import Cancelled, InputError
from qa_gui.progress import Progress, silent

REPOSITORY = "facebook/esm2_t30_150M_UR50D"
REVISION = "a695f6045e2e32885fa60af20c13cb35398ce30c"
"""The commit that our heads were fitted on."""
WEIGHTS = "model.safetensors"

_LAST_LAYER, _WIDTH = "esm.encoder.layer.29.attention.self.query.weight", 640
_ANSWER_SECONDS = 5.0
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
    weights = _Download().finish(progress)
    if fault := _fault(weights):
        raise EsmUnavailable(f"The downloaded {weights} {fault}")
    return weights.parent


def cached_weights() -> Path | None:
    """The folder of the weights if the Hugging Face cache holds them whole. Never uses the network."""
    from huggingface_hub import constants

    # The cache's layout is documented, and asking the library instead would import its whole HTTP client.
    folder = Path(constants.HF_HUB_CACHE, f"models--{REPOSITORY.replace('/', '--')}", "snapshots", REVISION)
    return None if _fault(folder / WEIGHTS) else folder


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


class _Download(Thread):
    """Runs apart from its caller, so that Cancel is prompt even while the connection stalls."""

    def __init__(self) -> None:
        super().__init__(name="ESM-2 download", daemon=True)
        self._abandoned = Event()
        self._received = self._size = 0
        self._outcome: Path | Exception = Cancelled()

    def finish(self, progress: Progress) -> Path:
        """Download, reporting from the calling thread, and give the file."""
        self.start()
        try:
            while self.is_alive():
                progress("Downloading ESM-2 (MB)", self._received // _MEGABYTE, max(self._size // _MEGABYTE, 1))
                self.join(_POLL_SECONDS)
        finally:
            self._abandoned.set()
        if isinstance(self._outcome, Path):
            return self._outcome
        cause = str(self._outcome).strip().partition("\n")[0] or type(self._outcome).__name__
        raise EsmUnavailable(f"ESM-2 could not be downloaded: {cause}") from self._outcome

    def run(self) -> None:
        try:
            self._outcome = self._fetch()
        except Exception as error:  # The hub, its HTTP client and the disk each have errors of their own.
            self._outcome = error

    def _fetch(self) -> Path:
        import huggingface_hub as hub
        from huggingface_hub.utils.tqdm import tqdm

        download = self

        class Meter(tqdm):
            def __init__(self, *, initial: int = 0, **options: object) -> None:
                super().__init__(file=io.StringIO(), disable=True)
                download._received = initial

            def update(self, n: float | None = 1) -> None:
                if download._abandoned.is_set():
                    raise Cancelled
                download._received += int(n or 0)

        # The download itself retries for half a minute when offline; this one request fails at once.
        url = hub.hf_hub_url(REPOSITORY, WEIGHTS, revision=REVISION)
        self._size = hub.get_hf_file_metadata(url, token=False, timeout=_ANSWER_SECONDS).size or 0
        # Xet transfers run in native threads that an exception from the meter does not stop.
        hub.constants.HF_HUB_DISABLE_XET = True
        damaged = isinstance(hub.try_to_load_from_cache(REPOSITORY, WEIGHTS, revision=REVISION), str)
        return Path(
            hub.hf_hub_download(
                REPOSITORY, WEIGHTS, revision=REVISION, token=False, force_download=damaged, tqdm_class=Meter
            )
        )

"""Downloads a file into the Hugging Face cache: `python download_script.py REPOSITORY FILE REVISION`.

Prints the bytes received and expected as they come, and last the file's path or the cause of failure. Once nobody reads
them, the next line ends the download.
"""

import io
import sys

import huggingface_hub as hub
from huggingface_hub.utils.tqdm import tqdm

_ANSWER_SECONDS = 5.0


class _Meter(tqdm):
    def __init__(self, *, total: int | None = None, initial: int = 0, **options: object) -> None:
        super().__init__(file=io.StringIO(), disable=True)
        self._received, self._size = initial, total or 0
        self.update(0)

    def update(self, n: float | None = 1) -> None:
        self._received += int(n or 0)
        print(self._received, self._size, flush=True)


def _download(repository: str, file: str, revision: str) -> str:
    # The download itself retries for half a minute when offline; this one request fails at once.
    hub.get_hf_file_metadata(hub.hf_hub_url(repository, file, revision=revision), token=False, timeout=_ANSWER_SECONDS)
    damaged = isinstance(hub.try_to_load_from_cache(repository, file, revision=revision), str)
    return hub.hf_hub_download(
        repository, file, revision=revision, token=False, force_download=damaged, tqdm_class=_Meter
    )


if __name__ == "__main__":
    try:
        print(_download(*sys.argv[1:]))
    except Exception as error:  # The hub, its HTTP client and the disk each have errors of their own.
        print(str(error).strip().partition("\n")[0] or type(error).__name__)
        sys.exit(1)

"""Finding the files that lie beside a model, packed or not, and naming those of confidence that no model used."""

import os
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache, partial

from qa_gui.io.entry import Origin
from qa_gui.io.files import unpacked_name

_CONFIDENCE_FILE = re.compile(
    r"(confidence|score|ranking|summary|metrics|result|full_data|aligned_error|plddt|ptm|(?<![a-z])p[ad]e(?![a-z]))"
    r"[^/]*\.(json|np[yz])$|confidences/[^/]*\.json$|(result_|_all_|_output_dict)[^/]*\.(pkl|pickle)$|_metrics\.csv$",
    re.IGNORECASE,
)
_MOST_NAMED = 10
_SETTLING_SECONDS = 2
"""The coarsest step of a file system's clock: a second change within it would not show."""


class SideFiles:
    """Lists each folder once, which is quicker than asking after every name that a file may have."""

    def __init__(self, members: Iterable[Origin] = ()) -> None:
        """members: every file inside an archive."""
        self._members: dict[Origin, list[str]] = {}
        self._folders: dict[Origin, dict[str, str]] = {}
        for member in members:
            self._members.setdefault(member.folder, []).append(member.name)

    def find(self, model: Origin, names: Iterable[str]) -> list[Origin]:
        """Those that exist of these paths, which start from the model's folder and have no ending for their packing."""
        wanted = map(model.beside, names)
        return [file.beside(name) for file in wanted if (name := self._listing(file).get(file.name))]

    def _listing(self, file: Origin) -> dict[str, str]:
        if (folder := file.folder) not in self._folders:
            self._folders[folder] = _by_unpacked_name(self._members.get(folder, []))
            if not file.member:
                with suppress(OSError):
                    self._folders[folder] = _folder_listing(folder.path)
        return self._folders[folder]


def _folder_listing(path: str) -> dict[str, str]:
    """Each job of a batch may ask about one huge folder, so the latest is remembered while it stays as it is."""
    status = os.stat(path)  # noqa: PTH116
    is_settled = time.time() - status.st_ctime > _SETTLING_SECONDS
    return (_latest_listing if is_settled else _latest_listing.__wrapped__)(path, status.st_ino, status.st_ctime_ns)


@lru_cache(maxsize=1)
def _latest_listing(path: str, *stamp: int) -> dict[str, str]:
    return _by_unpacked_name(os.listdir(path))  # noqa: PTH208


def _by_unpacked_name(names: Iterable[str]) -> dict[str, str]:
    return {unpacked_name(name): name for name in sorted(names, reverse=True)}


def is_confidence_file(name: str) -> bool:
    return bool(_CONFIDENCE_FILE.search(unpacked_name(name)))


def unused_file_notes(names: Iterable[str]) -> list[str]:
    """Sentences that name confidence files. If they are many, one of each kind comes first."""
    pickles: list[str] = []
    others: list[str] = []
    for name in sorted(names):
        (pickles if unpacked_name(name).endswith((".pkl", ".pickle")) else others).append(name)
    reasons = {
        "Confidence files that are not used, as no model has their name or they hold no pTM, ipTM or PAE": others,
        "Confidence files that are not opened, as loading a pickle can run code": pickles,
    }
    return [f"{reason}: {_listed(files)}." for reason, files in reasons.items() if files]


def _listed(names: list[str]) -> str:
    kind_of = partial(re.sub, r"\d+", "")
    firsts = {kind_of(name): name for name in reversed(names)}
    shown = sorted(names, key=lambda name: firsts[kind_of(name)] != name)[:_MOST_NAMED]
    return ", ".join(shown) + (f" and {len(names) - len(shown)} more" if len(names) > len(shown) else "")

"""Finding the files that lie beside a model, packed or not, and naming those of confidence that no model used."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import partial

from qa_gui.io.entry import Origin
from qa_gui.io.files import unpacked_name

_CONFIDENCE_FILE = re.compile(
    r"(confidence|score|ranking|summary|metrics|result|full_data|aligned_error|plddt|ptm|(?<![a-z])p[ad]e(?![a-z]))"
    r"[^/]*\.(json|np[yz])$|confidences/[^/]*\.json$|(result_|_all_|_output_dict)[^/]*\.(pkl|pickle)$|_metrics\.csv$",
    re.IGNORECASE,
)
_MOST_NAMED = 10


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
            names = self._members.get(folder, [])
            if not file.member:
                with suppress(OSError):
                    names = os.listdir(folder.path)  # noqa: PTH208
            self._folders[folder] = {unpacked_name(name): name for name in sorted(names, reverse=True)}
        return self._folders[folder]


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

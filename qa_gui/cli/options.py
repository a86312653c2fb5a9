"""The options that every command that scores a pool shares."""

import argparse
import re
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qa_gui.pipeline import Settings
from qa_gui.progress import Progress

if TYPE_CHECKING:
    from qa_gui.project import Project


class _Paths(argparse.Action):
    """Expands wildcards, which Windows's shells leave to the program, and which quotes keep from any shell."""

    def __call__(self, parser: Any, arguments: argparse.Namespace, words: Any, option: Any = None) -> None:
        setattr(arguments, self.dest, [path for word in words for path in _matches(Path(word))])


def _matches(path: Path) -> list[Path]:
    if path.exists() or not re.search(r"[*?]", str(path)):
        return [path]
    found = Path(path.anchor).glob(str(path.relative_to(path.anchor)))
    return sorted(match for match in found if not match.name.startswith(".")) or [path]


def add_pool_argument(parser: argparse.ArgumentParser, *, required: bool = True) -> None:
    parser.add_argument(
        "pools",
        nargs="+" if required else "*",
        action=_Paths,
        metavar="POOL",
        help="model files, folders or archives, which together are one pool; or a saved project",
    )


def add_settings_arguments(parser: argparse.ArgumentParser) -> None:
    """One option for each field of `Settings`. An option that is not typed is absent from the parsed arguments."""
    add = parser.add_argument_group("assessment", argument_default=argparse.SUPPRESS).add_argument
    add("--native", type=Path, metavar="FILE", help="an experimental structure to compare with; no score sees it")
    add("--sequence", type=Path, metavar="FASTA", help="the target's sequence (default: taken from the models)")
    add("--priors", choices=["esm", "builtin"], help="what predicts from the sequence (default: esm, else builtin)")
    add("--esm-folder", type=Path, metavar="DIR", help="ESM-2's weights (default: downloaded once)")
    add("--profile", type=Path, metavar="FILE", help="an a3m or FASTA alignment, or a PSI-BLAST PSSM")
    add("--ss", dest="secondary", type=Path, metavar="FILE", help="predicted secondary structure (PSIPRED, SPIDER)")
    add("--sa", dest="accessibility", type=Path, metavar="FILE", help="predicted accessibility (SPINE-X, SPIDER)")
    add("--templates", type=Path, metavar="PATH", help="a template library, or a folder of structures, for the HMM")
    add(
        "--max-template-identity",
        dest="template_identity",
        type=_share,
        metavar="SHARE",
        help="leave out templates more identical to the target than this, as 0.7 or 70",
    )
    add("--region", metavar="A:10-120", help="rank by these residues alone, or by one interface, as in A/B")
    add("--b-column", choices=["auto", "plddt", "error", "ignore"], help="what the B column holds (default: auto)")
    add("--columns", type=Path, metavar="FILE", help="your own scores to join as columns: a CSV or a Rosetta score.sc")
    add("--scores", type=_names, metavar="NAME,...", help="compute only these columns; `decoylens columns` lists them")
    add("--jobs", type=positive, metavar="N", help="threads (default: one for each processor)")
    add("--seed", type=_natural, metavar="N", help="seed of the sampled weights (default: 0)")
    add("--no-cache", dest="cache", action="store_false", help="neither read nor write cached results")


def add_export_arguments(parser: argparse.ArgumentParser) -> None:
    from qa_gui.export import EXTRAS

    def extras(text: str) -> tuple[str, ...]:
        for name in (names := _names(text)):
            if name not in (*EXTRAS, "all"):
                raise argparse.ArgumentTypeError(f"{name!r} is not one of {', '.join(EXTRAS)} and all")
        return EXTRAS if "all" in names else names

    add = parser.add_argument_group("exports").add_argument
    add("--export", type=extras, default=(), metavar="NAME,...", help=f"also write any of {', '.join(EXTRAS)}; or all")
    add("--top", type=positive, metavar="N", help="export the N best models in 3D (default: 5), and any starred")


def given_settings(arguments: argparse.Namespace) -> frozenset[str]:
    """The names of the settings that the user typed."""
    return frozenset(field.name for field in fields(Settings) if field.name in arguments)


def read_settings(arguments: argparse.Namespace) -> Settings:
    return Settings(**{name: getattr(arguments, name) for name in given_settings(arguments)})


def load_pool(arguments: argparse.Namespace, progress: Progress) -> "Project":
    """Score the pool, or open it if it is a project. Options that were typed then replace the project's."""
    from qa_gui.project import open_paths

    return open_paths(arguments.pools, {name: getattr(arguments, name) for name in given_settings(arguments)}, progress)


def positive(text: str) -> int:
    return _whole_number(text, 1)


def _natural(text: str) -> int:
    return _whole_number(text, 0)


def _whole_number(text: str, least: int) -> int:
    if not text.isdecimal() or int(text) < least:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of {least} or more")
    return int(text)


def _share(text: str) -> float:
    try:
        number = float(text.removesuffix("%"))
    except ValueError:
        number = -1
    if not 0 <= number <= 100:
        raise argparse.ArgumentTypeError(f"{text!r} is neither a share from 0 to 1 nor a percentage")
    return number / 100 if number > 1 or text.endswith("%") else number


def _names(text: str) -> tuple[str, ...]:
    if not (names := tuple(text.lower().replace(",", " ").split())):
        raise argparse.ArgumentTypeError("name at least one")
    return names

"""The options that every command that scores a pool shares."""

import argparse
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qa_gui.pipeline import Settings, all_options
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
    """A flag for each option. One that is not typed is absent from the parsed arguments."""
    group = parser.add_argument_group("assessment", argument_default=argparse.SUPPRESS)
    for name, option in all_options().items():
        flag, text = option.flag or f"--{name.replace('_', '-')}", option.description.replace("%", "%%")
        if option.kind == "switch":
            group.add_argument(flag, dest=name, action="store_const", const=not option.default, help=text)
            continue
        text += f" (default: {option.default})" * (option.default is not None)
        if option.kind == "choice":
            group.add_argument(flag, dest=name, choices=list(option.choices), help=text)
        else:
            parse, metavar = _PARSERS[option.kind]
            parse = partial(parse, least=option.least) if option.kind == "count" else parse
            group.add_argument(flag, dest=name, type=parse, metavar=option.metavar or metavar, help=text)


def add_export_arguments(parser: argparse.ArgumentParser) -> None:
    from qa_gui.export import EXTRAS

    def extras(text: str) -> tuple[str, ...]:
        for name in (names := _names(text)):
            if name not in (*EXTRAS, "hits", "all"):
                raise argparse.ArgumentTypeError(f"{name!r} is not one of {', '.join(EXTRAS)}, hits and all")
        return (*EXTRAS, *{"hits"}.intersection(names)) if "all" in names else names

    add = parser.add_argument_group("exports").add_argument
    kinds = f"also write any of {', '.join(EXTRAS)}, or all; and of a screen, hits"
    add("--export", type=extras, default=(), metavar="NAME,...", help=kinds)
    best = "export the N best models in 3D (default: 5) or jobs as hits (default: 20), and any starred"
    add("--top", type=positive, metavar="N", help=best)


def given_settings(arguments: argparse.Namespace) -> frozenset[str]:
    """The names of the settings that the user typed."""
    return frozenset(name for name in all_options() if name in arguments)


def read_settings(arguments: argparse.Namespace) -> Settings:
    return Settings(**{name: getattr(arguments, name) for name in given_settings(arguments)})


def load_pool(arguments: argparse.Namespace, progress: Progress) -> "Project":
    """Score the pool, or open it if it is a project. Options that were typed then replace the project's."""
    from qa_gui.project import open_paths

    return open_paths(arguments.pools, {name: getattr(arguments, name) for name in given_settings(arguments)}, progress)


def positive(text: str) -> int:
    return _whole_number(text, 1)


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


_PARSERS: dict[str, tuple[Callable[..., Any], str]] = {
    "file": (Path, "FILE"),
    "folder": (Path, "DIR"),
    "text": (str, "TEXT"),
    "names": (_names, "NAME,..."),
    "count": (_whole_number, "N"),
    "share": (_share, "SHARE"),
    "number": (float, "X"),
}
"""For each kind of option: what reads its value, and what stands for it in the help."""

"""The `decoylens` command: it picks the sub-command, and turns any error into one line."""

import argparse
import atexit
import gc
import io
import os
import re
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from qa_gui.cli.terminal import say
from qa_gui.errors import Cancelled, InputError

COMMANDS = {
    "rank": "score a pool or a screen and write its tables, with no window",
    "advise": "list one model's weak segments and what to do about them, and graft better ones in",
    "refine": "make one model closer to the truth and physically sound",
    "picture": "draw models in 3D as a PNG picture, with no window",
    "library": "index a folder of structures as templates for the HMM",
    "batch": "score a screen of any size, a pool at a time; it resumes, and can run on a Dask cluster",
    "evaluate": "judge every score against the truth, in the papers' tables and figures",
    "bench": "time DecoyLens beside VoroMQA, TMscore and mkdssp, against its targets",
    "train": "refit the shipped parameters from reference data",
    "launcher": "add DecoyLens to your applications, with an icon, and have it open .decoylens files",
    "columns": "list the columns of ranking.csv and what they mean",
}
"""Each is a module of this package with `add_arguments` and `run`. Only the one that is used is imported."""
_COMPLETE_OPTION = re.compile(r"--no-cache|--graft|--refine|--help|-h|.*=.*")
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        say(f"{self.prog}: {message} (see `{self.prog} --help`)")
        sys.exit(2)


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *unused: Any) -> NoReturn:  # type: ignore[override]
        from qa_gui.pipeline import version

        print(f"decoylens {version()}")
        parser.exit()


def main(words: Sequence[str] | None = None) -> int:
    """Run a command line and return its exit status: 0 for success, 1 for failure, 130 for an interruption."""
    # By default each of OpenBLAS's threads spins for 0.1 s whenever it falls idle, starting with the import of numpy.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    # Python would spend 0.1 s on looking for garbage among the modules that it imports, and as much again as it ends.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):  # The terminal's encoding may lack Å, or a letter of a file's name.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    words = list(sys.argv[1:] if words is None else words)
    name = _take_command(words)
    try:
        command = import_module(f"qa_gui.cli.{name}")
        parser = _parser(name)
        command.add_arguments(parser)
        if name == "window" and words and words[0].isalpha() and not Path(words[0]).exists():
            for guess in get_close_matches(words[0], COMMANDS, 1):
                parser.error(f"there is no command or file {words[0]!r}. Did you mean {guess}?")
        if name == "window" and any(word.partition("=")[0] == "--out" for word in words):
            parser.error("the window takes no --out. To write tables, use `decoylens rank POOL --out DIR`")
        return command.run(parser.parse_intermixed_args(words))
    except (KeyboardInterrupt, Cancelled):
        say("decoylens: stopped")
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python must not flush to it again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:
        if os.environ.get("DECOYLENS_DEBUG"):
            raise
        say(f"decoylens: {_explain(error)}")
        return 1


def _take_command(words: list[str]) -> str:
    """Remove the command's name. It may follow options, unless a file has that name or it is an option's value."""
    if words[:1] == ["help"] and not Path("help").exists():
        words[:] = [*words[1:], "--help"]
    for place, word in enumerate(words):
        is_value = place and words[place - 1].startswith("-") and not _COMPLETE_OPTION.fullmatch(words[place - 1])
        if word in COMMANDS and not is_value and not (place and Path(word).exists()):
            return words.pop(place)
    return "window"


def _parser(name: str) -> argparse.ArgumentParser:
    if name in COMMANDS:
        return _Parser(prog=f"decoylens {name}", description=COMMANDS[name])
    parser = _Parser(
        prog="decoylens",
        usage="decoylens [POOL ...] [options]\n       decoylens COMMAND ...",
        description="Which predicted protein models to trust, where they are wrong and what to do about it.\n"
        "With no command, it opens the window.\n\ncommands (each takes --help):\n"
        + "\n".join(f"  {command:10}{purpose}" for command, purpose in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    return parser


def _explain(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        path = error.filename2 or error.filename
        return f"{path}: {error.strerror}" if path else error.strerror
    if isinstance(error, MemoryError):
        return "out of memory"
    return f"unexpected {type(error).__name__}: {error} (set DECOYLENS_DEBUG=1 to see where)"

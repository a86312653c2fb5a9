"""`decoylens picture POOL... --out FILE.png`."""

import argparse
import re
from pathlib import Path

from qa_gui.cli.one_model import find_model
from qa_gui.cli.options import add_pool_argument, add_settings_arguments, load_pool
from qa_gui.cli.terminal import TerminalProgress, one_line, report_problems, say
from qa_gui.errors import InputError
from qa_gui.export import BACKGROUNDS, FigureOptions, PictureRequest


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pool_argument(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.png", help="where to write the picture")
    add = parser.add_argument_group("what is drawn").add_argument
    add("--model", action="append", metavar="NAME", help="by default the best; give it again to superpose others")
    add("--side-by-side", action="store_true", help="up to four models, each in its own view")
    add("--colour", "--color", default="", metavar="NAME", help="chain, rainbow, element, model or a residue score")
    add("--style", choices=("cartoon", "sticks", "surface"), default="cartoon", help="(default: cartoon)")
    add("--hide-unsure", action="store_true", help="leave out disordered and low-confidence residues")
    add("--pick", default="", metavar="A:10-20", help="outline these residues, and draw their side chains")
    add("--zoom", action="store_true", help="on the picked residues, with the side chains around them")
    add("--turn", type=_turn, default=(0, 0, 0), metavar="X,Y,Z", help="degrees about the picture's axes, in turn")
    add = parser.add_argument_group("the picture").add_argument
    add("--size", type=_size, default=(3000, None), metavar="W[xH]", help="in pixels (default: 3000 wide)")
    add("--no-crop", action="store_true", help="leave a margin around the structures")
    add("--background", choices=BACKGROUNDS, default="white", help="(default: white)")
    add("--no-key", action="store_true", help="leave out the colour key")
    add("--legend", metavar="TEXT", help="under the picture; by default the model's name, rank and score")
    add(
        "--label", action="append", default=[], metavar="A:52[=TEXT]", help="a residue, range or chain; may be repeated"
    )
    add_settings_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from qa_gui.export import refuse_input
    from qa_gui.ui import prepare_system

    if arguments.out.suffix.lower() != ".png":
        raise InputError(f"{arguments.out}: a picture is a PNG file, so its name must end in .png.")
    if arguments.zoom and not arguments.pick:
        raise InputError("--zoom needs --pick, to say which residues to zoom on.")
    options = FigureOptions(
        width=arguments.size[0],
        height=arguments.size[1],
        crop=not arguments.no_crop,
        background=arguments.background,
        key=not arguments.no_key,
        legend=arguments.legend,
        labels=tuple(arguments.label),
    )
    prepare_system(needs_display=False)
    with TerminalProgress() as progress:
        groups = load_pool(arguments, progress).groups
    pools, models = zip(*(find_model(groups, name) for name in arguments.model or [None]), strict=True)
    if any(pool.target != pools[0].target for pool in pools):
        raise InputError("These models are of different sequences, and cannot be drawn together.")
    refuse_input(pools[0], arguments.out)
    names = "side_by_side", "colour", "style", "hide_unsure", "pick", "zoom", "turn"
    request = PictureRequest(tuple(dict.fromkeys(models)), **{name: getattr(arguments, name) for name in names})

    from qa_gui.ui import save_picture  # Qt may be imported only now

    if reason := save_picture(pools[0], request, options, arguments.out):
        say(f"decoylens: a plain trace was drawn. {reason}")
    report_problems(groups)
    print(f"The picture is {one_line(str(arguments.out))}.")
    return 0


def _size(text: str) -> tuple[int, int | None]:
    if not (found := re.fullmatch(r"(\d+)(?:\s*[xX×]\s*(\d+))?", text.strip())):
        raise argparse.ArgumentTypeError(f"{text!r} is neither a width, as in 2000, nor a size, as in 2000x1500")
    return int(found[1]), int(found[2]) if found[2] else None


def _turn(text: str) -> tuple[float, ...]:
    if not re.fullmatch(r"(-?\d{1,4}(\.\d+)?,){2}-?\d{1,4}(\.\d+)?", text.replace(" ", "")):
        raise argparse.ArgumentTypeError(f"{text!r} is not three angles, as in 0,90,0")
    return tuple(map(float, text.split(",")))

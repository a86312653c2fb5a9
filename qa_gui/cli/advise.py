"""`decoylens advise POOL... --model NAME --out DIR`."""

import argparse

from qa_gui.cli.one_model import add_model_arguments, load_model
from qa_gui.cli.options import add_settings_arguments
from qa_gui.cli.terminal import TerminalProgress, one_line, report_leftovers, report_problems


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_arguments(parser, "the advice")
    parser.add_argument("--graft", action="store_true", help="also write grafted.pdb, with every graft that is offered")
    add_settings_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from qa_gui.export import export_advice
    from qa_gui.refine import advise

    with TerminalProgress() as progress:
        groups, pool, index = load_model(arguments, progress)
        advice = advise(pool, index, progress)
        export_advice(pool, advice, arguments.out, graft=arguments.graft)
    report_problems(groups)
    if not arguments.graft and (arguments.out / "grafted.pdb").exists():
        report_leftovers(["grafted.pdb"])
    print(f"Advice on {one_line(pool.entries[index].name)}. {advice.verdict}")
    for segment in advice.segments:
        graft = segment.graft
        gain = f": {graft.donor.name}, expected gain {graft.expected_gain:+.3f}" if graft else ""
        flexible = " (probably flexible)" * segment.flexible
        print("  " + one_line(f"{segment.label}: quality {segment.quality:.2f}{flexible}; {segment.action}{gain}"))
    if arguments.graft and advice.hybrid is None:
        print("No graft is expected to help, so grafted.pdb is the model unchanged.")
    elif arguments.graft:
        print(f"grafted.pdb is expected to gain {advice.expected_gain:.3f} in lDDT-CA.")
    print(f"The advice is in {one_line(str(arguments.out))}.")
    return 0
